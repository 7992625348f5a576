/// @file
/// The connections of a graph, for the rewrites of optimize().
#pragma once

#include <cmath>

#include "onnx/graph.hpp"

namespace llas_onnx {

/// Who makes and who reads each value.
class Wiring {
 public:
  explicit Wiring(const Graph& graph) : graph_(graph) {
    for (const Port& input : graph.inputs) inputs_.insert(input.name);
    for (std::size_t i = 0; i < graph.nodes.size(); ++i) {
      for (const std::string& name : graph.nodes[i].outputs) makers_[name] = i;
      for (const std::string& name : graph.nodes[i].reads()) readers_[name].push_back(i);
    }
    for (const Port& output : graph.outputs) readers_[output.name].push_back(graph.nodes.size());
  }

  [[nodiscard]] const Node* maker(const std::string& name) const {
    return makers_.contains(name) ? &graph_.nodes[makers_.at(name)] : nullptr;
  }

  /// The same if it is that operator.
  [[nodiscard]] const Node* maker(const std::string& name, std::string_view op) const {
    const Node* node = maker(name);
    return node != nullptr && node->op == op ? node : nullptr;
  }

  [[nodiscard]] bool is_initializer(const std::string& name) const {
    return graph_.initializers.contains(name);
  }

  /// The node that reads the value, if nothing else does.
  [[nodiscard]] std::optional<std::size_t> only_reader(const std::string& name) const {
    const auto found = readers_.find(name);
    if (found == readers_.end() || found->second.size() != 1 ||
        found->second[0] == graph_.nodes.size())
      return {};
    return found->second[0];
  }

  /// A tensor that no caller can replace.
  [[nodiscard]] const Initializer* constant(const std::string& name) const {
    const Initializer* tensor = nullptr;
    if (const Node* node = maker(name);
        node != nullptr && node->op == "Constant" && node->has("value")) {
      tensor = std::get_if<Initializer>(&node->attributes.at("value"));
    } else if (graph_.initializers.contains(name) && !inputs_.contains(name)) {
      tensor = &graph_.initializers.at(name);
    }
    return tensor;
  }

  /// The same, if it has this rank.
  [[nodiscard]] const Initializer* constant(const std::string& name, int rank) const {
    const Initializer* tensor = constant(name);
    return tensor != nullptr && tensor->shape.rank() == rank ? tensor : nullptr;
  }

  /// The value of a constant with one element, or NaN.
  [[nodiscard]] double number(const std::string& name, int rank = 0) const {
    const Initializer* tensor = constant(name, rank);
    return tensor != nullptr && tensor->shape.numel() == 1 ? to_doubles(tensor->load()).item()
                                                           : NAN;
  }

 private:
  const Graph& graph_;
  std::set<std::string> inputs_;
  std::map<std::string, std::size_t> makers_;
  std::map<std::string, std::vector<std::size_t>> readers_;
};

}  // namespace llas_onnx
