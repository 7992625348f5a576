/// @file
/// How a product is cut into blocks for the cache and into parts for threads.
#pragma once

#include "llas/cpu/threads.hpp"
#include "llas/kernels/gemm/kernel.hpp"

namespace llas::detail {

/// Blocks of k start at multiples of this, as every kernel's steps and every block of quantised
/// weights do.
inline constexpr Index depth_step = 32;

/// A stride for rows of `count` elements. It is an odd number of cache lines, so that the rows
/// spread over the cache's sets.
template <class T>
LLAS_INLINE constexpr Index odd_line_stride(Index count) {
  return (ceil_div(count, line_elements<T>) | 1) * line_elements<T>;
}

/// The most rows of B in a block (KC).
template <class Out>
Index most_block_depth(const MicroKernel<Out>& kernel) {
  return round_up(tuning().kc_bytes * kernel.k_step / kernel.rhs_step_bytes, depth_step);
}

/// The rows of B in a block. It depends on k alone, as it fixes the order of sums.
template <class Out>
Index block_depth(const MicroKernel<Out>& kernel, Index k) {
  return even_block(k, most_block_depth(kernel), depth_step);
}

/// The most columns of B (NC) in a block of `depth` rows. The rest of the second-level cache is for
/// the next block, for C, and for the `m` rows of A, over which each block takes a pass.
template <class Out>
Index block_width(const MicroKernel<Out>& kernel, Index m, Index depth) {
  const Tuning& table = tuning();
  const auto cache = static_cast<double>(table.level2_bytes);
  const auto a_bytes = static_cast<double>(m * kernel.steps(depth) * kernel.lhs_step_bytes);
  const double share =
      a_bytes <= cache * table.nc_share_alone ? table.nc_share_with_a : table.nc_share_alone;
  const Index panels = static_cast<Index>(cache * share) / kernel.packed_bytes(depth, kernel.nr);
  return at_least(panels, 1) * kernel.nr;
}

/// The threads worth starting for a product in which k takes `k_bytes`. One with few rows or
/// columns is bound by reading its large operand, which costs about four multiply-adds an element.
inline int threads_for_product(Index m, Index n, Index k_bytes) {
  const double work = static_cast<double>(m + 4) * static_cast<double>(n + 4);
  return threads_for(work * static_cast<double>(k_bytes), tuning().grain.product_bytes);
}

/// The same for k elements of type T. Writing C costs about as much as four more steps.
template <class T>
int threads_for_product(Index m, Index n, Index k) {
  return threads_for_product(m, n, (k + 4) * bytes_of<T> * parts_of<T>);
}

/// A cut of C into rows × cols parts, one for each thread. k is never cut.
struct ThreadGrid {
  Index m;
  Index n;
  Index row_step;
  Index col_step;
  Index rows = 1;
  Index cols = 1;

  /// The grid of at most `threads` parts, cut at multiples of the steps, that finishes soonest. A
  /// part also pays to fetch each of its rows of A, `row_cost` multiply-adds an element, and each
  /// of its columns of B.
  static ThreadGrid choose(Index m, Index n, Index row_step, Index col_step, int threads,
                           Index row_cost = 8) {
    constexpr Index column_cost = 24;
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
    if (!has_threads || rows * cols == 1) return body({0, m}, {0, n});
    parallel_for(rows * cols, static_cast<int>(rows * cols), [&](Index part) {
      body(split_range(m, row_step, rows, part % rows),
           split_range(n, col_step, cols, part / rows));
    });
  }
};

}  // namespace llas::detail
