#include "onnx/graph.hpp"

namespace llas_onnx {

std::optional<DType> type_numbered(Index number) {
  static const std::map<Index, DType> types{{1, DType::f32}, {2, DType::u8},  {3, DType::i8},
                                            {6, DType::i32}, {7, DType::i64}, {9, DType::boolean},
                                            {11, DType::f64}};
  return types.contains(number) ? std::optional(types.at(number)) : std::nullopt;
}

std::string name_of_type(Index number) {
  static const std::map<Index, std::string> others{{0, "something other than a tensor"},
                                                   {4, "uint16"},
                                                   {5, "int16"},
                                                   {8, "string"},
                                                   {10, "float16"},
                                                   {12, "uint32"},
                                                   {13, "uint64"},
                                                   {14, "complex64"},
                                                   {15, "complex128"},
                                                   {16, "bfloat16"}};
  if (const auto type = type_numbered(number)) return name_of(*type);
  return others.contains(number) ? others.at(number) : "element type " + std::to_string(number);
}

DType Initializer::loaded_type() const {
  if (type == DType::f16 || type == DType::bf16) return DType::f32;
  return Port{"a tensor", type_number, {}}.type();
}

DType Port::type() const {
  if (const auto type = type_numbered(type_number)) return *type;
  throw llas::Error(name + " is of the unsupported type " + name_of_type(type_number),
                    ErrorKind::unsupported);
}

std::string Port::describe() const {
  if (!extents) return name_of_type(type_number);
  std::string text;
  for (const auto& extent : *extents) {
    const auto* symbol = std::get_if<std::string>(&extent);
    text += text.empty() ? "" : ", ";
    text += symbol == nullptr ? std::to_string(std::get<Index>(extent))
            : symbol->empty() ? "?"
                              : *symbol;
  }
  return name_of_type(type_number) + " (" + text + ")";
}

std::vector<std::string> Node::reads() const {
  std::vector<std::string> names = inputs;
  names.insert(names.end(), absorbed.batch_norm.begin(), absorbed.batch_norm.end());
  names.insert(names.end(), absorbed.addends.begin(), absorbed.addends.end());
  std::erase(names, "");
  return names;
}

std::string Node::title() const {
  return op + " '" + (name.empty() && !outputs.empty() ? outputs[0] : name) + "'";
}

}  // namespace llas_onnx
