/// @file
/// The loops that take an integer product through the caches and over threads.
#pragma once

#include "llas/gemm/detail/driver.hpp"
#include "llas/kernels/quant/integer.hpp"

namespace llas::detail {

/// Deep enough for most layers to be one block, so that C is written once and the weights that come
/// next are one run of memory.
inline constexpr Index integer_block_depth = 4096;

/// Prepares a block of A, or multiplies prepared rows of A by the columns `place.cols` of B.
using PrepareRows = FunctionRef<void(Range rows, Range depth, std::byte* to)>;
using MultiplyColumns =
    FunctionRef<void(const std::byte* rows, BlockPlace place, std::byte* panels)>;

/// All threads prepare a block of A together. Each then takes its part of C a cache-sized block of
/// B at a time, with room for its panels.
template <class In>
void for_each_integer_block(const IntegerKernels<In>& kernels, Index m, Index n, Index k,
                            PrepareRows prepare, MultiplyColumns multiply) {
  constexpr Index most_rows = 432;
  const Index height = even_block(m, most_rows, kernels.tile_rows);
  const Index deepest = even_block(k, integer_block_depth, block_values);
  const Index most_blocks = ceil_div(deepest, block_values);
  const Index panel_bytes = most_blocks * kernels.panel_block_bytes;
  const Index panels = ceil_div(level2_bytes() / 10, panel_bytes);
  const Scratch<std::byte> prepared(height * most_blocks * kernels.row_block_bytes);

  for (const Range rows : blocks({0, m}, height)) {
    for (const Range depth : blocks({0, k}, deepest)) {
      const Index row_bytes = ceil_div(depth.size(), block_values) * kernels.row_block_bytes;
      const auto values = static_cast<double>(rows.size() * depth.size());
      parallel_ranges(rows.size(), 1, threads_for(values, 1 << 14), [&](Range part) {
        prepare(part.shifted(rows.begin), depth, prepared.data() + part.begin * row_bytes);
      });
      const int threads = threads_for_product<std::int16_t>(rows.size(), n, depth.size());
      ThreadGrid::choose(rows.size(), n, kernels.tile_rows, kernels.panel_cols, threads)
          .run([&](Range part_rows, Range part_cols) {
            const Scratch<std::byte> room(panels * panel_bytes);
            const Index width =
                even_block(part_cols.size(), panels * kernels.panel_cols, kernels.panel_cols);
            for (const Range cols : blocks(part_cols, width)) {
              multiply(prepared.data() + part_rows.begin * row_bytes,
                       {part_rows.shifted(rows.begin), cols, depth}, room.data());
            }
          });
    }
  }
}

/// The product of a float A, quantised on the way, and the transpose of quantised rows. Its alpha
/// must be 1, its beta 0 or 1, and its A must have dense rows.
template <std::same_as<float> T>
void multiply_quantized(const Product<T>& product, const StoredRows& weights, BlockDone done,
                        const IntegerKernels<T>& kernels = integer_kernels<T>()) {
  const auto prepare = [&](Range rows, Range depth, std::byte* to) {
    kernels.prepare_rows(rows.size(), depth.size(), &product.a(rows.begin, depth.begin),
                         product.a.row_stride, to);
  };
  const auto multiply = [&](const std::byte* rows, BlockPlace place, std::byte* panels) {
    const Product<T> block = block_of(product, place.rows, place.cols, place.depth);
    const auto finish = [&](Range strip) { done(strip.shifted(place.rows.begin), place.cols); };
    const Range next = *blocks({place.cols.end, product.n}, block.n);
    kernels.prepare_panels(weights.slice(place.cols, place.depth), panels);
    kernels.multiply({block.m, block.n, ceil_div(block.k, block_values), rows, panels,
                      weights.format.has_minimum, block.beta != 0, block.c, block.ldc,
                      next.size() > 0 ? weights.slice(next, place.depth).memory() : Upcoming{}},
                     done && place.depth.end == product.k ? RowsDone(finish) : RowsDone());
  };
  for_each_integer_block(kernels, product.m, product.n, product.k, prepare, multiply);
}

}  // namespace llas::detail
