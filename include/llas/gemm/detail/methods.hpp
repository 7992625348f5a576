/// @file
/// The ways to multiply two plain matrices. Each sums in an order of its own, which follows from
/// the whole product's shape and never from the thread count.
#pragma once

#include "llas/gemm/detail/plain_sources.hpp"

namespace llas::detail {

/// About the first-level cache.
inline constexpr Index level1_bytes = 32 * kilobyte;

/// How a product goes through the tiles.
struct TileSchedule {
  PanelPolicy b;
  bool copies_a;
  bool is_one_block;
  bool splits_k;
};

/// For a B that is read in place. The fewer the strips of A, the more the time goes to reading B,
/// and the shallower the blocks that the memory delivers best.
inline PanelPolicy streaming_policy(Index strips, Index k, Index b_bytes) {
  const Tuning& table = tuning();
  const auto policy = [k](Index depth, bool prefetches) {
    return PanelPolicy{even_block(k, depth, 16), false, prefetches};
  };
  if (b_bytes <= table.level2_bytes / 2) return policy(strips > 4 ? 256 : 128, false);
  const bool is_far = b_bytes > 4 * table.level2_bytes;
  if (is_far && strips <= table.streamed_strips) return policy(table.streamed_depth, false);
  if (strips > 4) return policy(table.many_strips_depth, is_far);
  return policy(table.few_strips_depth, is_far && b_bytes > table.self_prefetched_bytes);
}

/// Packing costs about as much as three rows of A. It gains nothing if B already lies in the cache
/// in rows of whole vectors, and a tile reads enough of each for the CPU to prefetch.
template <class T>
bool packing_b_pays(const PlainKernel<T>& kernel, Index m, const MatrixRef<const T>& b) {
  if (!b.has_dense_rows() || b.is_conjugated()) return true;
  const bool whole_vectors = (b.row_stride & (kernel.lanes() - 1)) == 0;
  const Index footprint = b.rows * b.row_stride * bytes_of<T>;
  const Index most_rows = kernel.nr > line_elements<T> ? tuning().in_place_rows : 24;
  if (m <= at_least(most_rows, whole_vectors ? 64 : 0)) return false;
  if (footprint <= level1_bytes) return !whole_vectors && m > 256 && b.rows > 8;  // aligned loads
  return !whole_vectors || kernel.nr <= line_elements<T> || b.rows > 256 ||
         footprint > tuning().level2_bytes / 4;
}

template <class T>
TileSchedule schedule_tiles(const PlainKernel<T>& kernel, const Product<T>& product) {
  const auto& [a, b, c, alpha, beta] = product;
  const Index k = product.k();
  const bool packs = packing_b_pays(kernel, c.rows, b);
  const bool splits_k = c.rows <= 4;  // one strip, so no cut among threads changes a tile's shape
  const Index b_bytes = kernel.packed_bytes(k, b.cols);
  const bool b_is_near =
      b_bytes <= level1_bytes || (b.cols <= kernel.nr && (b_bytes <= tuning().level2_bytes / 2 ||
                                                          (!packs && c.rows <= kernel.mr)));
  if (b_is_near && !copying_a_pays(kernel, a, 0, k))
    return {{k, packs, false}, false, true, splits_k};
  const PanelPolicy policy = packs ? packing_policy(kernel, b)
                                   : streaming_policy(ceil_div(c.rows, kernel.mr), k, b.bytes());
  return {policy, copying_a_pays(kernel, a, c.cols, policy.depth), false, splits_k};
}

/// The tiles for all whole panels, and then those for the tail. It spares a product that lies in
/// the cache the upkeep of a block.
template <class T>
LLAS_INLINE void multiply_directly(const PlainKernel<T>& kernel, const Product<T>& product,
                                   const Panels& b, bool splits_k) {
  const Index n = product.n();
  const Index whole = n & -kernel.nr;
  Tiles<T> tiles{strips_of(product.a), b.data,      b.step_stride, product.c.data,
                 product.c.row_stride, product.k(), kernel.nr,     product.alpha,
                 product.beta,         splits_k};
  if (whole > 0) {
    tiles.panels = whole >> __builtin_ctzll(kernel.nr);
    tiles.panel_stride = b.panel_stride;
    kernel.multiply_rows(tiles, 0, product.m());
    if (whole == n) return;
    tiles.panels = 1;
    tiles.c += whole;
  }
  tiles.b = b.tail;
  tiles.b_step_stride = b.tail_step_stride;
  tiles.cols = n - whole;
  kernel.multiply_rows(tiles, 0, product.m());
}

/// For a B of which `packed_bytes` are at most `level1_bytes`, which is safe on any thread's stack.
template <class T>
[[gnu::noinline]] void multiply_packing_on_stack(const PlainKernel<T>& kernel,
                                                 const Product<T>& product, bool splits_k) {
  alignas(cache_line_bytes) std::byte packed[level1_bytes];
  multiply_directly(kernel, product, kernel.pack(product.b, packed), splits_k);
}

/// The whole product as one block, on this thread.
template <class T>
void multiply_one_block(const PlainKernel<T>& kernel, const Product<T>& product,
                        const TileSchedule& schedule) {
  const bool in_place = !schedule.b.packs && kernel.masks_loads;
  const Index b_bytes = in_place ? 0 : kernel.packed_bytes(product.k(), product.n());
  const bool is_near = product.a.bytes() + product.c.bytes() <= 2 * level1_bytes;
  if (is_near && in_place)
    return multiply_directly(kernel, product, kernel.in_place(product.b), schedule.splits_k);
  if (is_near && b_bytes <= level1_bytes)
    return multiply_packing_on_stack(kernel, product, schedule.splits_k);
  const Scratch<std::byte> packed(b_bytes);
  kernel.multiply(
      {product.m(), product.n(), product.k(), strips_of(product.a),
       schedule.b.packs ? kernel.pack(product.b, packed.data())
                        : kernel.pack_tail(product.b, packed.data()),
       product.alpha, product.beta, product.c.data, product.c.row_stride, schedule.splits_k},
      {});
}

/// For a C with dense rows.
template <class T>
[[gnu::noinline]] void run_tiles(const PlainKernel<T>& kernel, const Product<T>& product,
                                 const TileSchedule& schedule, BlockDone done) {
  if (schedule.is_one_block && !done &&
      threads_for_product<T>(product.m(), product.n(), product.k()) == 1)
    return multiply_one_block(kernel, product, schedule);
  Driver<T>{kernel,
            MatrixStrips<T>(kernel, product.a, schedule.copies_a),
            MatrixPanels<T>(kernel, product.b, schedule.b),
            {product.c, product.alpha, product.beta, done},
            schedule.splits_k}
      .run();
}

/// Calls `multiply` for blocks of columns, which threads share out in multiples of `step`. If C's
/// rows are not dense, a block's sums go to scratch memory, and from there into C.
template <class T>
[[gnu::noinline]] void for_each_column_block(const Product<T>& product, Index step, Index most_cols,
                                             FunctionRef<void(const Product<T>&)> multiply) {
  const Index m = product.m();
  parallel_ranges(
      product.n(), step, threads_for_product<T>(m, product.n(), product.k()), [&](Range share) {
        const Index width = even_block(share.size(), most_cols, step);
        const bool is_direct = product.c.has_dense_rows();
        const Index ld = odd_line_stride<T>(width);
        const Scratch<T> sums(is_direct ? 0 : m * ld);
        for (const Range cols : blocks(share, width)) {
          const Product<T> part = product.block({0, m}, cols);
          multiply(is_direct ? part
                             : Product<T>{part.a, part.b,
                                          row_major(sums.data(), m, cols.size(), ld), part.alpha});
          if (!is_direct) portable::add_transposed(sums.data(), ld, part.beta, part.c);
        }
      });
}

/// Vectors run along the rows of C. A C with dense columns must have few rows.
template <class T>
void multiply_by_tiles(const PlainKernel<T>& kernel, const Product<T>& product, BlockDone done) {
  const TileSchedule schedule = schedule_tiles(kernel, product);
  if (product.c.has_dense_rows()) return run_tiles(kernel, product, schedule, done);
  // The sums stay in the first-level cache, unless B is large and should be read in long runs.
  const Index bytes =
      schedule.is_one_block || product.k() <= 16 ? level1_bytes / 2 : tuning().level2_bytes / 4;
  const Index most_cols = at_least(bytes / (product.m() * bytes_of<T>)&-kernel.nr, kernel.nr);
  for_each_column_block<T>(product, kernel.nr, most_cols,
                           [&](const Product<T>& part) { run_tiles(kernel, part, schedule, {}); });
}

/// For one row of A and a B with dense rows, which are streamed past C.
template <class T>
void multiply_by_rows(const PlainKernel<T>& kernel, const Product<T>& product) {
  const Index k = product.k();
  const Index whole = k - k % row_depth;
  const TileSchedule for_rest = product.has_conjugate() && whole < k
                                    ? schedule_tiles(kernel, product.terms({whole, k}))
                                    : TileSchedule{{k - whole, false, false}, false, true, false};
  const auto multiply = [&](const Product<T>& part) {
    if (whole > 0) kernel.multiply_row(part.terms({0, whole}));
    if (whole < k) run_tiles(kernel, part.terms({whole, k}), for_rest, {});
  };
  for_each_column_block<T>(product, 64, level1_bytes / 2 / bytes_of<T>, multiply);
}

/// The rows of C that fit in one vector, and of which one load of A holds a column; or else 0.
template <class T>
LLAS_INLINE Index folded_rows(const PlainKernel<T>& kernel, const Product<T>& product) {
  const Index lanes = kernel.lanes();
  const Index row_stride = product.a.row_stride;
  if (!Real<T> || 2 * product.n() > lanes || product.k() > most_folded_depth ||
      !kernel.masks_loads || product.c.row_stride != product.n() || !product.c.has_dense_rows() ||
      row_stride < 1 || row_stride >= lanes) {
    return 0;
  }
  const auto divide = [](Index a, Index b) {
    return static_cast<std::uint8_t>(a) / static_cast<std::uint8_t>(b);
  };
  return at_most(divide(lanes, product.n()), divide(lanes - 1, row_stride) + 1);
}

/// Each vector holds several rows of C.
template <class T>
void multiply_by_folds(const PlainKernel<T>& kernel, const Product<T>& product) {
  const Index rows = folded_rows(kernel, product);
  const auto multiply = [&](const Product<T>& part) {
    const int threads = threads_for_bytes(part.a.bytes() + part.c.bytes());
    if (threads == 1) return kernel.multiply_folded(part, rows);
    parallel_ranges(part.m(), 64, threads, [&](Range share) {
      kernel.multiply_folded(part.block(share, {0, part.n()}), rows);
    });
  };
  if (product.b.has_dense_rows()) return multiply(product);
  alignas(cache_line_bytes) std::byte packed[most_folded_depth * cache_line_bytes];
  kernel.pack_rhs(product.b, packed);
  multiply({product.a,
            row_major(reinterpret_cast<const T*>(packed), product.k(), product.n(), kernel.lanes()),
            product.c, product.alpha, product.beta});
}

/// Vectors run along k. For few rows of A, against a B with dense columns.
template <class T>
void multiply_by_dots(const PlainKernel<T>& kernel, const Product<T>& product) {
  const Index m = product.m();
  const Index k = product.k();
  const Index room = tuning().level2_bytes / 4 / bytes_of<T>;
  const Index depth = m * k <= room ? k : even_block(k, round_up(room / m, 64), 64);
  parallel_ranges(product.n(), 16, threads_for_product<T>(m, product.n(), k), [&](Range cols) {
    const Scratch<T> copied_a((m + 1) * kernel.padded_cols(depth));
    for (const Range terms : blocks({0, k}, depth))
      kernel.multiply_by_dots(product.block({0, m}, cols).terms(terms), copied_a.data());
  });
}

}  // namespace llas::detail
