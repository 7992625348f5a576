/// @file
/// The contract between gemm's driver and a kernel. A kernel fixes the shape of its register tile,
/// the packed form of both operands and the step along k; the driver knows nothing else of it.
#pragma once

#include <cstddef>

#include "llas/core/detail/function_ref.hpp"
#include "llas/core/detail/matrix_ref.hpp"
#include "llas/cpu/detail/cpu.hpp"

namespace llas::detail {

template <class T>
LLAS_INLINE const std::byte* as_bytes(const T* data) {
  return reinterpret_cast<const std::byte*>(data);
}

template <class T>
inline constexpr Index line_elements = ceil_div(cache_line_bytes, bytes_of<T>);

/// Rows of memory that a kernel pulls into the cache, a little at a time, while it computes.
struct PrefetchRange {
  const std::byte* data = nullptr;
  Index row_bytes = 0;
  Index rows = 0;
  Index stride = 0;
  Index line_stride = cache_line_bytes;  ///< From one line of a row to the next.

  /// One run of bytes, taken as a line from each of `Tuning::prefetch_streams` parts in turn.
  static PrefetchRange run(const std::byte* data, Index bytes) {
    const Index streams = tuning().prefetch_streams;
    if (streams == 1) return {data, bytes, 1};
    const Index lines = bytes / cache_line_bytes / streams;
    const Index part = lines * cache_line_bytes;
    return {data, streams * part, lines, cache_line_bytes, part};
  }
};

/// A block of A as tiles read it. Strides are in bytes, and a step is `k_step` values along k.
struct Strips {
  const std::byte* data;
  Index row_stride;
  Index step_stride;

  [[nodiscard]] LLAS_INLINE Strips from(Index row, Index step) const {
    return {data + row * row_stride + step * step_stride, row_stride, step_stride};
  }
};

/// A plain matrix, which the kernels for its type read where it lies.
template <class T>
LLAS_INLINE Strips strips_of(const MatrixRef<T>& a) {
  return {as_bytes(a.data), a.row_stride * bytes_of<T>, a.col_stride * bytes_of<T>};
}

/// A block of B as panels of `nr` columns. The columns beyond the last whole panel come from
/// `tail`, whose rows hold at least one whole vector unless the instruction set can mask a load.
struct Panels {
  const std::byte* data;
  Index step_stride;
  Index panel_stride;
  const std::byte* tail;
  Index tail_step_stride;
};

template <class T>
struct TileEpilogue;

/// C = alpha·A·B + beta·C for a block of B that fits in the cache. No extent is zero, and where
/// beta is 0, C is not read. Integer kernels take only alpha = 1, and beta = 0 or 1.
template <class Out>
struct BlockProduct {
  Index m;
  Index n;
  Index steps;
  Strips a;
  Panels b;
  Out alpha;
  Out beta;
  Out* c;
  Index ldc;
  /// Whether a tile with few sums may keep several for each element, to hide the FMA's latency.
  /// Without this, an element's bits do not depend on the tile that it falls in.
  bool splits_k = false;
  PrefetchRange next{};
  const TileEpilogue<Out>* epilogue = nullptr;  ///< Only for the kernel that convolution has.
};

/// Told of each run of rows of C as soon as a kernel has written it.
using RowsDone = FunctionRef<void(Range)>;

/// The part of a kernel that works on packed operands.
template <class Out>
struct MicroKernel {
  Index mr;              ///< The rows of a full tile.
  Index nr;              ///< Its columns, a power of two.
  Index col_step;        ///< A packed tail is padded to a multiple of this many columns.
  Index k_step;          ///< The values along k in one step. Packing pads the last with zeros.
  Index lhs_step_bytes;  ///< One step of one row of A.
  Index rhs_step_bytes;  ///< One step of one column of B.
  void (*multiply)(const BlockProduct<Out>& block, RowsDone done);

  [[nodiscard]] Index steps(Index k) const { return k_step == 1 ? k : ceil_div(k, k_step); }
  [[nodiscard]] Index padded_cols(Index cols) const { return (cols + col_step - 1) & -col_step; }
  [[nodiscard]] Index packed_bytes(Index k, Index cols) const {
    return steps(k) * padded_cols(cols) * rhs_step_bytes;
  }

  /// Describes what `pack_rhs` writes for `k` × `cols` of B: whole panels, and then the tail.
  [[nodiscard]] Panels panels(Index k, Index cols, const std::byte* packed) const {
    const Index whole = cols & -nr;
    return {packed, nr * rhs_step_bytes, packed_bytes(k, nr), packed + packed_bytes(k, whole),
            padded_cols(cols - whole) * rhs_step_bytes};
  }
};

/// One arithmetic on one instruction set. A holds elements of type Lhs, an Rhs describes a block of
/// B, and C holds elements of type Out.
template <class Lhs, class Rhs, class Out>
struct Kernel : MicroKernel<Out> {
  /// Packs each row of `a`, `row_stride` bytes after the one before.
  void (*pack_lhs)(const MatrixRef<const Lhs>& a, std::byte* to, Index row_stride);
  /// Packs `b` into `packed_bytes` at `to`, which is aligned to a vector.
  void (*pack_rhs)(const Rhs& b, std::byte* to);
};

}  // namespace llas::detail
