#include "onnx/order.hpp"

namespace llas_onnx {
namespace {

/// Each name that a graph reads and does not make, with the error if no graph around it does.
using FreeNames = std::map<std::string, std::string>;

constexpr std::size_t given = SIZE_MAX;  ///< As the maker of an input or an initializer.

std::map<std::string, std::size_t> makers_in(const Graph& graph) {
  std::map<std::string, std::size_t> makers;
  for (const Port& input : graph.inputs) {
    if (!makers.emplace(input.name, given).second)
      throw llas::Error("two inputs are named '" + input.name + "'");
  }
  for (const auto& entry : graph.initializers) makers.emplace(entry.first, given);
  for (std::size_t i = 0; i < graph.nodes.size(); ++i) {
    for (const std::string& name : graph.nodes[i].outputs) {
      if (!name.empty() && !makers.emplace(name, i).second)
        throw llas::Error("'" + name + "' is made twice");
    }
  }
  return makers;
}

/// A search in depth, which leaves nodes that are in order as they are.
std::vector<std::size_t> sorted(const Graph& graph, std::vector<std::vector<std::size_t>> needs) {
  enum class State { unseen, open, done };
  std::vector<State> states(needs.size());
  std::vector<std::size_t> order;
  for (std::size_t root = 0; root < needs.size(); ++root) {
    for (std::vector<std::size_t> path{root}; !path.empty() && states[root] != State::done;) {
      const std::size_t node = path.back();
      states[node] = State::open;
      if (needs[node].empty()) {
        states[node] = State::done;
        order.push_back(node);
        path.pop_back();
        continue;
      }
      const std::size_t next = needs[node].back();
      needs[node].pop_back();
      if (states[next] == State::open)
        throw llas::Error(graph.nodes[next].title() + " depends on its own result");
      if (states[next] == State::unseen) path.push_back(next);
    }
  }
  return order;
}

FreeNames order_within(Graph& graph) {
  const std::map<std::string, std::size_t> makers = makers_in(graph);
  FreeNames free;
  std::vector<std::vector<std::size_t>> needs(graph.nodes.size());
  for (std::size_t i = 0; i < graph.nodes.size(); ++i) {
    Node& node = graph.nodes[i];
    FreeNames captured;
    for (const std::shared_ptr<Graph>& subgraph : node.subgraphs())
      captured.merge(order_within(*subgraph));
    for (const auto& entry : captured) node.captures.push_back(entry.first);
    for (const std::string& name : node.reads()) {
      const auto maker = makers.find(name);
      if (maker == makers.end()) {
        free.emplace(name, captured.contains(name)
                               ? captured[name]
                               : node.title() + " reads '" + name + "', which nothing makes");
      } else if (maker->second != given) {
        needs[i].push_back(maker->second);
      }
    }
  }
  for (const Port& output : graph.outputs) {
    if (output.name.empty()) throw llas::Error("an output has no name");
    if (!makers.contains(output.name))
      free.emplace(output.name, "nothing makes the output '" + output.name + "'");
  }
  std::vector<Node> nodes;
  nodes.reserve(graph.nodes.size());
  for (const std::size_t i : sorted(graph, std::move(needs)))
    nodes.push_back(std::move(graph.nodes[i]));
  graph.nodes = std::move(nodes);
  return free;
}

}  // namespace

void order_nodes(Graph& graph) {
  const FreeNames free = order_within(graph);
  if (!free.empty()) throw llas::Error(free.begin()->second);
}

}  // namespace llas_onnx
