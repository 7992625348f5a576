// Finds what a graph needs that the engine lacks.
#include <algorithm>

#include "onnx/program.hpp"

namespace llas_onnx {
namespace {

constexpr Index oldest_opset = 7;
constexpr Index newest_opset = 29;

bool means_the_same_in_old_opsets(const Node& node) {
  static const std::set<std::string> unchanged{
      "Constant", "Conv", "Flatten", "GlobalAveragePool", "GlobalMaxPool", "Identity", "MatMul",
      "Not",      "Relu", "Shape",   "Softmax",           "Transpose"};
  return unchanged.contains(node.op) || node.op.find('.') != std::string::npos;
}

using Types = std::map<std::string, DType>;

Types stated_types(const Graph& graph) {
  Types types;
  for (const std::vector<Port>* ports : {&graph.inputs, &graph.outputs, &graph.described}) {
    for (const Port& port : *ports) {
      if (const auto type = type_numbered(port.type_number)) types[port.name] = *type;
    }
  }
  return types;
}

std::vector<std::string> refusals_of(const Node& node, Index opset, const Types& stated) {
  const Operator* op = find_operator(node.op);
  if (op == nullptr) return {"the operator"};
  if (node.inputs.size() < op->least_inputs || node.inputs.size() > op->most_inputs)
    return {"having " + std::to_string(node.inputs.size()) + " inputs"};
  if (node.outputs.empty() || node.outputs.size() > op->most_outputs)
    return {"having " + std::to_string(node.outputs.size()) + " outputs"};
  return in_node(node.title(), [&] {
    Setup setup(node, opset);
    for (const std::string& name : {node.outputs[0], node.inputs.empty() ? "" : node.inputs[0]}) {
      if (stated.contains(name)) setup.stated_type = stated.at(name);
    }
    op->prepare(setup);
    return setup.refusals();
  });
}

void list_unsupported(const Graph& graph, Index opset, bool is_main,
                      std::vector<std::string>& lines) {
  const auto refuse = [&](const std::string& name, int number) {
    lines.push_back("'" + name + "': the type " + name_of_type(number) + " is not supported");
  };
  for (const auto& [name, tensor] : graph.initializers) {
    if (!tensor.is_supported()) refuse(name, tensor.type_number);
  }
  // Only the model's inputs must state their types.
  for (const Port& port : graph.inputs) {
    if (!type_numbered(port.type_number) && !port.has_default && (is_main || port.type_number != 0))
      refuse(port.name, port.type_number);
  }
  for (const Port& port : graph.outputs) {
    if (!type_numbered(port.type_number) && port.type_number != 0)
      refuse(port.name, port.type_number);
  }
  const Types stated = stated_types(graph);
  for (const Node& node : graph.nodes) {
    for (const std::string& what : refusals_of(node, opset, stated))
      lines.push_back(node.title() + ": " + what + " is not supported");
    for (const std::shared_ptr<Graph>& subgraph : node.subgraphs())
      list_unsupported(*subgraph, opset, false, lines);
  }
}

}  // namespace

std::vector<std::string> find_unsupported(const Graph& graph) {
  std::vector<std::string> lines;
  if (graph.opset > newest_opset ||
      (graph.opset < oldest_opset &&
       !std::ranges::all_of(graph.nodes, means_the_same_in_old_opsets))) {
    lines.push_back("opset " + std::to_string(graph.opset) + " is not one of " +
                    std::to_string(oldest_opset) + " to " + std::to_string(newest_opset));
    if (graph.opset < oldest_opset) return lines;  // the attributes had other kinds
  }
  list_unsupported(graph, graph.opset, true, lines);
  return lines;
}

}  // namespace llas_onnx
