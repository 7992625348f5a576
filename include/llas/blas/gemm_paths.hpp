/// @file
/// The ways to multiply two strided matrices, and the choice among them. The choice looks at the
/// whole product and never at the thread count, as each way sums in its own order.
#pragma once

#include "llas/blas/gemm_driver.hpp"

namespace llas::detail {

/// Fetches blocks of a plain matrix by packing them.
template <class T>
struct PackBlocks {
  MatrixView<T> b;

  Panels<T> operator()(Range rows, Range cols, T* scratch) const {
    return gemm_kernels<T>().pack(rows.size(), cols.size(), b.from(rows.begin, cols.begin),
                                  scratch);
  }
};

/// A source of `k` rows whose `fetch` packs, in blocks that suit the cache.
template <class T>
PanelSource<T> packing_source(Index k, decltype(PanelSource<T>::fetch) fetch) {
  const Index depth = block_depth<T>(k);
  return {depth, block_width<T>(depth, gemm_kernels<T>().tile_cols), fetch};
}

/// The general case: each block of B is packed, and then used by all rows of A.
template <class T>
void multiply_packing(const Product<T>& product, const MatrixView<T>& b, BlockDone done) {
  multiply<T>(product, packing_source<T>(product.k, PackBlocks<T>{b}), done);
}

/// For few rows of A, which would not repay packing: B is read in place, in few enough rows at a
/// time for the CPU to prefetch each, while a stretch of C stays in cache.
template <class T>
void multiply_streaming(const Product<T>& product, const MatrixView<T>& b, BlockDone done) {
  constexpr Index rows_at_once = 16;
  const GemmKernels<T>& kernels = gemm_kernels<T>();
  const auto fetch = [&](Range rows, Range cols, T* scratch) {
    return kernels.pack_tail(rows.size(), cols.size(), b.from(rows.begin, cols.begin), scratch);
  };
  // Short rows that follow one another are a single stream, however many there are.
  const Index depth =
      round_up(ceil_div(small_b_size<T> / 2, b.row_stride < 1 ? 1 : b.row_stride), rows_at_once);
  const Index width = block_width<T>(rows_at_once, kernels.tile_cols);
  multiply<T>(product, {at_most(depth, block_depth<T>(product.k)), width, fetch, false}, done);
}

/// For few rows of A against a B with dense columns. `c_col_stride` lets C be transposed.
template <class T>
void multiply_dots(const Product<T>& product, const MatrixView<T>& b, Index c_col_stride) {
  const GemmKernels<T>& kernels = gemm_kernels<T>();
  const Index most_depth = at_most(level2_bytes() / 4 / (product.m * bytes_of<T>), 8192);
  const Index block = even_block(product.k, round_up(most_depth, 64), 64);
  const bool copies_a = !product.a.has_dense_rows();
  const int threads = threads_for_product<T>(product.m, product.n, product.k);
  parallel_ranges(product.n, 16, threads, [&](Range cols) {
    const Scratch<T> copied_a(copies_a ? product.m * block : 0);
    for (const Range depth : blocks({0, product.k}, block)) {
      Product<T> part = block_of(product, {0, product.m}, {0, cols.size()}, depth);
      part.c += cols.begin * c_col_stride;
      if (copies_a) {
        kernels.copy_block(part.m, part.k, part.a, copied_a.data(), block);
        part.a = {copied_a.data(), block, 1};
      }
      kernels.multiply_by_dots(part, b.from(depth.begin, cols.begin), c_col_stride);
    }
  });
}

/// Dot products end in a sum across lanes for each element of C; packing costs a transposition for
/// each element of B.
constexpr bool dots_beat_packing(Index m, Index k, Index lanes) {
  return m <= 32 && 2 * lanes * (m - 1) < k;
}

template <class T>
[[gnu::noinline]] void multiply_large(const Product<T>& product, const MatrixView<T>& b,
                                      BlockDone done) {
  const GemmKernels<T>& kernels = gemm_kernels<T>();
  const auto [m, n, k, alpha, a, beta, c, ldc] = product;
  if (b.has_dense_cols() && dots_beat_packing(m, k, kernels.lanes) && m <= n) {
    multiply_dots(product, b, 1);
  } else if (a.has_dense_rows() && 2 * n <= kernels.lanes &&
             dots_beat_packing(n, k, kernels.lanes)) {
    // Most lanes of a tile would idle, so compute Cᵀ = Bᵀ·Aᵀ.
    multiply_dots<T>({n, m, k, alpha, b.transposed(), beta, c, 1}, a.transposed(), ldc);
  } else if (n == 1 && ldc == 1 && !a.has_dense_rows()) {
    multiply_streaming<T>({1, m, k, alpha, b.transposed(), beta, c, m}, a.transposed(), {});
  } else if (b.has_dense_rows() && m <= 4 * kernels.tile_rows) {
    return multiply_streaming(product, b, done);
  } else {
    return multiply_packing(product, b, done);
  }
  if (done) done({0, m}, {0, n});
}

/// Whether blocking and threads have nothing to offer, and every lane has work.
template <class T>
bool is_small(const GemmKernels<T>& kernels, const Product<T>& product, const MatrixView<T>& b) {
  constexpr Index most = small_b_size<T>;
  const Index m = product.m;
  const Index n = product.n;
  const Index k = product.k;
  if ((m | n | k) > most) return false;
  const Index b_size = kernels.packed_size(k, n);
  if (b_size > most) return false;
  if (m * b_size <= 1024) return true;
  constexpr auto serial_bytes = static_cast<Index>(2 * product_bytes_per_thread);
  return m * b_size * bytes_of<T> < serial_bytes && n > 2 && (m > 2 || b.has_dense_rows());
}

/// The product of any two views, with any extents.
template <class T>
void multiply_views(const Product<T>& product, const MatrixView<T>& b, BlockDone done = {}) {
  if (product.m == 0 || product.n == 0) return;
  if (product.k == 0 || product.alpha == T{0}) {
    scale_matrix(product.m, product.n, product.beta, product.c, product.ldc);
  } else if (const GemmKernels<T>& kernels = gemm_kernels<T>(); is_small(kernels, product, b)) {
    kernels.multiply_small(product, b);
  } else {
    return multiply_large(product, b, done);
  }
  if (done) done({0, product.m}, {0, product.n});
}

}  // namespace llas::detail
