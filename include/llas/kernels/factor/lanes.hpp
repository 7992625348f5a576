/// @file
/// Tiny matrices side by side, one in each lane of the vectors.
#pragma once

#include <limits>

#include "llas/simd/dispatch.hpp"

namespace llas::detail {

/// The largest order of such matrices.
inline constexpr Index most_lane_order = 8;

/// As many matrices as a cache line has elements. Each is `rows` × `cols`, with room for as many
/// columns again beside it.
template <Real R>
struct Interleaved {
  static constexpr Index count = cache_line_bytes / bytes_of<R>;

  alignas(cache_line_bytes)
      R a[2 * most_lane_order][most_lane_order][count];  ///< By column, row and matrix.
  R values[most_lane_order][count];
  /// Not 0 for a matrix that needs more care than these kernels take.
  R doubts[count];
  Index rows;
  Index cols;
  Index extra_cols;
};

}  // namespace llas::detail

#define LLAS_KERNEL_SOURCE "llas/kernels/factor/lanes.inl"
#include "llas/simd/for_each_isa.inl"
