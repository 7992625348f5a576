/// @file
/// How a product is cut into blocks for the cache and into parts for threads.
#pragma once

#include <unistd.h>

#include "llas/cpu/isa.hpp"
#include "llas/cpu/threads.hpp"

namespace llas::detail {

/// One core's second-level cache.
inline Index level2_bytes() {
  constexpr Index least = Index{256} << 10;
  constexpr Index most = Index{2} << 20;
  constexpr Index usual = Index{1} << 20;
#ifdef _SC_LEVEL2_CACHE_SIZE
  static const Index reported = sysconf(_SC_LEVEL2_CACHE_SIZE);
#else
  constexpr Index reported = 0;
#endif
  return reported < least ? usual : at_most(reported, most);
}

/// The size, a multiple of `step`, that cuts `size` into the fewest near-equal blocks of up to
/// `most`.
constexpr Index even_block(Index size, Index most, Index step) {
  return size <= most ? size : round_up(ceil_div(size, ceil_div(size, most)), step);
}

/// C is read and written once a block, so deeper is better until the block gets too narrow to repay
/// reading A.
template <class T>
Index most_block_depth() {
  return round_up((cpu_is_amd() ? 3072 : 2048) / bytes_of<T>, 16);
}

/// The rows of B in a block. It depends on k alone, as it fixes the order of sums.
template <class T>
Index block_depth(Index k) {
  return even_block(k, most_block_depth<T>(), 16);
}

/// The columns of B in a block of `depth` rows, which leaves room in the second-level cache for the
/// next block, and for A and C. Each block costs a pass over the `m` rows of A: it is small if
/// those fit beside it, and large if they come from a slow third-level cache.
template <class T>
Index block_width(Index m, Index depth, Index tile_cols) {
  const Index room = level2_bytes() * 2 / 5;
  const bool a_fits = m * depth * bytes_of<T> <= room;
  const Index bytes = cpu_is_amd() ? level2_bytes() / 4 : a_fits ? level2_bytes() / 8 : room;
  const Index panels = bytes / (depth * tile_cols * bytes_of<T>);
  return (panels < 1 ? 1 : panels) * tile_cols;
}

/// The bytes of multiply-adds that repay waking a thread: about 2 µs of work.
inline constexpr double product_bytes_per_thread = 1 << 19;

/// The threads worth starting for a product. One with few rows or columns is bound by reading its
/// large operand, which costs about as much as four multiply-adds an element.
template <class T>
int threads_for_product(Index m, Index n, Index k) {
  const double work = static_cast<double>(m + 4) * static_cast<double>(n + 4);
  return threads_for(work * static_cast<double>(k * bytes_of<T>), product_bytes_per_thread);
}

/// A cut of C into rows × cols parts, one for each thread. k is never cut.
struct ThreadGrid {
  Index m;
  Index n;
  Index row_step;
  Index col_step;
  Index rows = 1;
  Index cols = 1;

  /// The grid of at most `threads` parts, cut at multiples of the steps, that finishes soonest.
  static ThreadGrid choose(Index m, Index n, Index row_step, Index col_step, int threads,
                           bool transposes_a = false) {
    // A part also pays to fetch each of its columns of B and rows of A, here in multiply-adds.
    constexpr Index column_cost = 24;
    const Index row_cost = transposes_a ? 64 : 8;
    ThreadGrid best{m, n, row_step, col_step};
    if (!has_threads || threads == 1) return best;
    const Index row_steps = ceil_div(m, row_step);
    const Index col_steps = ceil_div(n, col_step);
    Index best_cost = (m + column_cost) * (n + row_cost);
    for (Index rows = 1; rows <= at_most(threads, row_steps); ++rows) {
      const Index cols = at_most(threads / rows, col_steps);
      const Index height = at_most(ceil_div(row_steps, rows) * row_step, m);
      const Index width = at_most(ceil_div(col_steps, cols) * col_step, n);
      const Index cost = (height + column_cost) * (width + row_cost);
      if (cost < best_cost) {
        best_cost = cost;
        best.rows = rows;
        best.cols = cols;
      }
    }
    return best;
  }

  /// Calls `body(rows, cols)` for each part, in parallel.
  void run(FunctionRef<void(Range, Range)> body) const {
    if (rows * cols == 1) return body({0, m}, {0, n});
    parallel_for(rows * cols, static_cast<int>(rows * cols), [&](Index part) {
      body(split_range(m, row_step, rows, part % rows),
           split_range(n, col_step, cols, part / rows));
    });
  }
};

}  // namespace llas::detail
