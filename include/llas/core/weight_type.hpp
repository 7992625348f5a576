/// @file
/// The element types in which a layer's weights can be stored.
#pragma once

#include <cstddef>

#include "llas/core/dtype.hpp"
#include "llas/core/error.hpp"

namespace llas {

/// A DType that must be a weight format.
using WeightType = DType;

/// Whether weights can be stored as `type`: f32, f16, bf16 or a quantised block.
constexpr bool is_weight_format(DType type) {
  return type == DType::f32 || type == DType::f16 || type == DType::bf16 || is_quantized(type);
}

namespace detail {

inline void check_weight_format(const char* operation, DType type) {
  if (is_weight_format(type)) return;
  fail(operation, ": ", format_of(type).name,
       " is not a weight format; use f32, f16, bf16, q8_0, q4_0, q4_1, q5_0 or q5_1");
}

}  // namespace detail
}  // namespace llas
