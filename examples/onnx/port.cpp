#include "onnx/port.hpp"

#include <map>

namespace llas_onnx {

std::optional<DType> type_numbered(Index number) {
  using enum DType;
  static const std::map<Index, DType> types{
      {1, f32},     {2, u8},   {3, i8},   {4, u16},  {5, i16},  {6, i32},  {7, i64},
      {9, boolean}, {10, f16}, {11, f64}, {12, u32}, {13, u64}, {16, bf16}};
  return types.contains(number) ? std::optional(types.at(number)) : std::nullopt;
}

std::string name_of_type(Index number) {
  static const std::map<Index, std::string> others{{0, "something other than a tensor"},
                                                   {8, "string"},
                                                   {14, "complex64"},
                                                   {15, "complex128"},
                                                   {17, "float8e4m3fn"},
                                                   {18, "float8e4m3fnuz"},
                                                   {19, "float8e5m2"},
                                                   {20, "float8e5m2fnuz"},
                                                   {21, "uint4"},
                                                   {22, "int4"},
                                                   {23, "float4e2m1"},
                                                   {24, "float8e8m0"},
                                                   {25, "uint2"},
                                                   {26, "int2"}};
  if (const auto type = type_numbered(number)) return name_of(*type);
  return others.contains(number) ? others.at(number) : "element type " + std::to_string(number);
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

}  // namespace llas_onnx
