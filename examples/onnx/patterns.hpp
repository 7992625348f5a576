/// @file
/// Finding the groups of nodes that one operator can replace. Only a group's last node is replaced:
/// the others are left for optimize() to drop, unless something else reads them.
#pragma once

#include "onnx/graph.hpp"

namespace llas_onnx {

/// GELU, SiLU and layer normalisation become the standard's operators for them.
void replace_with_standard_operators(Graph& graph);
/// Attention, RMS normalisation and quantised layers become single operators, most of them llas's
/// own.
void replace_with_own_operators(Graph& graph);

}  // namespace llas_onnx
