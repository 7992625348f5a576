/// @file
/// The ways to multiply two strided matrices, and the choice among them. The choice looks at the
/// whole product and never at the thread count, as each way sums in its own order.
#pragma once

#include "llas/blas/gemm_driver.hpp"

namespace llas::detail {

/// A plain matrix as a PanelSource, which refers to this object.
template <class T>
struct PlainBlocks {
  MatrixView<T> b;
  bool packs = true;

  Panels<T> operator()(Range rows, Range cols, T* scratch) const {
    const GemmKernels<T>& kernels = gemm_kernels<T>();
    return (packs ? kernels.pack : kernels.pack_tail)(rows.size(), cols.size(),
                                                      b.from(rows.begin, cols.begin), scratch);
  }

  Upcoming operator()(Range rows, Range cols) const {
    const auto* first = reinterpret_cast<const std::byte*>(&b(rows.begin, cols.begin));
    if (b.has_dense_rows())
      return {first, cols.size() * bytes_of<T>, rows.size(), b.row_stride * bytes_of<T>};
    return {first, rows.size() * bytes_of<T>, cols.size(), b.col_stride * bytes_of<T>};
  }

  [[nodiscard]] PanelSource<T> source(Index depth, bool prefetches) const {
    PanelSource<T> result{depth, block_width<T>(depth, gemm_kernels<T>().tile_cols), *this, packs};
    if (prefetches) result.locate = *this;
    return result;
  }

  /// The source for a product that packs.
  [[nodiscard]] PanelSource<T> source(const Product<T>& product) const {
    return source(block_depth<T>(product.k),
                  product.k * product.n * bytes_of<T> > level2_bytes() / 2);
  }
};

/// For few rows of A, which would not repay packing: B is read in place. The fewer the rows, the
/// more the time goes to reading B, and the shallower the blocks that the memory delivers best.
template <class T>
void multiply_streaming(const Product<T>& product, const MatrixView<T>& b, BlockDone done) {
  const Index strips = ceil_div(product.m, gemm_kernels<T>().tile_rows);
  const Index bytes = product.k * product.n * bytes_of<T>;
  const bool is_far = bytes > 4 * level2_bytes();
  const Index depth = strips > 4 ? 256 : strips == 1 && is_far ? 16 : 64;
  const bool prefetches = strips > 4 ? bytes > level2_bytes() / 2 : strips > 1 && is_far;
  multiply<T>(product,
              PlainBlocks<T>{b, false}.source(even_block(product.k, depth, 16), prefetches), done);
}

/// For one row of A and a B with dense rows.
template <class T>
void multiply_row(const Product<T>& product, const MatrixView<T>& b) {
  const int threads = threads_for_product<T>(1, product.n, product.k);
  parallel_ranges(product.n, 64, threads, [&](Range share) {
    for (const Range cols : blocks(share, even_block(share.size(), small_b_size<T> / 2, 64))) {
      gemm_kernels<T>().multiply_row(block_of(product, {0, 1}, cols, {0, product.k}),
                                     &b(0, cols.begin), b.row_stride);
    }
  });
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

/// Whether the columns beyond the last whole vector are better done as dot products: they are few,
/// and a whole vector for them would be a noticeable share of the work.
constexpr bool last_columns_beat_a_vector(Index n, Index k, Index lanes) {
  const Index few = n % lanes;
  return few > 0 && 4 * few <= lanes && n > lanes && n < 16 * lanes && k >= 6 * lanes;
}

/// Packing costs about as much as three rows of A. It gains nothing if B already lies in the cache
/// in rows of whole vectors.
template <class T>
bool reading_in_place_beats_packing(const Product<T>& product, const MatrixView<T>& b) {
  const bool whole_vectors = b.row_stride % gemm_kernels<T>().lanes == 0;
  if (product.m <= (whole_vectors ? 64 : 24)) return true;
  return whole_vectors && product.k <= 256 &&
         product.k * b.row_stride * bytes_of<T> <= level2_bytes() / 4;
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
    multiply_row<T>({1, m, k, alpha, b.transposed(), beta, c, m}, a.transposed());
  } else if (b.has_dense_rows() && m == 1) {
    multiply_row(product, b);
  } else if (const Index few = n % kernels.lanes;
             !done && a.has_dense_rows() && last_columns_beat_a_vector(n, k, kernels.lanes)) {
    multiply_large<T>({m, n - few, k, alpha, a, beta, c, ldc}, b, {});
    multiply_dots<T>({few, m, k, alpha, b.from(0, n - few).transposed(), beta, c + n - few, 1},
                     a.transposed(), ldc);
  } else if (b.has_dense_rows() && reading_in_place_beats_packing(product, b)) {
    return multiply_streaming(product, b, done);
  } else {
    return multiply<T>(product, PlainBlocks<T>{b}.source(product), done);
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
