/// @file
/// The ways to multiply two strided matrices, and the choice among them. The choice looks at the
/// whole product and never at the thread count, as each way sums in its own order.
#pragma once

#include "llas/gemm/detail/driver.hpp"
#include "llas/gemm/detail/long_product.hpp"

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

  [[nodiscard]] PanelSource<T> source(Index m, Index depth, bool prefetches) const {
    PanelSource<T> result{depth, block_width<T>(m, depth, gemm_kernels<T>().tile_cols), *this,
                          packs};
    if (prefetches) result.locate = *this;
    return result;
  }

  /// The source for a product that packs.
  [[nodiscard]] PanelSource<T> source(const Product<T>& product) const {
    return source(product.m, block_depth<T>(product.k),
                  product.k * product.n * bytes_of<T> > level2_bytes() / 2);
  }
};

/// How B is read in place.
struct Streaming {
  Index depth;
  bool prefetches;
};

/// The fewer the strips of A, the more the time goes to reading B, and the shallower the blocks
/// that the memory delivers best: down to as many rows as the CPU's own prefetcher follows.
inline Streaming streaming_for(Index strips, Index b_bytes) {
  if (b_bytes <= level2_bytes() / 2) return {strips > 4 ? 256 : 128, false};
  const bool is_far = b_bytes > 4 * level2_bytes();
  if (is_far && strips <= (cpu_is_amd() ? 1 : 3)) return {cpu_is_amd() ? 16 : 32, false};
  if (strips > 4 && cpu_is_amd()) return {256, b_bytes > self_prefetched_bytes()};
  return {64, is_far};
}

/// For few rows of A, which would not repay packing: B is read in place.
template <class T>
void multiply_streaming(const Product<T>& product, const MatrixView<T>& b, BlockDone done) {
  const auto [depth, prefetches] = streaming_for(ceil_div(product.m, gemm_kernels<T>().tile_rows),
                                                 product.k * product.n * bytes_of<T>);
  multiply<T>(
      product,
      PlainBlocks<T>{b, false}.source(product.m, even_block(product.k, depth, 16), prefetches),
      done);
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
  const int threads = threads_for_product<T>(product.m, product.n, product.k);
  parallel_ranges(product.n, 16, threads, [&](Range cols) {
    const Scratch<T> copied_a(kernels.packed_size(product.m + 1, block));
    for (const Range depth : blocks({0, product.k}, block)) {
      Product<T> part = block_of(product, {0, product.m}, {0, cols.size()}, depth);
      part.c += cols.begin * c_col_stride;
      kernels.multiply_by_dots(part, b.from(depth.begin, cols.begin), c_col_stride,
                               copied_a.data());
    }
  });
}

/// Dot products end in a sum across lanes for each element of C; packing costs a transposition for
/// each element of B.
template <class T>
bool dots_beat_packing(const Product<T>& product, const MatrixView<T>& b, Index lanes) {
  const Index m = product.m;
  return b.has_dense_cols() && m <= product.n &&
         (m == 1 || (m <= 32 && product.k >= lanes + m * m / 4));
}

/// The columns beyond the last whole vector, if they are better done as dot products, as Cᵀ =
/// Bᵀ·Aᵀ. In a tile they would cost a whole vector's k steps for each row.
template <class T>
Index columns_for_dots(const Product<T>& product, const MatrixView<T>& b, Index lanes) {
  const Index m = product.m;
  const Index k = product.k;
  if (m * k < 256 || product.n >= 16 * lanes || !product.a.has_dense_rows()) return 0;
  // Costs are in multiply-adds of one lane. A tile of one vector waits for loads half of the time.
  const Index few = product.n & (lanes - 1);
  const Index tiles = m * k * lanes / (few == product.n ? 1 : 2);
  const Index gathering = b.has_dense_cols() ? 0 : few * k * lanes;
  const Index dots = few * m * (k + 3 * lanes) + gathering + 100 * lanes;
  return dots < tiles ? few : 0;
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
  const Index few = columns_for_dots(product, b, kernels.lanes);
  if (k > longest_plain_sum(m, n)) {
    multiply_pairwise<T>(product, [&](const Product<T>& part, Range depth, Range cols) {
      multiply_large(part, b.from(depth.begin, cols.begin), {});
    });
  } else if (dots_beat_packing(product, b, kernels.lanes)) {
    multiply_dots(product, b, 1);
  } else if (few == n) {
    multiply_dots(transposed_from(product, 0, b), a.transposed(), ldc);
  } else if (n == 1 && ldc == 1 && !a.has_dense_rows()) {
    multiply_row<T>({1, m, k, alpha, b.transposed(), beta, c, m}, a.transposed());
  } else if (b.has_dense_rows() && m == 1) {
    multiply_row(product, b);
  } else if (few > 0 && !done) {
    multiply_large<T>({m, n - few, k, alpha, a, beta, c, ldc}, b, {});
    multiply_dots(transposed_from(product, n - few, b), a.transposed(), ldc);
  } else if (b.has_dense_rows() && reading_in_place_beats_packing(product, b)) {
    return multiply_streaming(product, b, done);
  } else {
    return multiply<T>(product, PlainBlocks<T>{b}.source(product), done);
  }
  if (done) done({0, m}, {0, n});
}

/// Whether blocking has nothing to offer, and no other way suits the product better than tiles.
template <class T>
bool is_small(const GemmKernels<T>& kernels, const Product<T>& product, const MatrixView<T>& b) {
  constexpr Index too_few_to_choose = 1024;  // multiply-adds, like the next
  constexpr Index enough_to_block = (Index{2} << 20) / bytes_of<T>;
  if ((product.m | product.n | product.k) > small_b_size<T>) return false;
  const Index b_size = kernels.packed_size(product.k, product.n);
  if (b_size > small_b_size<T>) return false;
  const Index work = product.m * b_size;
  return work <= too_few_to_choose ||
         (work < enough_to_block && (product.n > 1 || product.a.has_dense_rows()) &&
          !dots_beat_packing(product, b, kernels.lanes));
}

template <class T>
void multiply_small(const GemmKernels<T>& kernels, const Product<T>& product,
                    const MatrixView<T>& b) {
  const int threads = threads_for_product<T>(product.m, product.n, product.k);
  const Index few = columns_for_dots(product, b, kernels.lanes);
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
