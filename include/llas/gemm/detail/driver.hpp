/// @file
/// The loops that take a product through the caches and over threads, blind to the instruction set
/// and to the form in which B is stored.
#pragma once

#include "llas/core/detail/memory.hpp"
#include "llas/gemm/detail/blocking.hpp"
#include "llas/kernels/gemm/kernels.hpp"

namespace llas::detail {

/// Told of each block of C, by rows and columns, once it is complete and while it is in cache.
using BlockDone = FunctionRef<void(Range rows, Range cols)>;

/// Hands out B a block at a time.
template <class T>
struct PanelSource {
  Index depth;  ///< The rows in a block; the last may have fewer.
  Index width;  ///< The most columns in a block, a multiple of the tile's.
  /// The block of those rows and columns. `cols` starts at a whole panel. If `packs`, `scratch` has
  /// room for the block's `packed_size`; otherwise it has room for one panel.
  FunctionRef<Panels<T>(Range rows, Range cols, T* scratch)> fetch;
  bool packs = true;
  /// The memory that `fetch` will read, to be prefetched during the block before. May be empty.
  FunctionRef<Upcoming(Range rows, Range cols)> locate{};
};

/// The part of `product` that rows `depth` of B add to a block of C.
template <class T>
Product<T> block_of(const Product<T>& product, Range rows, Range cols, Range depth) {
  return {rows.size(),
          cols.size(),
          depth.size(),
          product.alpha,
          product.a.from(rows.begin, depth.begin),
          depth.begin == 0 ? product.beta : T{1},
          product.c + rows.begin * product.ldc + cols.begin,
          product.ldc};
}

/// Writes a block of A to row-major memory, for an A that is not stored as a plain matrix.
template <class T>
using RowSource = FunctionRef<void(Range rows, Range depth, T* to, Index to_stride)>;

/// What a product does differently from plain gemm with A.
template <class T>
struct LeftOperand {
  RowSource<T> make_rows{};
  decltype(GemmKernels<T>::multiply_block) multiply_block = gemm_kernels<T>().multiply_block;
  /// The rows that are copied at a time. B is fetched again for each such block.
  Index most_rows = 1020;
};

/// Tiles read A where it lies, unless it is large and each k would cost a cache line, or `passes`
/// over `block_size` elements of it would each come from beyond the second-level cache. Only on
/// AMD's cores does a copy come back from there faster than A itself.
template <class T>
bool copying_a_pays(const Product<T>& product, Index block_size, Index passes) {
  if (product.a.has_dense_rows())
    return cpu_is_amd() && passes >= 8 && block_size * bytes_of<T> > level2_bytes();
  return product.k * product.a.col_stride * bytes_of<T> > level2_bytes() / 8;
}

/// Where a block lies in the whole product.
struct BlockPlace {
  Range rows;
  Range cols;
  Range depth;
};

/// Calls `visit` for each cache-sized block of one thread's part of C, with its operands at hand.
template <class T>
void for_each_block(const Product<T>& product, const PanelSource<T>& source,
                    const LeftOperand<T>& left, Range part_rows, Range part_cols,
                    FunctionRef<void(const Product<T>&, const Panels<T>&, BlockPlace)> visit) {
  const GemmKernels<T>& kernels = gemm_kernels<T>();
  const Index width = even_block(part_cols.size(), source.width, kernels.tile_cols);
  const Scratch<T> packed_b(
      kernels.packed_size(source.depth, source.packs ? width : kernels.tile_cols));

  // The rows of A's copy are an odd number of lines apart, so that they spread over the cache's
  // sets.
  const bool copies_a = left.make_rows || copying_a_pays(product, part_rows.size() * source.depth,
                                                         ceil_div(part_cols.size(), width));
  const Index height =
      copies_a ? even_block(part_rows.size(), left.most_rows, kernels.tile_rows) : product.m;
  const Index copy_stride = (ceil_div(source.depth, line_elements<T>) | 1) * line_elements<T>;
  const Scratch<T> copied_a(copies_a ? height * copy_stride : 0);

  for (const Range rows : blocks(part_rows, height)) {
    for (const Range depth : blocks({0, product.k}, source.depth)) {
      if (left.make_rows) {
        left.make_rows(rows, depth, copied_a.data(), copy_stride);
      } else if (copies_a) {
        kernels.copy_block(rows.size(), depth.size(), product.a.from(rows.begin, depth.begin),
                           copied_a.data(), copy_stride);
      }
      for (const Range cols : blocks(part_cols, width)) {
        Product<T> block = block_of(product, rows, cols, depth);
        if (copies_a) block.a = {copied_a.data(), copy_stride, 1};
        Panels<T> panels = source.fetch(depth, cols, packed_b.data());
        if (source.locate && cols.end < part_cols.end) {
          panels.upcoming = source.locate(depth, *blocks({cols.end, part_cols.end}, width));
        } else if (source.locate && depth.end < product.k) {
          panels.upcoming = source.locate(*blocks({depth.end, product.k}, source.depth),
                                          *blocks(part_cols, width));
        }
        visit(block, panels, {rows, cols, depth});
      }
    }
  }
}

/// Computes one thread's part of C.
template <class T>
void multiply_part(const Product<T>& product, const PanelSource<T>& source, Range rows, Range cols,
                   BlockDone done, const LeftOperand<T>& left = {}) {
  const auto multiply = [&](const Product<T>& block, const Panels<T>& b, BlockPlace place) {
    const auto finish = [&](Range strip) { done(strip.shifted(place.rows.begin), place.cols); };
    const bool is_last = done && place.depth.end == product.k;
    left.multiply_block(block, b, is_last ? RowsDone(finish) : RowsDone());
  };
  for_each_block<T>(product, source, left, rows, cols, multiply);
}

/// For grids in which many threads need the same columns of B: all pack a slab of it together, and
/// then all multiply by it.
template <class T>
void multiply_sharing_b(const Product<T>& product, const PanelSource<T>& source, int threads,
                        BlockDone done, const LeftOperand<T>& left) {
  constexpr Index slab_bytes = Index{8} << 20;
  const GemmKernels<T>& kernels = gemm_kernels<T>();
  const Index panel = kernels.tile_cols;
  const Index width =
      even_block(product.n, round_up(slab_bytes / bytes_of<T> / source.depth, panel), panel);
  const Scratch<T> slab(kernels.packed_size(source.depth, width));

  for (const Range cols : blocks({0, product.n}, width)) {
    for (const Range depth : blocks({0, product.k}, source.depth)) {
      parallel_ranges(cols.size(), panel, threads, [&](Range share) {
        for (const Range part : blocks(share, source.width)) {
          source.fetch(depth, part.shifted(cols.begin), slab.data() + part.begin * depth.size());
        }
      });
      const auto fetch = [&](Range rows, Range part, T* /*scratch*/) {
        return kernels.packed(rows.size(), part.size(), slab.data() + part.begin * rows.size());
      };
      const auto finish = [&](Range rows, Range part) { done(rows, part.shifted(cols.begin)); };
      const auto make_rows = [&](Range rows, Range part, T* to, Index to_stride) {
        left.make_rows(rows, part.shifted(depth.begin), to, to_stride);
      };
      LeftOperand<T> slab_left = left;
      if (left.make_rows) slab_left.make_rows = make_rows;
      const Product<T> block = block_of(product, {0, product.m}, cols, depth);
      ThreadGrid::choose(block.m, block.n, kernels.tile_rows, panel, threads)
          .run([&](Range rows, Range part) {
            multiply_part<T>(block, {source.depth, source.width, fetch, false}, rows, part,
                             done && depth.end == product.k ? BlockDone(finish) : BlockDone(),
                             slab_left);
          });
    }
  }
}

/// Computes the whole product.
template <class T>
void multiply(const Product<T>& product, const PanelSource<T>& source, BlockDone done = {},
              const LeftOperand<T>& left = {}) {
  const GemmKernels<T>& kernels = gemm_kernels<T>();
  const int threads = threads_for_product<T>(product.m, product.n, product.k);
  const bool transposes_a = !left.make_rows && !product.a.has_dense_rows();
  const auto grid = ThreadGrid::choose(product.m, product.n, kernels.tile_rows, kernels.tile_cols,
                                       threads, transposes_a);
  // Packing twice costs less than two barriers a block.
  if constexpr (has_threads) {
    if (source.packs && grid.rows > 2)
      return multiply_sharing_b(product, source, threads, done, left);
  }
  grid.run([&](Range rows, Range cols) { multiply_part(product, source, rows, cols, done, left); });
}

/// C = beta·C, which is all that a product with k = 0 or alpha = 0 does.
template <class T>
void scale_matrix(Index m, Index n, T beta, T* c, Index ldc) {
  if (beta == T{1}) return;
  for (Index i = 0; i < m; ++i) {
    T* row = c + i * ldc;
    for (Index j = 0; j < n; ++j) row[j] = beta == T{0} ? T{0} : static_cast<T>(beta * row[j]);
  }
}

}  // namespace llas::detail
