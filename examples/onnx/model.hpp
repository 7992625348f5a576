/// @file
/// Loading and running a model.
#pragma once

#include <functional>
#include <map>
#include <memory>

#include "onnx/port.hpp"

namespace llas_onnx {

using Inputs = std::map<std::string, Array>;

struct LoadOptions {
  std::vector<std::string> keep{};  ///< Inner values to return after the declared outputs.
  bool optimize = true;  ///< Without it, every value in the file is computed at each run.
};

/// What one node of the main graph has just done.
struct NodeRun {
  std::string op;
  std::string title;  ///< For messages: "Conv 'stem'".
  std::vector<std::pair<std::string, Array>> outputs;
  double seconds = 0;
  double operations = 0;  ///< In products and convolutions.
};

using Observer = std::function<void(const NodeRun&)>;

/// A model with its weights packed, which no longer needs its files. Any number of threads may run
/// it, at any shapes, and none waits for another. Copies share the weights.
class Model {
 public:
  /// Throws one error that lists what the model needs and this interpreter lacks.
  explicit Model(const std::string& path, const LoadOptions& options = {});

  [[nodiscard]] const std::vector<Port>& inputs() const;
  /// Those that have no default.
  [[nodiscard]] std::vector<Port> required_inputs() const;
  [[nodiscard]] const std::vector<Port>& outputs() const;
  /// The model's own file, and those of its external data.
  [[nodiscard]] const std::vector<std::string>& files() const;

  /// The outputs in their declared order, each dense and with memory of its own.
  // NOLINTNEXTLINE(modernize-use-nodiscard): the observer may be all that the caller wants
  std::vector<Array> run(const Inputs& inputs, const Observer& observer = {}) const;

 private:
  struct Parts;
  std::shared_ptr<const Parts> parts_;
};

}  // namespace llas_onnx
