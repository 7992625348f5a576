// The operators by name.
#include <mutex>

#include "onnx/operators/all.hpp"

namespace llas_onnx {
namespace {

/// Entries are never removed, so pointers to them last.
struct Registry {
  std::mutex mutex;
  std::map<std::string, Operator> operators;

  Registry() {
    for (const auto family :
         {arithmetic_operators,  attention_operators,       box_operators,
          control_operators,     convolution_operators,     creation_operators,
          determinant_operators, indexing_operators,        integer_product_operators,
          loss_operators,        low_bit_product_operators, normalization_operators,
          pooling_operators,     product_operators,         quantization_operators,
          recurrent_operators,   reduction_operators,       resize_operators,
          shape_operators,       signal_operators,          transformer_operators,
          unary_operators,       vision_operators}) {
      for (const Operator& op : family()) operators.emplace(op.name, op);
    }
  }
};

Registry& registry() {
  static Registry all;
  return all;
}

}  // namespace

void register_operator(Operator op) {
  require(!op.name.empty() && op.prepare != nullptr, "an operator needs a name and a function");
  const std::lock_guard lock(registry().mutex);
  const std::string name = op.name;
  require(registry().operators.emplace(name, std::move(op)).second,
          "there is already an operator " + name);
}

const Operator* find_operator(const std::string& name) {
  const std::lock_guard lock(registry().mutex);
  const auto found = registry().operators.find(name);
  return found == registry().operators.end() ? nullptr : &found->second;
}

std::vector<std::string> operator_names() {
  const std::lock_guard lock(registry().mutex);
  std::vector<std::string> names;
  for (const auto& entry : registry().operators) {
    if (!entry.first.starts_with("llas."))
      names.push_back(entry.first);  // those come only from fusion
  }
  return names;
}

}  // namespace llas_onnx
