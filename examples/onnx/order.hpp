/// @file
/// The order in which a graph's nodes can run.
#pragma once

#include "onnx/graph.hpp"

namespace llas_onnx {

/// Moves each node after those that make what it reads, in subgraphs too, and notes the nodes'
/// captures. Throws unless each value is made exactly once, and without a cycle.
void order_nodes(Graph& graph);

}  // namespace llas_onnx
