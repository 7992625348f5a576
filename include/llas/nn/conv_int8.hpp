/// @file
/// Convolution of 8-bit integers with zero points.
#pragma once

#include "llas/nn/conv.hpp"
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
    shape_ = values.shape();
    const Index outputs = shape_[3];
    detail::check_groups("conv2d", options.groups, outputs);
    const Sums given = zero_points.template astype<std::int32_t>();
    const Sums points =
        detail::parameters<std::int32_t>(
            "conv2d", "the zero points",
            given.size() == 1 ? given.flatten().expand({outputs}) : given, outputs, 0) -
        offset;
    const auto signed_values = values.template astype<Signed>().contiguous();
    const auto signed_points = points.template astype<Signed>();
    const Index n = outputs / options.groups;
    for (Index first = 0; first < outputs; first += n) {
      groups_.emplace_back(false, values.size() / outputs, n, signed_values.data() + first, outputs,
                           signed_points.data() + first);
    }
    bias_ = detail::parameters<std::int32_t>("conv2d", "the bias", bias, outputs, 0);
  }

  /// The int32 sums; see requantize().
  template <Byte In>
  Sums operator()(const Tensor<In>& x, std::type_identity_t<In> zero_point) const {
    const Index channels = shape_[2];
    const Index outputs = shape_[3];
    const Tensor<In> input =
        detail::convolution_input("conv2d", x, options_.layout, rank_, channels * options_.groups);
    const detail::WindowGeometry geometry("conv2d", input.shape(), {shape_[0], shape_[1]},
                                          options_);
    Sums out = empty<std::int32_t>(geometry.output_shape(outputs));
    const Index k = groups_[0].rows();
    const Index n = groups_[0].cols();
    const Index most_rows = detail::ceil_div(detail::tuning().level2_bytes / 4, k);
    const detail::Scratch<In> windows(most_rows * k);
    for (const detail::Range pixels : detail::blocks({0, geometry.output_pixels()}, most_rows)) {
      for (Index group = 0; group < options_.groups; ++group) {
        detail::gather_windows<In>(geometry, input.data() + group * channels, channels, zero_point,
                                   pixels, {0, k}, windows.data(), k);
        groups_[group].multiply(detail::row_major<const In>(windows.data(), pixels.size(), k, k),
                                detail::row_major(out.data() + pixels.begin * outputs + group * n,
                                                  pixels.size(), n, outputs),
                                {.input_zero_point = zero_point, .bias = bias_.data() + group * n});
      }
    }
    return detail::from_nhwc(out, options_.layout, x.rank());
  }

 private:
  using Signed = std::make_signed_t<W>;

  int rank_;
  ConvOptions options_;
  Shape shape_;  ///< Of the filters, as HWIO.
  std::vector<PackedInt8<Signed>> groups_;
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
  return detail::map_scalars<double>("requantize", convert, sums, scale);
}

}  // namespace llas::nn
