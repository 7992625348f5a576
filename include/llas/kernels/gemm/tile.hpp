/// @file
/// The register tile of floating-point products.
#pragma once

#include <cstdint>

#include "llas/kernels/gemm/kernel.hpp"
#include "llas/simd/dispatch.hpp"

namespace llas::detail {

/// Prefetches a range, spread evenly over a number of steps.
struct Prefetcher {
  PrefetchRange rest{};
  Index offset = 0;  ///< In the current row.
  Index lines = 0;   ///< For each step.

  /// Into the second-level cache.
  LLAS_INLINE static void line(const void* base, Index bytes) {
    // Integer arithmetic, as the address may lie beyond the operand; a prefetch never faults.
    const auto address = reinterpret_cast<std::uintptr_t>(base) + bytes;
    // NOLINTNEXTLINE(performance-no-int-to-ptr)
    __builtin_prefetch(reinterpret_cast<const void*>(address), 0, 2);
  }

  LLAS_INLINE Prefetcher(const PrefetchRange& range, Index steps) : rest(range) {
    if (rest.rows > 0 && steps > 0)
      lines = ceil_div(rest.rows * ceil_div(rest.row_bytes, rest.line_stride), steps);
  }

  LLAS_INLINE void step() {
    for (Index i = 0; i < lines; ++i) {
      line(rest.data, offset);
      offset += rest.line_stride;
      if (offset < rest.row_bytes) continue;
      offset = 0;
      if (--rest.rows == 0) lines = 0;
      if (lines > 0) rest.data += rest.stride;
    }
  }
};

/// What the tiles of a large product prefetch: the next block of B, and perhaps their own part of C
/// and the next strip of A.
struct Prefetches {
  Index interval;  ///< The steps along k from one round of prefetches to the next.
  Prefetcher next_b;
  bool next_a;
  bool c = true;  ///< Whether to fetch the tile of C.
};

/// The operands of `strips` × `panels` tiles of one shape. Only tiles of full width have more than
/// one panel.
template <class T>
struct Tiles {
  Strips a;
  const std::byte* b;
  Index b_step_stride;
  T* c;
  Index ldc;
  Index steps;
  Index cols;  ///< Of one tile.
  T alpha;
  T beta;
  bool splits_k = false;
  Prefetches* prefetches = nullptr;
  Index panels = 1;
  Index panel_stride = 0;
  const TileEpilogue<T>* epilogue = nullptr;
};

}  // namespace llas::detail

#define LLAS_KERNEL_SOURCE "llas/kernels/gemm/tile.inl"
#include "llas/simd/for_each_isa.inl"
