#include "onnx/operator.hpp"

#include <algorithm>

namespace llas_onnx {

const Value& Call::stored(std::size_t index) const {
  if (index >= operands_.size() || operands_[index].value == nullptr)
    throw llas::Error("input " + std::to_string(index) + " is missing");
  return *operands_[index].value;
}

Value Call::take(std::size_t index) const {
  const Value& value = stored(index);
  if (operands_[index].dying == nullptr) return value;
  return std::move(*operands_[index].dying);
}

Tensor<Index> Call::indices(std::size_t index) const {
  if (is_real(stored(index).type()))
    throw llas::Error("input " + std::to_string(index) + " is not of integers");
  return input(index).as<Index>();
}

std::vector<Index> Call::integers(std::size_t index) const {
  const Tensor<Index> tensor = indices(index);
  return {tensor.begin(), tensor.end()};
}

std::vector<double> Call::reals(std::size_t index) const {
  const Tensor<double> tensor = input(index).as<double>();
  return {tensor.begin(), tensor.end()};
}

std::optional<Value> Setup::constant(std::size_t index) {
  const std::vector<std::string> names = node.operands();
  if (loader_ == nullptr || index >= names.size() || names[index].empty()) return std::nullopt;
  const Value* value = loader_->constant(names[index]);
  return value != nullptr ? std::optional(plain(*value)) : std::nullopt;
}

std::string Setup::word(const std::string& attribute, const std::vector<std::string>& words) {
  std::string given = get(attribute, words.front());
  if (std::ranges::count(words, given) > 0) return given;
  refuse(attribute + " = " + given);
  return words.front();
}

Index Setup::one_of(const std::string& attribute, const std::vector<Index>& numbers) {
  const Index given = integer(attribute, numbers.front());
  if (std::ranges::count(numbers, given) > 0) return given;
  refuse(attribute + " = " + std::to_string(given));
  return numbers.front();
}

std::optional<DType> Setup::type(const std::string& attribute) {
  const Index number = integer(attribute, 0);
  if (number == 0) return std::nullopt;
  if (!type_numbered(number)) refuse(attribute + " = " + name_of_type(number));
  return type_numbered(number).value_or(DType::f32);
}

Value Setup::tensor(const std::string& attribute) {
  const auto stored = required<Initializer>(attribute);
  if (!stored.is_supported()) refuse("the type " + name_of_type(stored.type_number));
  return loader_ != nullptr && stored.is_supported() ? Value(stored.load()) : scalar(0, DType::f32);
}

std::shared_ptr<const Program> Setup::subgraph(const std::string& attribute) {
  is_pure = false;  // a loop may not end, and a branch may draw random numbers
  const auto graph = required<std::shared_ptr<Graph>>(attribute);
  return loader_ != nullptr ? loader_->compile(*graph, node) : nullptr;
}

std::vector<std::string> Setup::refusals() const {
  std::vector<std::string> all = refusals_;
  for (const auto& entry : node.attributes) {
    if (!heeded_.contains(entry.first)) all.push_back("the attribute " + entry.first);
  }
  return all;
}

}  // namespace llas_onnx
