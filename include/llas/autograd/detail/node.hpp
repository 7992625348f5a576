/// @file
/// The graph that a computation leaves behind. Each node holds its inputs, so there is no cycle.
#pragma once

#include <atomic>
#include <cstdint>
#include <functional>
#include <memory>
#include <utility>
#include <vector>

#include "llas/tensor/tensor.hpp"

namespace llas {

template <Real T>
class Var;

namespace detail {

/// Numbers the nodes in the order of their making.
inline std::atomic<std::uint64_t> node_count{0};

template <Real T>
using TensorMap = std::type_identity_t<std::function<Tensor<T>(const Tensor<T>&)>>;

/// What a rule is given, and where it leaves the inputs' gradients.
template <Real T>
struct Backward {
  Var<T> upstream;  ///< The gradient of the result.
  Var<T> result;    ///< Empty unless the node kept it.
  std::vector<bool> wanted;
  std::vector<Var<T>> gradients;
  /// If set, the one gradient is that of this view of an input of shape `whole`, and the rest is 0.
  const TensorMap<T>* view = nullptr;
  Shape whole{};
};

template <Real T>
struct Node {
  using Rule = std::function<void(Backward<T>&)>;

  /// What keeps other nodes alive.
  struct Links {
    std::vector<std::shared_ptr<Node>> inputs;
    std::vector<Rule> rules;
  };

  Links links;
  Tensor<T> result;
  std::uint64_t serial = node_count++;

  Node() = default;
  Node(const Node&) = delete;
  Node& operator=(const Node&) = delete;

  /// The outermost destructor frees the others' links in a loop, so a long chain needs no stack.
  ~Node() {
    thread_local std::vector<Links>* waiting = nullptr;
    if (links.inputs.empty()) return;
    if (waiting != nullptr) {
      waiting->push_back(std::move(links));
      return;
    }
    std::vector<Links> queue;
    waiting = &queue;
    for (links = {}; !queue.empty(); links = {}) {
      links = std::move(queue.back());
      queue.pop_back();
    }
    waiting = nullptr;
  }
};

}  // namespace detail
}  // namespace llas
