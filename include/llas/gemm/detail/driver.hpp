/// @file
/// The loops that take a product through the caches and over threads. They are blind to the
/// instruction set, to the arithmetic and to the form in which the operands are stored.
#pragma once

#include "llas/core/detail/memory.hpp"
#include "llas/gemm/detail/blocking.hpp"
#include "llas/gemm/detail/sources.hpp"

namespace llas::detail {

/// Told of each block of C, by rows and columns, once it is complete and while it is in cache.
using BlockDone = FunctionRef<void(Range rows, Range cols)>;

/// Where a block lies in the whole product.
struct BlockPlace {
  Range rows;
  Range cols;
  Range depth;
};

/// C = alpha·A·B + beta·C, for a C with dense rows.
template <class Out>
struct Output {
  MatrixRef<Out> c;
  Out alpha{1};
  Out beta{0};
  BlockDone done{};
  /// Takes the kernel's place for the last block of k, so as to do more with the sums.
  FunctionRef<void(const BlockProduct<Out>&, BlockPlace)> multiply_last{};
};

/// One product, of which no extent is zero.
template <class Out>
struct Driver {
  const MicroKernel<Out>& kernel;
  const StripSource& a;
  const PanelSource& b;
  Output<Out> out;
  bool splits_k = false;  ///< See BlockProduct.

  /// Computes the whole product.
  void run() const {
    const Index m = out.c.rows;
    const Index n = out.c.cols;
    const int threads = threads_for_product(m, n, kernel.steps(b.k) * kernel.rhs_step_bytes);
    if constexpr (has_threads) {
      if (threads > 1) return run_in_parallel(threads);
    }
    run_part({{0, m}, {0, n}, {0, b.k}});
  }

  /// Calls `visit` for each cache-sized block of one thread's part, with its operands at hand.
  void for_each_block(BlockPlace part,
                      FunctionRef<void(const BlockProduct<Out>&, BlockPlace)> visit) const {
    const Index height =
        a.packs ? even_block(part.rows.size(), a.most_rows, kernel.mr) : part.rows.size();
    const Index width =
        even_block(part.cols.size(), block_width(kernel, height, b.depth), kernel.nr);
    const Index row_stride = packed_row_stride(b.depth);
    const Index b_bytes =
        round_up(kernel.packed_bytes(b.depth, b.packs ? width : kernel.nr), cache_line_bytes);
    const Scratch<std::byte> scratch(b_bytes + (a.packs ? height * row_stride : 0));

    for (const Range rows : blocks(part.rows, height)) {
      for (const Range depth : blocks(part.depth, b.depth)) {
        const Strips strips = a.fetch(rows, depth, scratch.data() + b_bytes, row_stride);
        for (const Range cols : blocks(part.cols, width)) {
          BlockProduct<Out> block{rows.size(),
                                  cols.size(),
                                  kernel.steps(depth.size()),
                                  strips,
                                  b.fetch(depth, cols, scratch.data()),
                                  out.alpha,
                                  depth.begin == 0 ? out.beta : Out{1},
                                  &out.c(rows.begin, cols.begin),
                                  out.c.row_stride,
                                  splits_k};
          if (cols.end < part.cols.end) {
            block.next = b.locate(depth, *blocks({cols.end, part.cols.end}, width));
          } else if (depth.end < part.depth.end) {
            block.next =
                b.locate(*blocks({depth.end, part.depth.end}, b.depth), *blocks(part.cols, width));
          }
          visit(block, {rows, cols, depth});
        }
      }
    }
  }

  /// Computes a part of C on this thread.
  [[gnu::noinline]] void run_part(BlockPlace part) const {
    for_each_block(part, [&](const BlockProduct<Out>& block, BlockPlace place) {
      if (out.multiply_last && place.depth.end == b.k) return out.multiply_last(block, place);
      const auto finish = [&](Range rows) { out.done(rows.shifted(place.rows.begin), place.cols); };
      kernel.multiply(block, out.done && place.depth.end == b.k ? RowsDone(finish) : RowsDone());
    });
  }

 private:
  /// All of A, packed.
  struct SharedStrips final : StripSource {
    Strips all;
    Index k_step;
    SharedStrips(Strips strips, Index step) : all(strips), k_step(step) { packs = false; }
    Strips fetch(Range rows, Range depth, std::byte* /*scratch*/, Index /*stride*/) const override {
      return all.from(rows.begin, depth.begin / k_step);
    }
  };

  /// One block's depth of B, packed from column `first` on.
  struct SharedPanels final : PanelSource {
    const MicroKernel<Out>& kernel;
    std::byte* data;
    Index first = 0;
    SharedPanels(const Driver& driver, std::byte* memory)
        : PanelSource(driver.b.k, driver.b.depth, false), kernel(driver.kernel), data(memory) {}
    [[nodiscard]] std::byte* at(Range rows, Range cols) const {
      return data + kernel.packed_bytes(rows.size(), cols.begin - first);
    }
    Panels fetch(Range rows, Range cols, std::byte* /*scratch*/) const override {
      return kernel.panels(rows.size(), cols.size(), at(rows, cols));
    }
  };

  [[nodiscard]] Index packed_row_stride(Index depth) const {
    return odd_line_stride<std::byte>(kernel.steps(depth) * kernel.lhs_step_bytes);
  }

  void run_in_parallel(int threads) const {
    const Index m = out.c.rows;
    const Index n = out.c.cols;
    const bool can_share_a = a.packs && m <= a.most_rows &&
                             m * packed_row_stride(b.k) <= 2 * megabyte &&
                             n >= threads * kernel.nr * 2;
    const auto grid = ThreadGrid::choose(m, n, kernel.mr, kernel.nr, threads,
                                         (can_share_a ? 8 : a.row_cost) + a.foreign_row_cost);
    // Packing B twice costs less than two barriers for each block.
    if (b.packs && grid.rows > 2) return run_sharing_b(threads);
    if (can_share_a && grid.cols > 1) return run_sharing_a(grid, threads);
    grid.run([&](Range rows, Range cols) { run_part({rows, cols, {0, b.k}}); });
  }

  /// For a small A that several threads need: they pack it together first.
  void run_sharing_a(const ThreadGrid& grid, int threads) const {
    const Index row_stride = packed_row_stride(b.k);
    const Scratch<std::byte> packed(out.c.rows * row_stride);
    const int packers =
        threads_for(static_cast<double>(out.c.rows * b.k), tuning().grain.costly_elements);
    parallel_ranges(out.c.rows, 1, packers < threads ? packers : threads, [&](Range rows) {
      for (const Range depth : blocks({0, b.k}, b.depth)) {
        const Index offset =
            rows.begin * row_stride + kernel.steps(depth.begin) * kernel.lhs_step_bytes;
        a.fetch(rows, depth, packed.data() + offset, row_stride);
      }
    });
    const SharedStrips shared({packed.data(), row_stride, kernel.lhs_step_bytes}, kernel.k_step);
    grid.run([&](Range rows, Range cols) {
      Driver{kernel, shared, b, out, splits_k}.run_part({rows, cols, {0, b.k}});
    });
  }

  /// For many threads that need the same columns of B: they pack a wide block of it together, and
  /// then all multiply by it.
  void run_sharing_b(int threads) const {
    const Index panels = ceil_div(8 * megabyte, kernel.packed_bytes(b.depth, kernel.nr));
    const Index width = even_block(out.c.cols, panels * kernel.nr, kernel.nr);
    const Scratch<std::byte> packed(kernel.packed_bytes(b.depth, width));
    SharedPanels shared(*this, packed.data());
    for (const Range cols : blocks({0, out.c.cols}, width)) {
      shared.first = cols.begin;
      const auto grid =
          ThreadGrid::choose(out.c.rows, cols.size(), kernel.mr, kernel.nr, threads, a.row_cost);
      for (const Range depth : blocks({0, b.k}, b.depth)) {
        parallel_ranges(cols.size(), kernel.nr, threads, [&](Range share) {
          for (const Range part : blocks(share.shifted(cols.begin), 4 * kernel.nr))
            b.fetch(depth, part, shared.at(depth, part));
        });
        grid.run([&](Range rows, Range part) {
          Driver{kernel, a, shared, out, splits_k}.run_part(
              {rows, part.shifted(cols.begin), depth});
        });
      }
    }
  }
};

/// C = beta·C, which is all that a product with k = 0 or alpha = 0 does. C has dense rows.
template <class T>
[[gnu::noinline]] void scale_matrix(const MatrixRef<T>& c, T beta) {
  if (beta == T{1}) return;
  for (Index i = 0; i < c.rows && c.cols > 0; ++i) {
    T* row = &c(i, 0);
    for (Index j = 0; j < c.cols; ++j) row[j] = beta == T{0} ? T{0} : times(beta, row[j]);
  }
}

/// Finishes a product that has no terms.
template <class Out>
void multiply_nothing(const Output<Out>& out) {
  scale_matrix(out.c, out.beta);
  if (out.done && out.c.rows > 0 && out.c.cols > 0) out.done({0, out.c.rows}, {0, out.c.cols});
}

}  // namespace llas::detail
