/// @file
/// A graph at fixed input shapes, as a list of calls to llas. The interpreter runs it, and emit-cpp
/// prints it.
#pragma once

#include <functional>
#include <span>

#include "onnx/graph.hpp"

namespace llas_onnx {

/// What a step reads: the value in a slot, or else a constant.
struct Source {
  int slot = -1;
  Stored constant{};
};

/// A C++ expression, in which \1 stands for the next of the sources.
struct Code {
  std::string text;
  std::vector<Source> sources{};

  Code& operator+=(const Code& more) {
    text += more.text;
    sources.insert(sources.end(), more.sources.begin(), more.sources.end());
    return *this;
  }
};

using Sources = std::span<const Stored* const>;

struct Step {
  std::function<Stored(Sources)> run;
  std::vector<Source> operands;
  Code code;
  int slot;
  std::size_t node;
  std::vector<int> last_uses{};  ///< The slots that are free after it.
};

/// What one node costs and gives.
struct NodeFacts {
  double operations = 0;
  std::vector<Shape> shapes;
};

struct Plan {
  /// The inputs fill the first slots, and each step one more.
  int slots = 0;
  std::vector<Step> steps;
  std::vector<std::pair<Source, DType>> outputs;
  std::vector<NodeFacts> nodes;
  /// How the layer `layerN` of the steps' code is made. Kept only for emitting, as it holds
  /// weights.
  std::vector<Code> layers;
  /// A node whose shapes depend on the inputs' values. Such a plan serves only the run that made
  /// it.
  std::optional<std::size_t> depends_on_data;
};

}  // namespace llas_onnx
