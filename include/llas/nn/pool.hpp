/// @file
/// Pooling: the largest value or the mean of each window of a channel.
#pragma once

#include "llas/nn/window.hpp"
#include "llas/ops/reduce/reduce.hpp"

namespace llas {
namespace nn {

/// The options of pooling. A 1-D one uses only the widths, `left` and `right`.
struct PoolOptions {
  Extent2d kernel{2, 2};           ///< The window.
  Extent2d stride = kernel;        ///< From one output to the next.
  Extent2d dilation{1, 1};         ///< From one tap to the next.
  Padding2d padding{};             ///< It never wins a maximum.
  bool ceil_mode = false;          ///< Whether a last window may stick out of the padded image.
  bool count_include_pad = false;  ///< Whether a mean counts the padding as zeros.
  ImageLayout layout = ImageLayout::nchw;  ///< Of the input and the output.
};

}  // namespace nn

namespace detail {

/// The taps of an output's window that lie in the image or in its padding.
inline Index padded_taps(const WindowGeometry& geometry, Index row, Index col) {
  const auto along = [](const Slide& slide, Index output) {
    return slide.taps_within(output, -slide.before, slide.size + slide.after).size();
  };
  return along(geometry.down, row) * along(geometry.across, col);
}

template <class T>
Tensor<T> pool(const char* layer, const Tensor<T>& x, const nn::PoolOptions& given,
               void (*kernel)(const TapRun<T>&)) {
  const nn::PoolOptions options = options_for_rank(given, x.rank());
  const Tensor<T> input = as_nhwc(layer, x, options.layout).contiguous();
  const WindowGeometry geometry(layer, input.shape(), options.kernel, options, options.ceil_mode);
  Tensor<T> out = empty<T>(geometry.output_shape(geometry.channels));
  for_each_tap_run<T>(
      geometry, input.data(), nullptr, 0, out.data(), [&](TapRun<T> run, Index row, Index col) {
        run.divisor = static_cast<T>(options.count_include_pad ? padded_taps(geometry, row, col)
                                                               : run.tap_count);
        kernel(run);
      });
  return from_nhwc(out, options.layout, x.rank());
}

}  // namespace detail

namespace nn {

/// The largest value in each window; NaN if there is one.
template <Real T>
Tensor<T> max_pool2d(const Tensor<T>& x, const PoolOptions& options = {}) {
  return detail::pool<T>("max_pool2d", x, options,
                         LLAS_DISPATCH(reduce_taps<detail::TapOp::maximum, T>));
}

/// The mean of each window.
template <Real T>
Tensor<T> avg_pool2d(const Tensor<T>& x, const PoolOptions& options = {}) {
  return detail::pool<T>("avg_pool2d", x, options,
                         LLAS_DISPATCH(reduce_taps<detail::TapOp::mean, T>));
}

/// The largest value of each image's channels, with the other axes kept as 1.
template <Real T>
Tensor<T> global_max_pool(const Tensor<T>& x, ImageLayout layout = ImageLayout::nchw) {
  return max(x, detail::spatial_axes("global_max_pool", x.shape(), layout), true);
}

/// The mean of each image's channels, with the other axes kept as 1.
template <Real T>
Tensor<T> global_avg_pool(const Tensor<T>& x, ImageLayout layout = ImageLayout::nchw) {
  return mean(x, detail::spatial_axes("global_avg_pool", x.shape(), layout), true);
}

}  // namespace nn
}  // namespace llas
