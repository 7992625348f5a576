// Rewrites of the graph. They need no shapes: where a fused step turns out not to fit its operands,
// its operator falls back to separate ones.
#include <algorithm>

#include "onnx/patterns.hpp"
#include "onnx/wiring.hpp"

namespace llas_onnx {
namespace {

llas::Activation activation_of(const Node& node, const Wiring& wiring) {
  using enum llas::Activation;
  if (node.op == "Relu") return relu;
  if (node.op == "HardSwish") return hard_swish;
  if (node.op == "Swish" && node.get("alpha", 1.0F) == 1) return silu;
  if (node.op == "Gelu")
    return node.get<std::string>("approximate", "none") == "tanh" ? gelu_tanh : gelu;
  if (node.op != "Clip") return none;
  const bool given = node.inputs.size() == 3;
  const double low = given ? wiring.number(node.inputs[1]) : node.get("min", NAN);
  const double high = given ? wiring.number(node.inputs[2]) : node.get("max", NAN);
  return low == 0 && high == 6 ? relu6 : none;
}

bool absorb(Node& product, const Node& next, const Wiring& wiring) {
  Absorbed& absorbed = product.absorbed;
  const bool comes_first = !next.inputs.empty() && next.inputs[0] == product.outputs[0];
  if (absorbed.activation != llas::Activation::none) return false;
  if (next.op == "BatchNormalization" && product.op == "Conv" && comes_first &&
      next.outputs.size() == 1 && next.get<Index>("training_mode", 0) == 0 &&
      absorbed.batch_norm.empty() && absorbed.addends.empty()) {
    absorbed.batch_norm.assign(next.inputs.begin() + 1, next.inputs.end());
    absorbed.epsilon = next.get("epsilon", 1e-5F);
  } else if (next.op == "Add" && absorbed.addends.size() < 2) {
    absorbed.addends.push_back(next.inputs[comes_first ? 1 : 0]);
  } else if (comes_first && activation_of(next, wiring) != llas::Activation::none) {
    absorbed.activation = activation_of(next, wiring);
  } else {
    return false;
  }
  product.outputs = next.outputs;
  return true;
}

/// A product takes the place of the node that it absorbs, where all its operands are ready, and
/// gets another turn there.
void absorb_into_products(Graph& graph) {
  const Wiring wiring(graph);
  for (Node& node : graph.nodes) {
    if (node.op != "Conv" && node.op != "Gemm" && node.op != "MatMul" &&
        node.op != "llas.ScaledMatMulInteger")
      continue;
    const auto reader = wiring.only_reader(node.outputs[0]);
    if (reader && absorb(node, graph.nodes[*reader], wiring))
      graph.nodes[*reader] = std::exchange(node, {});
  }
}

void drop_unused(Graph& graph) {
  std::set<std::string> needed;
  for (const Port& output : graph.outputs) needed.insert(output.name);
  for (auto node = graph.nodes.rbegin(); node != graph.nodes.rend(); ++node) {
    if (std::none_of(node->outputs.begin(), node->outputs.end(),
                     [&](const auto& name) { return needed.contains(name); })) {
      *node = {};
    }
    for (const std::string& name : node->reads()) needed.insert(name);
  }
  std::erase_if(graph.nodes, [](const Node& node) { return node.outputs.empty(); });
}

}  // namespace

void optimize(Graph& graph, bool only_standard) {
  for (const Node& node : graph.nodes) {
    for (const std::shared_ptr<Graph>& subgraph : node.subgraphs())
      optimize(*subgraph, only_standard);
  }
  replace_with_standard_operators(graph);
  drop_unused(graph);
  if (!only_standard) replace_with_own_operators(graph);
  drop_unused(graph);
  absorb_into_products(graph);
  drop_unused(graph);
}

}  // namespace llas_onnx
