/// @file
/// Convolution in which each channel has a filter of its own.
#pragma once

#include "llas/kernels/gemm/epilogue.hpp"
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
