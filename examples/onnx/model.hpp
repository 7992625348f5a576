/// @file
/// Loading and running a model.
#pragma once

#include <mutex>

#include "onnx/trace.hpp"

namespace llas_onnx {

using Inputs = std::map<std::string, Array>;

struct LoadOptions {
  std::vector<std::string> keep{};  ///< Inner values to return after the declared outputs.
  bool optimize = true;             ///< Without it, every value in the file is computed.
};

/// Is shown each value that a node makes.
using Observer = std::function<void(const Node& node, const std::string& name, const Array& value)>;

/// Any number of threads may run one model.
class Model {
 public:
  /// Throws one error that lists what the model needs and this interpreter lacks.
  explicit Model(const std::string& path, const LoadOptions& options = {});

  [[nodiscard]] const Graph& graph() const { return graph_; }
  /// The inputs that have no default.
  [[nodiscard]] std::vector<Port> required_inputs() const;

  /// The outputs in their declared order. The first run at each set of input shapes makes a plan,
  /// and the very first also packs the weights. `seconds`, if given, gains each node's time in a
  /// planned run.
  std::vector<Array> run(const Inputs& inputs, std::vector<double>* seconds = nullptr) const;

  /// Runs the graph node by node, and gives a plan that also holds the weights of its layers.
  [[nodiscard]] Plan trace(const Inputs& inputs, const Observer& observer = {}) const;

 private:
  [[nodiscard]] std::vector<Stored> checked(const Inputs& inputs) const;

  Graph graph_;
  llas::TensorPool pool_;
  mutable std::mutex mutex_;  ///< Guards the two below.
  mutable LayerCache layers_;
  mutable std::map<std::string, std::shared_ptr<const Plan>> plans_;
};

}  // namespace llas_onnx
