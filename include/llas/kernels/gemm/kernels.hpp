/// @file
/// The kernels behind every matrix product, and the contract between them and the driver.
#pragma once

#include <cstddef>
#include <cstdint>

#include "llas/core/detail/function_ref.hpp"
#include "llas/core/detail/matrix_ref.hpp"
#include "llas/cpu/threads.hpp"
#include "llas/kernels/vector/transpose.hpp"

namespace llas::detail {

/// C = alpha·A·B + beta·C for an m × k A and a k × n B, with no extent zero. Where beta is 0, C is
/// not read. B is passed beside it, as it comes in several forms.
template <class T>
struct Product {
  Index m;
  Index n;
  Index k;
  T alpha;
  MatrixView<T> a;
  T beta;
  T* c;
  Index ldc;
};

/// Cᵀ = Bᵀ·Aᵀ for the columns from `first`, to be multiplied by Aᵀ.
template <class T>
Product<T> transposed_from(const Product<T>& product, Index first, const MatrixView<T>& b) {
  return {
      product.n - first, product.m,         product.k, product.alpha, b.from(0, first).transposed(),
      product.beta,      product.c + first, 1};
}

/// Memory that a kernel pulls into the cache, a little at a time, while it computes.
struct Upcoming {
  const std::byte* data = nullptr;
  Index row_bytes = 0;
  Index rows = 0;
  Index stride = 0;
  Index line_stride = cache_line_bytes;  ///< From one line of a row to the next.

  /// One run of bytes. AMD's cores take it fastest in order, and others as a line from each quarter
  /// in turn.
  static Upcoming run(const void* data, Index bytes) {
    const auto* first = static_cast<const std::byte*>(data);
    if (cpu_is_amd()) return {first, bytes, 1};
    const Index lines = bytes / cache_line_bytes / 4;
    const Index quarter = lines * cache_line_bytes;
    return {first, 4 * quarter, lines, cache_line_bytes, quarter};
  }
};

/// A block of B as panels that are one tile wide. The columns beyond the last whole panel come from
/// `tail`, whose rows hold at least one whole vector unless the instruction set can mask a load.
template <class T>
struct Panels {
  const T* data;
  Index row_stride;
  Index panel_stride;
  const T* tail;
  Index tail_row_stride;
  Upcoming upcoming{};
};

/// Told of each run of rows of C as soon as a kernel has written it.
using RowsDone = FunctionRef<void(Range)>;

/// The product kernels of one instruction set.
template <class T>
struct GemmKernels {
  Index lanes;
  Index tile_rows;
  Index tile_cols;
  Index narrow_cols;  ///< The most columns that `multiply_narrow` takes.

  /// The product with a narrow B whose rows are dense, read where it lies.
  void (*multiply_narrow)(const Product<T>& product, const T* b, Index ldb);

  /// The product of one row and a B with dense rows, for a C that fits in the first-level cache.
  void (*multiply_row)(const Product<T>& product, const T* b, Index ldb);
  /// The product with a block of B that fits in the cache. A may have any strides.
  void (*multiply_block)(const Product<T>& product, const Panels<T>& b, RowsDone done);
  /// The product with a B of which `packed_size` is at most `small_b_size`, packed on the stack.
  /// The last `few` columns are done as dot products, which takes an A with dense rows.
  void (*multiply_small)(const Product<T>& product, const MatrixView<T>& b, Index few);
  /// The product as dot products, for a B with dense columns. Neighbours in a row of C lie
  /// `c_col_stride` apart. A is copied to `scratch`, which holds `packed_size(m + 1, k)`.
  void (*multiply_by_dots)(const Product<T>& product, const MatrixView<T>& b, Index c_col_stride,
                           T* scratch);
  /// Copies `rows` × `cols` of B to `packed_size` elements at `to`.
  Panels<T> (*pack)(Index rows, Index cols, const MatrixView<T>& b, T* to);
  /// Leaves a B with dense rows where it is, but for a tail that needs padding, which goes to `to`.
  Panels<T> (*pack_tail)(Index rows, Index cols, const MatrixView<T>& b, T* to);
  /// Copies `rows` × `cols` of a matrix to row-major memory.
  void (*copy_block)(Index rows, Index cols, const MatrixView<T>& from, T* to, Index to_stride);

  [[nodiscard]] constexpr Index packed_size(Index rows, Index cols) const {
    return rows * ((cols + lanes - 1) & -lanes);
  }

  /// Describes what `pack` writes: whole panels, each `rows` × `tile_cols` and row-major, and then
  /// the tail, likewise but as narrow as whole vectors allow and padded with zeros.
  [[nodiscard]] constexpr Panels<T> packed(Index rows, Index cols, const T* data) const {
    const Index whole = cols & -tile_cols;
    return {data, tile_cols, rows * tile_cols, data + rows * whole, packed_size(1, cols - whole)};
  }
};

/// 32 KB: about the first-level cache, and safe on any thread's stack.
template <class T>
inline constexpr Index small_b_size = 32768 / bytes_of<T>;

template <class T>
inline constexpr Index line_elements = ceil_div(cache_line_bytes, bytes_of<T>);

}  // namespace llas::detail

#define LLAS_KERNEL_SOURCE "llas/kernels/gemm/kernels.inl"
#include "llas/simd/for_each_isa.inl"

namespace llas::detail {

template <class T>
const GemmKernels<T>& gemm_kernels() {
  static const GemmKernels<T>* const kernels = LLAS_DISPATCH_FOR(T, gemm_table_address<T>);
  return *kernels;
}

}  // namespace llas::detail
