/// @file
/// The view of a tensor by its attention heads.
#pragma once

#include "onnx/operator.hpp"

namespace llas_onnx {

/// An input as (samples, heads, tokens, width), which it is already unless it has three axes.
Value by_heads(const Value& x, Index heads);
/// The way back, for an input of that rank.
Value with_rank(const Value& x, int rank);

}  // namespace llas_onnx
