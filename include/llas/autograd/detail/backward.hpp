/// @file
/// The backward pass. It visits the nodes, and adds up gradients, in an order that the graph fixes.
#pragma once

#include <optional>
#include <unordered_map>
#include <vector>

#include "llas/autograd/arithmetic.hpp"

namespace llas::detail {

template <Real T>
using Nodes = std::vector<std::shared_ptr<Node<T>>>;

/// The nodes on which `root` depends, each after its inputs. The search goes no further back from a
/// node whose serial number is below `oldest`.
template <Real T>
struct SortedGraph {
  Nodes<T> nodes;
  std::unordered_map<const Node<T>*, std::size_t> places;

  SortedGraph(const std::shared_ptr<Node<T>>& root, std::uint64_t oldest) {
    std::vector<std::pair<const std::shared_ptr<Node<T>>*, std::size_t>>
        path;  // with the next input
    if (root) path.emplace_back(&root, 0);
    while (!path.empty()) {
      const std::shared_ptr<Node<T>>& node = *path.back().first;
      const std::size_t next = path.back().second++;
      if (node->serial < oldest || next == node->links.inputs.size()) {
        places.emplace(node.get(), nodes.size());
        nodes.push_back(node);
        path.pop_back();
      } else if (!places.contains(node->links.inputs[next].get())) {
        path.emplace_back(&node->links.inputs[next], 0);
      }
    }
  }
};

/// The gradient of each target, or none where `output` does not depend on it. If the thread is
/// recording, they can be differentiated. Nodes that the caller does not hold are freed on the way.
template <Real T>
std::vector<std::optional<Var<T>>> backpropagate(Var<T> output, Var<T> upstream,
                                                 const Nodes<T>& targets,
                                                 std::uint64_t oldest = 0) {
  SortedGraph<T> graph(VarAccess::node(output), oldest);
  output = {};
  const std::size_t count = graph.nodes.size();
  std::vector<bool> is_target(count);
  for (const auto& target : targets) {
    if (const auto found = graph.places.find(target.get()); found != graph.places.end())
      is_target[found->second] = true;
  }
  std::vector<bool> has_work(count);  // whether an input leads to a target
  const auto is_wanted = [&](const auto& input) {
    const std::size_t place = graph.places.at(input.get());
    return is_target[place] || has_work[place];
  };
  for (std::size_t i = 0; i < count; ++i) {
    if (graph.nodes[i]->serial < oldest) continue;
    for (const auto& input : graph.nodes[i]->links.inputs)
      has_work[i] = has_work[i] || is_wanted(input);
  }

  std::unordered_map<const Node<T>*, Var<T>> sums;
  if (count > 0) sums.emplace(graph.nodes.back().get(), std::move(upstream));
  for (std::size_t i = count; i-- > 0;) {
    const std::shared_ptr<Node<T>> node = std::move(graph.nodes[i]);
    if (!has_work[i]) continue;
    const Nodes<T>& inputs = node->links.inputs;
    Backward<T> pass{sums.at(node.get()),
                     VarAccess::make(node->result, node, false),
                     {},
                     std::vector<Var<T>>(inputs.size())};
    if (!is_target[i]) sums.erase(node.get());
    for (const auto& input : inputs) pass.wanted.push_back(is_wanted(input));
    for (const auto& rule : node->links.rules) rule(pass);
    pass.upstream = {};
    for (std::size_t j = 0; j < inputs.size(); ++j) {
      if (!pass.wanted[j]) continue;
      const auto [sum, is_first] = sums.try_emplace(inputs[j].get());
      if (pass.view != nullptr) {
        Tensor<T> whole = is_first ? Tensor<T>(pass.whole) : writable(release(sum->second));
        (*pass.view)(whole) += tensor_of(pass.gradients[j]);
        sum->second = constant(std::move(whole));
      } else {
        sum->second = is_first ? std::move(pass.gradients[j])
                               : std::move(sum->second) + std::move(pass.gradients[j]);
      }
    }
  }
  std::vector<std::optional<Var<T>>> gradients(targets.size());
  for (std::size_t i = 0; i < targets.size(); ++i) {
    if (const auto found = sums.find(targets[i].get()); found != sums.end())
      gradients[i] = found->second;
  }
  return gradients;
}

}  // namespace llas::detail
