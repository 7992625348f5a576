/// @file
/// A graph that is ready to run: an order of kernels over numbered values. It holds no shapes, and
/// never changes.
#pragma once

#include "onnx/model.hpp"
#include "onnx/operator.hpp"

namespace llas_onnx {

class Program {
 public:
  /// Numbers a value of a run, or a constant.
  using Id = std::int32_t;
  static constexpr Id none = -1;

  struct Source {
    Id id = none;
    bool is_constant = false;
    bool is_last_use = false;
  };

  struct Step {
    Kernel kernel;
    std::vector<Source> operands;
    std::size_t input_count = 0;
    std::vector<Id> outputs{};  ///< `none` for one that is left out.
    std::vector<Id> dead{};     ///< The values that no later step reads.
    std::string op{};
    std::string title{};
    std::vector<std::string> output_names{};
  };

  /// The arguments are the graph's inputs; for a subgraph, they are followed by its node's
  /// captures.
  [[nodiscard]] std::vector<Value> run(std::vector<Value> arguments,
                                       const Observer& observer = {}) const;

  [[nodiscard]] std::size_t argument_count() const { return argument_count_; }

 private:
  friend class Compiler;

  std::vector<Step> steps_;
  std::vector<Value> constants_;
  std::vector<Source> outputs_;
  std::size_t argument_count_ = 0;  ///< They are the first values.
  Id value_count_ = 0;
};

/// Loads the weights and prepares each node of a graph that find_unsupported() accepts. If it
/// `folds`, nodes that read only constants run here, once.
Program compile(const Graph& graph, bool folds);

/// Runs a subgraph of the node of `call`.
std::vector<Value> run_subgraph(const Program& subgraph, std::vector<Value> inputs,
                                const Call& call);

/// Runs `action`, and names a node in any error.
auto in_node(const std::string& title, const std::invocable auto& action) {
  try {
    return action();
  } catch (const llas::Error& error) {
    throw llas::Error(title + ": " + error.what(), error.kind());
  }
}

}  // namespace llas_onnx
