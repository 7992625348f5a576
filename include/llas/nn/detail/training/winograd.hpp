/// @file
/// The backward pass of 3 × 3 convolution by Winograd's transform.
#pragma once

#include "llas/nn/detail/training/partial_sums.hpp"
#include "llas/nn/detail/winograd.hpp"

namespace llas::detail {

/// The input's gradient is the convolution of the output's with the filters turned around.
template <Real T>
void winograd_input_gradient(WindowGeometry geometry, const Tensor<T>& filters, const T* upstream,
                             T* dx) {
  for (Slide* slide : {&geometry.down, &geometry.across}) {
    std::swap(slide->size, slide->outputs);
    slide->before = 2 - slide->before;
    slide->after = 2 - slide->after;
  }
  geometry.channels = filters.shape(3);
  WinogradFilters<T>(filters.flip({0, 1}).transpose(2, 3).contiguous())
      .apply(geometry, upstream, dx, {});
}

/// At each of the 36 points, the filters' gradient is a product that sums over the tiles.
template <Real T>
Tensor<T> winograd_filter_gradient(const WindowGeometry& geometry, Index outputs, const T* x,
                                   const T* upstream) {
  const Index inputs = geometry.channels;
  const Index size = inputs * outputs;
  const Index stride = round_up(size, line_elements<T>) + line_elements<T>;
  const Index tiles = tile_count(geometry);
  // Each block of tiles reads and writes all the sums, so it should be about as large as they are.
  const Index block = even_block(tiles, at_least(at_most(inputs, outputs), 32), 1);
  const Tensor<T> zeros(inputs);
  const auto add_block = [&](Index task, T* sums, bool is_first) {
    const Index count = at_most(tiles - task * block, block);
    const PointMatrices<T> transformed{count, inputs};
    const PointMatrices<T> spread{count, outputs};
    const int threads = threads_for_product<T>(winograd_points * count, outputs, inputs);
    parallel_for(count, threads, [&](Index i) {
      const WinogradTile tile(geometry, task * block + i);
      const T* pixels[winograd_points];
      tile.find_inputs(x, zeros.data(), pixels);
      LLAS_DISPATCH(winograd_forward<T>)(inputs, pixels, x + tile.later_input(), transformed.row(i),
                                         transformed.stride);
      LLAS_DISPATCH(winograd_spread<T>)(
          outputs, upstream + tile.first_output() * outputs, geometry.across.outputs * outputs,
          tile.outputs().height, tile.outputs().width, upstream + tile.later_output() * outputs,
          spread.row(i), spread.stride);
    });
    parallel_for(winograd_points, threads, [&](Index point) {
      T* const to = sums + point * stride;
      fill_run(to + size, stride - size, T{0});
      multiply<T>({transformed.at(point).transposed(), spread.at(point),
                   row_major(to, inputs, outputs, outputs), 1, is_first ? T{0} : T{1}});
    });
  };
  const Tensor<T> sums = sum_over_tasks<T>(
      ceil_div(tiles, block), winograd_points * stride,
      threads_for_product<T>(winograd_points * tiles, outputs, inputs), add_block);
  Tensor<T> gradient = empty<T>({3, 3, inputs, outputs});
  parallel_ranges(size, line_elements<T>, threads_for_bytes(sums.size() * bytes_of<T>),
                  [&](Range part) {
                    LLAS_DISPATCH(winograd_collect<T>)(part.size(), sums.data() + part.begin,
                                                       stride, gradient.data() + part.begin, size);
                  });
  return gradient;
}

}  // namespace llas::detail
