/// @file
/// Convolution of 8-bit integers with zero points.
#pragma once

#include "llas/nn/conv.hpp"
#include "llas/quant/gemm_int8.hpp"

namespace llas::detail {

/// The windows of an image of bytes, packed straight from it.
template <Byte T>
class ByteWindows final : public StripSource {
 public:
  /// Each tap has `channels` of the image's, and the padding holds `zero_point`.
  ByteWindows(const ExactKernel& kernel, const WindowGeometry& geometry, const T* x, Index channels,
              T zero_point)
      : kernel_(kernel),
        geometry_(geometry),
        x_(x),
        channels_(channels),
        padding_(geometry.down.kernel * geometry.across.kernel * channels, zero_point) {
    lies_with_threads();
  }

  Strips fetch(Range pixels, Range depth, std::byte* scratch, Index row_stride) const override {
    const auto pack = [&](Range rows, Range cols, const T* from, Index stride) {
      const Index value_bytes = kernel_.lhs_step_bytes / kernel_.k_step;
      kernel_.pack(row_major(from, rows.size(), cols.size(), stride),
                   scratch + rows.begin * row_stride + cols.begin * value_bytes, row_stride);
    };
    kernel_.clear_padding(pixels.size(), depth.size(), scratch, row_stride);
    for_each_window_block(
        geometry_, channels_, pixels, depth,
        [&](Range rows) { pack(rows, {0, depth.size()}, padding_.data(), 0); },
        [&](Range rows, Range cols, Index offset) {
          pack(rows, cols, x_ + offset, geometry_.across.stride * geometry_.channels);
        });
    return {scratch, row_stride, kernel_.lhs_step_bytes};
  }

 private:
  const ExactKernel& kernel_;
  const WindowGeometry& geometry_;
  const T* x_;
  Index channels_;
  std::vector<T> padding_;
};

}  // namespace llas::detail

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
    const Tensor<float> dense = scales.contiguous();
    for (const float scale : dense.span()) {
      if (!__builtin_isfinite(scale)) detail::fail("conv2d: a scale is ", scale);
    }
    return convolve<Out>(x, {.input_zero_point = zero_point,
                             .scales = dense.data(),
                             .output_zero_point = output_zero_point});
  }

 private:
  using Signed = std::make_signed_t<W>;

  template <IntegerResult Out, Byte In>
  [[nodiscard]] Tensor<Out> convolve(const Tensor<In>& x, const Requantization& epilogue) const {
    const Index channels = shape_[2];
    const Index outputs = shape_[3];
    const Tensor<In> input =
        detail::convolution_input("conv2d", x, options_.layout, rank_, channels * options_.groups);
    const detail::WindowGeometry geometry("conv2d", input.shape(), {shape_[0], shape_[1]},
                                          options_);
    Tensor<Out> out = empty<Out>(geometry.output_shape(outputs));
    const Index pixels = geometry.output_pixels();
    const Index n = groups_[0].cols();
    for (Index group = 0; group < options_.groups && !out.empty(); ++group) {
      const PackedInt8<Signed>& filters = groups_[group];
      const In* const first = input.data() + group * channels;
      const auto c = detail::row_major(out.data() + group * n, pixels, n, outputs);
      Requantization part = epilogue;
      part.bias = bias_.data() + group * n;
      if (part.scales != nullptr) part.scales += group * n;
      if (geometry.is_pointwise()) {
        filters.multiply(detail::row_major(first, pixels, channels, geometry.channels), c, part);
      } else {
        detail::ByteWindows<In> windows(filters.kernel(), geometry, first, channels,
                                        static_cast<In>(epilogue.input_zero_point));
        // Small filters cost nothing to fetch again, so the windows can stay in the first level.
        const bool is_small = filters.rows() * n <= detail::tuning().level2_bytes / 4;
        windows.most_rows = is_small ? 48 : detail::cached_rows(filters.kernel(), filters.rows());
        filters.template multiply<In>(windows, c, part);
      }
    }
    return detail::from_nhwc(out, options_.layout, x.rank());
  }

  int rank_;
  ConvOptions options_;
  Shape shape_;  ///< Of the filters, as HWIO.
  std::vector<PackedInt8<Signed>> groups_;
  Sums bias_;
};

}  // namespace llas::nn
