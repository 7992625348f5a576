#include "onnx/operator.hpp"

#include <numeric>
#include <sstream>

namespace llas_onnx {
namespace {

constexpr Index oldest_opset = 7;
constexpr Index newest_opset = 29;

bool means_the_same_in_old_opsets(const Node& node) {
  static const std::set<std::string> unchanged{
      "Constant", "Conv", "Flatten", "GlobalAveragePool", "GlobalMaxPool", "Identity", "MatMul",
      "Not",      "Relu", "Shape",   "Softmax",           "Transpose"};
  return unchanged.contains(node.op);
}

/// Why the operator cannot take the attribute, or "".
std::string objection(const Operator& op, const std::string& name, const Attribute& value) {
  std::istringstream words(op.attributes);
  for (std::string word; words >> word;) {
    if (word.substr(0, word.find('=')) != name || std::holds_alternative<std::monostate>(value))
      continue;
    const auto* tensor = std::get_if<Initializer>(&value);
    if (tensor != nullptr && !tensor->is_supported())
      return "the type " + name_of_type(tensor->type_number);
    if (word == name) return "";
    const auto* number = std::get_if<Index>(&value);
    const auto* text = std::get_if<std::string>(&value);
    const std::string given = number != nullptr ? std::to_string(*number)
                              : text != nullptr ? *text
                                                : "?";
    if (("|" + word.substr(name.size() + 1) + "|").find("|" + given + "|") != std::string::npos &&
        given.find('|') == given.npos)
      return "";
    return name + " = " + (name == "to" && number != nullptr ? name_of_type(*number) : given);
  }
  return "the attribute " + name;
}

std::vector<std::string> objections(const Node& node) {
  const auto found = operators().find(node.op);
  if (found == operators().end()) return {"the operator"};
  const Operator& op = found->second;
  std::vector<std::string> all;
  if (node.inputs.size() < op.least_inputs || node.inputs.size() > op.most_inputs) {
    all.push_back("having " + std::to_string(node.inputs.size()) + " inputs");
  }
  if (node.outputs.empty() || node.outputs.size() > op.most_outputs) {
    all.push_back("having " + std::to_string(node.outputs.size()) + " outputs");
  }
  if (node.op.starts_with("Conv") && node.get<std::vector<Index>>("kernel_shape", {}).size() > 2) {
    all.emplace_back("convolution in more than two dimensions");
  }
  for (const auto& [name, value] : node.attributes) all.push_back(objection(op, name, value));
  std::erase(all, "");
  return all;
}

}  // namespace

const std::map<std::string, Operator>& operators() {
  static const auto registry = [] {
    std::map<std::string, Operator> all;
    for (const auto& list : {elementwise_operators(), image_operators(), product_operators(),
                             reduction_operators(), resize_operators(), shape_operators()}) {
      for (const Operator& op : list) all.emplace(op.name, op);
    }
    return all;
  }();
  return registry;
}

std::vector<std::string> find_unsupported(const Graph& graph) {
  std::vector<std::string> lines;
  if (graph.opset > newest_opset ||
      (graph.opset < oldest_opset &&
       !std::all_of(graph.nodes.begin(), graph.nodes.end(), means_the_same_in_old_opsets))) {
    lines.push_back("opset " + std::to_string(graph.opset) + " is not one of " +
                    std::to_string(oldest_opset) + " to " + std::to_string(newest_opset));
  }
  const auto refuse_type = [&](const std::string& name, int number) {
    lines.push_back("'" + name + "': the type " + name_of_type(number) + " is not supported");
  };
  for (const auto& [name, tensor] : graph.initializers) {
    if (!tensor.is_supported()) refuse_type(name, tensor.type_number);
  }
  for (const Port& port : graph.inputs) {
    if (!type_numbered(port.type_number) && !graph.initializers.contains(port.name))
      refuse_type(port.name, port.type_number);
  }
  for (const Port& port : graph.outputs) {
    if (!type_numbered(port.type_number) && port.type_number != 0)
      refuse_type(port.name, port.type_number);
  }
  for (const Node& node : graph.nodes) {
    for (const std::string& what : objections(node))
      lines.push_back(node.title() + ": " + what + " is not supported");
  }
  return lines;
}

const Value& Call::stored(std::size_t index) const {
  require(has_input(index), "input " + std::to_string(index) + " is missing");
  return find_(node.inputs[index]);
}

Value Call::input(std::size_t index) const { return plain(stored(index)); }

Value Call::known(std::size_t index) const {
  if (!stored(index).is_constant()) tracer_.plan.depends_on_data = tracer_.node;
  return input(index);
}

std::vector<Index> Call::integers(std::size_t index) const {
  const Value value = known(index);
  require(!is_real(value.type), "input " + std::to_string(index) + " is not of integers");
  const auto& tensor = std::get<Tensor<Index>>(value.tensor);
  return {tensor.begin(), tensor.end()};
}

std::vector<double> Call::reals(std::size_t index) const {
  const Tensor<double> tensor = to_doubles(known(index).tensor);
  return {tensor.begin(), tensor.end()};
}

std::vector<Index> Call::list(const std::string& attribute, std::size_t index) const {
  return has_input(index) ? integers(index) : node.get<std::vector<Index>>(attribute, {});
}

void require(bool condition, const std::string& reason, ErrorKind kind) {
  if (!condition) throw llas::Error(reason, kind);
}

std::vector<Index> axis_range(Index first, Index rank) {
  std::vector<Index> axes(std::max<Index>(rank - first, 0));
  std::iota(axes.begin(), axes.end(), first);
  return axes;
}

int normalized(Index axis, int rank) {
  require(-rank <= axis && axis < rank,
          "axis " + std::to_string(axis) + " is out of range for rank " + std::to_string(rank));
  return static_cast<int>(axis < 0 ? axis + rank : axis);
}

}  // namespace llas_onnx
