#include "onnx/trace.hpp"

#include <cctype>

namespace llas_onnx {
namespace {

bool is_word_character(char c) {
  return std::isalnum(static_cast<unsigned char>(c)) != 0 || c == '_';
}

/// The words of some C++, and each other character on its own.
std::vector<std::string> tokens_of(std::string_view text) {
  std::vector<std::string> tokens;
  for (std::size_t i = 0; i < text.size(); ++i) {
    if (i == 0 || !is_word_character(text[i]) || !is_word_character(text[i - 1]))
      tokens.emplace_back();
    tokens.back() += text[i];
  }
  return tokens;
}

}  // namespace

std::size_t Recording::add_tensor(const Value& value, bool whole) {
  if (whole && is_real(value.type))
    throw llas::Error("an input must be of integers, not " + name_of(value.type));
  if (!whole && lead_ == nullptr) lead_ = &value;
  if (!whole && value.tensor.index() != lead_->tensor.index()) {
    throw llas::Error("it mixes " + name_of(lead_->type) + " and " + name_of(value.type));
  }
  arguments_.push_back({"\1", {{static_cast<int>(tensors_.size())}}});
  tensors_.push_back(&value);
  return tensors_.size() - 1;
}

Recording::List Recording::add(const std::vector<Value>& values) {
  const List list{tensors_.size(), values.size()};
  Code code{"{"};
  for (const Value& value : values) {
    add_tensor(value, false);
    if (!code.sources.empty()) code.text += ", ";
    code += arguments_.back();
    arguments_.pop_back();
  }
  arguments_.push_back(code += {"}"});
  return list;
}

std::vector<const Stored*> Recording::sources() const {
  std::vector<const Stored*> all;
  all.reserve(tensors_.size());
  for (const Value* value : tensors_) all.push_back(&value->tensor);
  return all;
}

Code Recording::substitute(const char* names, const std::string& expression) const {
  std::vector<std::string> variables = tokens_of(names);
  std::erase_if(variables, [](const std::string& token) { return !is_word_character(token[0]); });
  Code code;
  for (const std::string& token : tokens_of(expression)) {
    const bool is_member = code.text.ends_with('.') || code.text.ends_with("::");
    const auto variable = std::find(variables.begin(), variables.end(), token);
    code += is_member || variable == variables.end() ? Code{token}
                                                     : arguments_[variable - variables.begin()];
  }
  for (Source& source : code.sources) source = tensors_[source.slot]->source();
  return code;
}

Value Recording::finish(const char* names, const std::string& expression, bool gives_mask,
                        std::function<Stored(Sources)> run) {
  Tracer& tracer = *lead_->tracer;
  Value result{run(sources()), gives_mask ? DType::boolean : lead_->type, &tracer};
  if (!gives_mask && result.tensor.index() != lead_->tensor.index())
    result.type = type_of(result.tensor);
  std::vector<Source> operands;
  for (const Value* value : tensors_) {
    operands.push_back(value->source());
    result.is_fixed = result.is_fixed && value->is_fixed;
    if (!value->is_constant()) result.slot = tracer.slots;
  }
  if (result.is_constant()) return result;
  const Code code =
      substitute(names, gives_mask ? "(" + expression + ").astype<llas::Index>()" : expression);
  tracer.plan.steps.push_back(
      {std::move(run), std::move(operands), code, tracer.slots++, tracer.node});
  return result;
}

std::pair<std::any, std::size_t> Recording::finish_layer(const char* names, const char* expression,
                                                         const std::function<std::any()>& make) {
  Tracer& tracer = *lead_->tracer;
  const Code code = substitute(names, expression);
  if (tracer.layers == nullptr) {
    tracer.plan.layers.push_back(code);
    return {make(), tracer.plan.layers.size() - 1};
  }
  std::string key = std::to_string(tracer.node) + code.text;
  for (const Value* value : tensors_) {
    if (!value->is_fixed) return {make(), 0};
    key += to_string(value->shape());
  }
  std::any& layer = (*tracer.layers)[key];
  if (!layer.has_value()) layer = make();
  return {layer, 0};
}

}  // namespace llas_onnx
