/// @file
/// The operators that ONNX Runtime's quantiser and optimiser write in place of a few others.
#pragma once

#include "onnx/graph.hpp"

namespace llas_onnx {

/// Replaces each of them by those others, in subgraphs too. optimize() fuses them again.
void spell_out_contrib_operators(Graph& graph);

}  // namespace llas_onnx
