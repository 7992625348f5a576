/// @file
/// Convolution and addition of 8-bit integers with zero points.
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
    return convolve<std::int32_t>(x, {.input_zero_point = zero_point});
  }

  /// round(sums·scales) + `output_zero_point`, saturated, with a scale for each output channel. It
  /// works in float while the sums are in the cache.
  template <Byte In, Byte Out>
  Tensor<Out> operator()(const Tensor<In>& x, std::type_identity_t<In> zero_point,
                         const Tensor<float>& scales, Out output_zero_point) const {
    detail::check_shape("conv2d", "the scales", scales.shape(), {shape_[3]});
    for (const float scale : scales) {
      if (!__builtin_isfinite(scale)) detail::fail("conv2d: a scale is ", scale);
    }
    const Tensor<float> dense = scales.contiguous();
    return convolve<Out>(x, {.input_zero_point = zero_point,
                             .scales = dense.data(),
                             .output_zero_point = output_zero_point});
  }

 private:
  using Signed = std::make_signed_t<W>;

  template <IntegerResult Out, Byte In>
  [[nodiscard]] Tensor<Out> convolve(const Tensor<In>& x, const Requantization& epilogue) const {
    using detail::Range;
    const Index channels = shape_[2];
    const Index outputs = shape_[3];
    const Tensor<In> input =
        detail::convolution_input("conv2d", x, options_.layout, rank_, channels * options_.groups);
    const detail::WindowGeometry geometry("conv2d", input.shape(), {shape_[0], shape_[1]},
                                          options_);
    Tensor<Out> out = empty<Out>(geometry.output_shape(outputs));
    const Index k = groups_[0].rows();
    const Index n = groups_[0].cols();
    const Index most_rows = detail::ceil_div(detail::tuning().level2_bytes / 4, k + 4 * n) + 48;
    const auto convolve_block = [&](Range pixels) {
      const detail::Scratch<In> windows(geometry.is_pointwise() ? 0 : pixels.size() * k);
      for (Index group = 0; group < options_.groups; ++group) {
        const In* const first = input.data() + group * channels;
        auto rows = detail::row_major<const In>(windows.data(), pixels.size(), k, k);
        if (geometry.is_pointwise()) {
          rows = detail::row_major(first + pixels.begin * geometry.channels, pixels.size(), k,
                                   geometry.channels);
        } else {
          detail::gather_windows<In>(geometry, first, channels,
                                     static_cast<In>(epilogue.input_zero_point), pixels, {0, k},
                                     windows.data(), k);
        }
        Requantization part = epilogue;
        part.bias = bias_.data() + group * n;
        if (part.scales != nullptr) part.scales += group * n;
        groups_[group].multiply(rows,
                                detail::row_major(out.data() + pixels.begin * outputs + group * n,
                                                  pixels.size(), n, outputs),
                                part);
      }
    };
    // With few pixels, the threads share each product instead.
    const int threads = detail::threads_for_product(geometry.output_pixels(), outputs, k);
    detail::parallel_ranges(
        geometry.output_pixels(), 1, geometry.output_pixels() >= Index{96} * threads ? threads : 1,
        [&](Range share) {
          for (const Range pixels :
               detail::blocks(share, detail::even_block(share.size(), most_rows, 1)))
            convolve_block(pixels);
        });
    return detail::from_nhwc(out, options_.layout, x.rank());
  }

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

/// A byte q stands for (q - zero_point)·scale.
struct Quantization {
  float scale;              ///< The step from one level to the next.
  std::int32_t zero_point;  ///< The level of zero.
};

/// The sum of two quantised tensors, which broadcast, as the nearest levels of `result`; halves go
/// to even.
template <Byte T>
Tensor<T> add_quantized(const Tensor<T>& a, Quantization of_a, const Tensor<T>& b,
                        Quantization of_b, Quantization result) {
  for (const Quantization& each : {of_a, of_b, result}) {
    if (!(each.scale > 0 && each.scale < 1e35F) ||
        each.zero_point != static_cast<T>(each.zero_point))
      detail::fail("add_quantized: a scale of ", each.scale, " or a zero point of ",
                   each.zero_point, " is out of range");
  }
  const auto low = static_cast<float>(std::numeric_limits<T>::min() - result.zero_point);
  const auto add = [=](T x, T y) {
    constexpr float shifter = 0x1.8p23F;  // a sum with it has the nearest integer in its low bits
    float steps = (static_cast<float>(x - of_a.zero_point) * of_a.scale +
                   static_cast<float>(y - of_b.zero_point) * of_b.scale) /
                  result.scale;
    steps = steps > low ? steps : low;
    steps = steps < low + 255 ? steps : low + 255;
    return static_cast<T>(__builtin_bit_cast(std::int32_t, steps + shifter) + result.zero_point);
  };
  return detail::map_vectors<T>("add_quantized", add, a, b);
}

}  // namespace llas::nn
