/// @file
/// Convolution in which each channel has a filter of its own.
#pragma once

#include "llas/kernels/nn/conv.hpp"
#include "llas/nn/window.hpp"

namespace llas::detail {

template <Real T>
class DepthwiseFilters {
 public:
  /// Copies dense (height, width, 1, channels) filters, and a bias for each channel.
  DepthwiseFilters(const Tensor<T>& filters, const Tensor<T>& bias)
      : weights_(repeated(filters)), bias_(repeated(bias)) {}

  /// The epilogue's bias is not read.
  void apply(const WindowGeometry& geometry, const T* x, T* out,
             const Epilogue<T>& epilogue) const {
    if (const SlidingKernel sliding = sliding_kernel(geometry))
      return slide(sliding, geometry, x, out, epilogue);
    const auto kernel = LLAS_DISPATCH(reduce_taps<TapOp::weighted_sum, T>);
    const Index weights_stride = weights_.shape(1);
    const auto filter = [&](TapRun<T> run, Index /*row*/, Index /*col*/) {
      if (weights_stride != geometry.channels && geometry.across.stride == 1) {
        const Index wide_pixels = run.pixels / pixels_as_one;
        kernel({run.taps, run.tap_count, wide_pixels, weights_stride, weights_stride, run.out, 1});
        run.first = wide_pixels * pixels_as_one;
      }
      kernel(run);
    };
    const auto finish = [&](Range pixels) {
      const Index wide_pixels = pixels.size() * geometry.channels / weights_stride;
      const Index first = pixels.begin * geometry.channels;
      const Epilogue<T> wide{bias_.data(), epilogue.residual ? epilogue.residual + first : nullptr,
                             weights_stride, epilogue.activation};
      apply_epilogue(wide, {0, wide_pixels}, {0, weights_stride}, out + first, weights_stride);
      apply_epilogue(wide, {wide_pixels, wide_pixels + 1},
                     {0, pixels.size() * geometry.channels % weights_stride}, out + first,
                     weights_stride);
    };
    for_each_tap_run<T>(geometry, x, weights_.data(), weights_stride, out, filter, finish);
  }

 private:
  using SlidingKernel = void (*)(const FilterBand<T>&);

  /// Null unless the filters have a usual width and stride, and the image suits a FilterBand.
  static SlidingKernel sliding_kernel(const WindowGeometry& geometry) {
    const Slide& across = geometry.across;
    if (geometry.channels < pixels_as_one || across.outputs < sliding_pixels ||
        across.dilation != 1 || geometry.down.dilation != 1 || geometry.down.kernel > 7 ||
        at_least(across.before, across.after) > across.kernel / 2)
      return nullptr;
    if (across.kernel == 3 && across.stride == 1) return LLAS_DISPATCH(slide_filters<3, 1, T>);
    if (across.kernel == 3 && across.stride == 2) return LLAS_DISPATCH(slide_filters<3, 2, T>);
    if (across.kernel == 5 && across.stride == 1) return LLAS_DISPATCH(slide_filters<5, 1, T>);
    if (across.kernel == 7 && across.stride == 1) return LLAS_DISPATCH(slide_filters<7, 1, T>);
    return nullptr;
  }

  void slide(SlidingKernel kernel, const WindowGeometry& geometry, const T* x, T* out,
             Epilogue<T> rest) const {
    const Slide& down = geometry.down;
    const Slide& across = geometry.across;
    const Index channels = geometry.channels;
    const auto bounds = rest.residual ? std::nullopt : Bounds<T>::of(rest.activation);
    rest.bias = nullptr;
    const int threads = threads_for(static_cast<double>(geometry.output_pixels() * channels),
                                    tuning().grain.costly_elements);
    parallel_ranges(geometry.images * down.outputs, 1, threads, [&](Range lines) {
      constexpr Index most_rows = 14;  // so that any further pass finds them in the cache
      for (Index line = lines.begin, rows = 0; line < lines.end; line += rows) {
        const Index row = line % down.outputs;
        rows = at_most(at_most(lines.end - line, down.outputs - row), most_rows);
        const Range pixels{line * across.outputs, (line + rows) * across.outputs};
        kernel({.x = x + geometry.offset(line / down.outputs, 0, 0),
                .weights = weights_.data(),
                .bias = bias_.data(),
                .bounds = bounds.value_or(Bounds<T>()),
                .out = out + pixels.begin * channels,
                .rows = rows,
                .top = down.input(row, 0),
                .row_step = down.stride,
                .kernel_rows = down.kernel,
                .input_rows = down.size,
                .input_cols = across.size,
                .output_cols = across.outputs,
                .left_padding = across.before,
                .channels = channels});
        if (!bounds) apply_epilogue(rest, pixels, {0, channels}, out, channels);
      }
    });
  }

  /// With few channels, this many neighbours count as one pixel, so that they fill the vectors.
  static constexpr Index pixels_as_one = 16;

  /// A row for each tap, with its channels once for each of those neighbours.
  static Tensor<T> repeated(const Tensor<T>& x) {
    const Index channels = x.shape(-1);
    const Index taps = x.size() / channels;
    const Index repeats = channels < pixels_as_one ? pixels_as_one : 1;
    return x.reshape({taps, 1, channels}).expand({taps, repeats, channels}).clone().flatten(1);
  }

  Tensor<T> weights_;
  Tensor<T> bias_;
};

}  // namespace llas::detail
