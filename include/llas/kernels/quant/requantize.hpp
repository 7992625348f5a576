/// @file
/// The epilogue of an exact integer product: zero points, bias, and the step back to 8 bits.
#pragma once

#include <cstdint>

#include "llas/core/detail/matrix_ref.hpp"
#include "llas/simd/dispatch.hpp"

namespace llas::detail {

/// sum = raw + column_terms[j] - row_terms[i]·zero_points[j], wrapping around.
struct SumCorrections {
  const std::int32_t* column_terms;
  const std::int32_t* row_terms;  ///< Null if all zero points are 0.
  const std::int32_t* zero_points;
  const float* scales;  ///< One for each column, unless the result is the sums.
  std::int32_t output_zero_point;
};

}  // namespace llas::detail

#define LLAS_KERNEL_SOURCE "llas/kernels/quant/requantize.inl"
#include "llas/simd/for_each_isa.inl"
