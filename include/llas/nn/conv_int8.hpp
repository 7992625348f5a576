/// @file
/// Convolution of 8-bit integers with zero points.
#pragma once

#include "llas/nn/conv.hpp"
#include "llas/ops/reduce.hpp"
#include "llas/quant/gemm_int8.hpp"

namespace llas::nn {

/// Exact sums of (x - its zero point)·(filter - its zero point), plus a bias. The padding stands
/// for zero.
template <Byte W>
class Conv2dInt8 {
 public:
  /// Tensor<std::int32_t>
  using Sums = Tensor<decltype(W{} * std::int32_t{})>;

  /// From filters and a bias as Conv2d takes them. The filters have one zero point for all outputs,
  /// one for each, or none for 0.
  explicit Conv2dInt8(const Tensor<W>& filters, const Sums& bias = {},
                      const ConvOptions& options = {}, const Tensor<W>& zero_points = {})
      : rank_(filters.rank()), options_(detail::options_for_rank(options, rank_)) {
    constexpr std::int32_t offset = std::is_signed_v<W> ? 0 : 128;  // gemm's B is signed
    const auto values =
        detail::as_hwio("conv2d", filters, options.layout).template astype<std::int32_t>() - offset;
    const Index outputs = values.shape(3);
    detail::check_groups("conv2d", options.groups, outputs);
    filters_ = values.permute({3, 0, 1, 2}).template astype<std::int8_t>();
    const Sums points = zero_points.template astype<std::int32_t>();
    zero_points_ =
        detail::parameters<std::int32_t>(
            "conv2d", "the zero points",
            points.size() == 1 ? points.flatten().expand({outputs}) : points, outputs, 0) -
        offset;
    sums_ = sum(values - zero_points_, {0, 1, 2}).template astype<std::int32_t>();
    bias_ = detail::parameters<std::int32_t>("conv2d", "the bias", bias, outputs, 0);
  }

  /// The int32 sums; see requantize().
  template <Byte In>
  Sums operator()(const Tensor<In>& x, std::type_identity_t<In> zero_point) const {
    const Index channels = filters_.shape(3);
    const Tensor<In> input =
        detail::convolution_input("conv2d", x, options_.layout, rank_, channels * options_.groups);
    const detail::WindowGeometry geometry("conv2d", input.shape(),
                                          {filters_.shape(1), filters_.shape(2)}, options_);
    const Index outputs = filters_.shape(0);
    const Index n = outputs / options_.groups;
    const Index k = filters_.size() / outputs;
    Sums out = empty<std::int32_t>(geometry.output_shape(outputs));
    constexpr Index most_rows = 432;
    const detail::Scratch<In> windows(most_rows * k);
    for (const detail::Range pixels : detail::blocks({0, geometry.output_pixels()}, most_rows)) {
      for (Index first = 0; first < outputs; first += n) {
        detail::gather_windows<In>(geometry, input.data() + first / n * channels, channels,
                                   zero_point, pixels, {0, k}, windows.data(), k);
        std::int32_t* c = out.data() + pixels.begin * outputs + first;
        gemm_int8(false, true, pixels.size(), n, k, windows.data(), k, &filters_(first, 0, 0, 0), k,
                  c, outputs);
        for (Index i = 0; i < pixels.size(); ++i) {
          Index window_sum = 0;
          for (const In value : std::span(windows.data() + i * k, k)) window_sum += value;
          for (Index j = 0; j < n; ++j) {
            c[i * outputs + j] = static_cast<std::int32_t>(
                c[i * outputs + j] - window_sum * zero_points_(first + j) -
                Index{zero_point} * sums_(first + j) + bias_(first + j));
          }
        }
      }
    }
    return detail::from_nhwc(out, options_.layout, x.rank());
  }

 private:
  int rank_;
  ConvOptions options_;
  Tensor<std::int8_t> filters_;  ///< (outputs, height, width, inputs)
  Sums zero_points_;
  Sums sums_;  ///< Of each filter, less its zero point.
  Sums bias_;
};

/// round(sums·scale) + zero_point, saturated; halves go to even. `scale` is a number, or a tensor
/// that broadcasts.
template <Byte Out>
Tensor<Out> requantize(const Tensor<std::int32_t>& sums, const Operand auto& scale,
                       std::type_identity_t<Out> zero_point) {
  const auto convert = [zero_point](double sum, double factor) {
    return detail::convert_element<Out>(__builtin_rint(sum * factor) + zero_point);
  };
  return detail::map_as<double>("requantize", convert, sums, scale);
}

}  // namespace llas::nn
