/// @file
/// The backward passes of pooling and of depthwise convolution, on dense NHWC arrays.
#pragma once

#include <array>

#include "llas/nn/detail/training/partial_sums.hpp"
#include "llas/nn/pool.hpp"

namespace llas::detail {

/// Zeroes one image of `dx`, and calls `visit(run, row, col)` for runs whose outputs are those of
/// `upstream`. Windows overlap, so an image is for one thread.
template <Real T>
void spread_image(WindowGeometry geometry, Index image, const T* x, const T* weights,
                  const T* upstream, T* dx, FunctionRef<void(TapRun<T>, Index, Index)> visit) {
  const ThreadLimit alone(1);
  geometry.images = 1;
  const Index size = geometry.offset(1, 0, 0);
  fill_run(dx + image * size, size, T{0});
  for_each_tap_run<T>(
      geometry, x + image * size, weights, weights != nullptr ? geometry.channels : 0,
      const_cast<T*>(upstream) + image * geometry.output_pixels() * geometry.channels, visit);
}

inline Shape input_shape(const WindowGeometry& geometry) {
  return {geometry.images, geometry.down.size, geometry.across.size, geometry.channels};
}

/// The maxima, and for each the number of the tap that it came from.
template <Real T>
std::array<Tensor<T>, 2> max_pool_forward(const WindowGeometry& geometry, const T* x) {
  Tensor<T> maxima = empty<T>(geometry.output_shape(geometry.channels));
  Tensor<T> winners = empty<T>(maxima.shape());
  const auto find = LLAS_DISPATCH(find_maxima<T>);
  for_each_tap_run<T>(geometry, x, nullptr, 0, maxima.data(), [&](TapRun<T> run, Index, Index) {
    find(run, winners.data() + (run.out - maxima.data()));
  });
  return {std::move(maxima), std::move(winners)};
}

template <Real T>
Tensor<T> max_pool_backward(const WindowGeometry& geometry, const T* winners, const T* upstream) {
  Tensor<T> dx = empty<T>(input_shape(geometry));
  const auto spread = LLAS_DISPATCH(spread_maxima<T>);
  parallel_for(geometry.images, threads_for_bytes(dx.size() * bytes_of<T>), [&](Index image) {
    spread_image<T>(geometry, image, dx.data(), nullptr, upstream, dx.data(),
                    [&](TapRun<T> run, Index, Index) {
                      spread(run, winners + (run.out - upstream), dx.data());
                    });
  });
  return dx;
}

template <Real T>
Tensor<T> avg_pool_backward(const WindowGeometry& geometry, bool counts_padding,
                            const T* upstream) {
  Tensor<T> dx = empty<T>(input_shape(geometry));
  parallel_for(geometry.images, threads_for_bytes(dx.size() * bytes_of<T>), [&](Index image) {
    spread_image<T>(geometry, image, dx.data(), nullptr, upstream, dx.data(),
                    [&](TapRun<T> run, Index row, Index col) {
                      run.divisor = static_cast<T>(counts_padding ? padded_taps(geometry, row, col)
                                                                  : run.tap_count);
                      LLAS_DISPATCH(spread_sums<T>)(run, {dx.data(), dx.data()});
                    });
  });
  return dx;
}

/// The gradients of x and of the filters.
template <Real T>
std::array<Tensor<T>, 2> depthwise_backward(const WindowGeometry& geometry, const T* x,
                                            const Tensor<T>& filters, const T* upstream) {
  Tensor<T> dx = empty<T>(input_shape(geometry));
  const auto add_image = [&](Index image, T* sums, bool is_first) {
    if (is_first) fill_run(sums, filters.size(), T{0});
    spread_image<T>(geometry, image, x, filters.data(), upstream, dx.data(),
                    [&](TapRun<T> run, Index, Index) {
                      LLAS_DISPATCH(spread_sums<T>)(run, {x, dx.data(), filters.data(), sums});
                    });
  };
  const Tensor<T> sums = sum_over_tasks<T>(geometry.images, filters.size(),
                                           threads_for_bytes(dx.size() * bytes_of<T>), add_image);
  return {std::move(dx), sums.reshape(filters.shape())};
}

}  // namespace llas::detail
