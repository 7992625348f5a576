/// @file
/// The functions that a model defines for itself.
#pragma once

#include "onnx/graph.hpp"

namespace llas_onnx {

struct Function {
  std::vector<std::string> inputs;
  std::vector<std::string> outputs;
  std::map<std::string, Attribute> defaults;
  std::vector<Node> nodes;
};

/// By the name of the operator that each defines.
using Functions = std::map<std::string, Function>;

/// Replaces each call by a copy of the function's nodes, in subgraphs too.
void inline_functions(Graph& graph, const Functions& functions);

}  // namespace llas_onnx
