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
  return m <= 32 && lanes * (m - 1) < k;
}

/// The columns beyond the last whole vector, if they are better done as dot products: those cost
/// less than a vector's k steps, and that vector would be a noticeable share of the work.
template <class T>
Index columns_for_dots(const Product<T>& product, Index lanes) {
  constexpr Index steps_per_sum = 4;
  const Index few = product.n & (lanes - 1);
  const bool pays = product.n > lanes && product.n < 16 * lanes && product.m >= 16 &&
                    few * (product.k + steps_per_sum * lanes) * 2 < product.k * lanes;
  return pays && product.a.has_dense_rows() ? few : 0;
}

/// Cᵀ = Bᵀ·Aᵀ for the columns from `first`, to be multiplied by Aᵀ.
template <class T>
Product<T> transposed_from(const Product<T>& product, Index first, const MatrixView<T>& b) {
  return {
      product.n - first, product.m,         product.k, product.alpha, b.from(0, first).transposed(),
      product.beta,      product.c + first, 1};
}

/// Packing costs about as much as three rows of A. It gains nothing if B already lies in the cache
/// in rows of whole vectors, and a tile reads enough of each for the CPU to prefetch.
template <class T>
bool reading_in_place_beats_packing(const Product<T>& product, const MatrixView<T>& b) {
  const GemmKernels<T>& kernels = gemm_kernels<T>();
  const bool whole_vectors = b.row_stride % kernels.lanes == 0;
  if (product.m <= (whole_vectors ? 64 : 24)) return true;
  return whole_vectors && kernels.tile_cols > line_elements<T> && product.k <= 256 &&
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
    multiply_dots(transposed_from(product, 0, b), a.transposed(), ldc);
  } else if (n == 1 && ldc == 1 && !a.has_dense_rows()) {
    multiply_row<T>({1, m, k, alpha, b.transposed(), beta, c, m}, a.transposed());
  } else if (b.has_dense_rows() && m == 1) {
    multiply_row(product, b);
  } else if (const Index few = columns_for_dots(product, kernels.lanes); few > 0 && !done) {
    multiply_large<T>({m, n - few, k, alpha, a, beta, c, ldc}, b, {});
    multiply_dots(transposed_from(product, n - few, b), a.transposed(), ldc);
  } else if (b.has_dense_rows() && reading_in_place_beats_packing(product, b)) {
    return multiply_streaming(product, b, done);
  } else {
    return multiply<T>(product, PlainBlocks<T>{b}.source(product), done);
  }
  if (done) done({0, m}, {0, n});
}

/// Whether blocking has nothing to offer, and every lane has work.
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
  return m * b_size * bytes_of<T> < (Index{2} << 20) && n > 2 &&
         (b.has_dense_rows() || !dots_beat_packing(m, k, kernels.lanes) || m > n);
}

template <class T>
void multiply_small(const GemmKernels<T>& kernels, const Product<T>& product,
                    const MatrixView<T>& b) {
  const int threads = threads_for_product<T>(product.m, product.n, product.k);
  const Index few = columns_for_dots(product, kernels.lanes);
  if (threads == 1) return kernels.multiply_small(product, b, few);
  parallel_ranges(product.m, 1, threads, [=, &kernels](Range rows) {
    kernels.multiply_small(block_of(product, rows, {0, product.n}, {0, product.k}), b, few);
  });
}

/// The product of any two views, with any extents.
template <class T>
void multiply_views(const Product<T>& product, const MatrixView<T>& b, BlockDone done = {}) {
  if (product.m == 0 || product.n == 0) return;
  if (product.k == 0 || product.alpha == T{0}) {
    scale_matrix(product.m, product.n, product.beta, product.c, product.ldc);
  } else if (const GemmKernels<T>& kernels = gemm_kernels<T>(); is_small(kernels, product, b)) {
    multiply_small(kernels, product, b);
  } else {
    return multiply_large(product, b, done);
  }
  if (done) done({0, product.m}, {0, product.n});
}

}  // namespace llas::detail
