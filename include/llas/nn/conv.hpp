/// @file
/// Convolution in one or two dimensions.
#pragma once

#include <vector>

#include "llas/nn/detail/depthwise.hpp"
#include "llas/nn/detail/winograd.hpp"
#include "llas/nn/linear.hpp"
#include "llas/ops/arrange/join.hpp"

namespace llas {
namespace nn {

/// Whether 3 × 3 filters of stride 1 go through Winograd's transform. It does a quarter of the
/// products, but keeps five times the weights and has 10 to 20 times the rounding error.
enum class Winograd {
  automatic,  ///< From 16 to 256 channels, where it pays on images of the usual sizes.
  always,     ///< Wherever it applies.
  never,      ///< Sum each window directly.
};

/// The options of convolution. A 1-D one uses only the widths, `left` and `right`.
struct ConvOptions {
  Extent2d stride{1, 1};                    ///< From one output to the next.
  Extent2d dilation{1, 1};                  ///< From one tap to the next.
  Padding2d padding{};                      ///< Zeros around the image.
  Index groups = 1;                         ///< Each sees its own share of the input channels.
  ImageLayout layout = ImageLayout::nchw;   ///< Of the input, the filters and the output.
  Winograd winograd = Winograd::automatic;  ///< For 3 × 3 filters of stride 1.
};

}  // namespace nn

namespace detail {

inline void check_groups(const char* layer, Index groups, Index channels) {
  if (groups < 1 || channels % groups != 0)
    fail(layer, ": ", channels, " channels do not make ", groups, " groups");
}

template <class Array>
Array dense_images(const Array& x) {
  return x.contiguous();
}

/// Three planes of colour are too few for the general transposition's vectors.
template <Chunked T>
Tensor<T> dense_images(const Tensor<T>& x) {
  if (x.shape(3) != 3 || x.stride(2) != 1 || x.stride(1) != x.shape(2)) return x.contiguous();
  Tensor<T> dense = empty<T>(x.shape());
  const Index pixels = x.shape(1) * x.shape(2);
  for (Index image = 0; image < x.shape(0) && pixels > 0; ++image) {
    parallel_ranges(pixels, 64, threads_for_bytes(3 * pixels * bytes_of<T>), [&](Range part) {
      LLAS_DISPATCH(interleave_planes<T>)(part.size(), &x(image, 0, 0, 0) + part.begin, x.stride(3),
                                          &dense(image, 0, 0, 0) + 3 * part.begin);
    });
  }
  return dense;
}

/// `x` as dense NHWC, once it is known to suit filters of that rank and that many channels.
template <class Array>
Array convolution_input(const char* layer, const Array& x, nn::ImageLayout layout, int rank,
                        Index channels) {
  if (x.rank() != rank)
    fail(layer, ": shape ", x.shape(), " does not have the filters' ", rank, " axes");
  const Array input = as_nhwc(layer, x, layout);
  if (input.shape(3) != channels)
    fail(layer, ": shape ", x.shape(), " does not have the filters' ", channels, " channels");
  return dense_images(input);
}

/// Whether HWIO filters go through Winograd's transform, given whether it `pays` for their size.
inline bool uses_winograd(const Shape& filters, const nn::ConvOptions& options, bool pays) {
  const bool applies = filters[0] == 3 && filters[1] == 3 && options.groups == 1 &&
                       options.stride.height == 1 && options.stride.width == 1 &&
                       options.dilation.height == 1 && options.dilation.width == 1;
  return applies &&
         (options.winograd == nn::Winograd::automatic ? pays && filters[2] >= 16 && filters[3] >= 16
                                                      : options.winograd == nn::Winograd::always);
}

}  // namespace detail

namespace nn {

/// Cross-correlation, as every framework means by convolution, with the filters packed once.
template <Real T = float>
class Conv2d {
 public:
  /// From filters in the order that the layout names, whose inputs are those of one group. An empty
  /// bias is zero.
  explicit Conv2d(const Tensor<T>& filters, const Tensor<T>& bias = {},
                  const ConvOptions& options = {})
      : rank_(filters.rank()), options_(detail::options_for_rank(options, rank_)) {
    const Tensor<T> hwio = detail::as_hwio("conv2d", filters, options.layout).contiguous();
    shape_ = hwio.shape();
    detail::check_groups("conv2d", options.groups, outputs());
    bias_ = detail::parameters<T>("conv2d", "the bias", bias, outputs(), 0);
    const Index taps = shape_[0] * shape_[1];
    const Index group_outputs = outputs() / options.groups;
    if (shape_[2] == 1 && group_outputs == 1) {
      depthwise_.emplace(hwio, bias_);
    } else if (detail::uses_winograd(shape_, options_, shape_[2] * outputs() <= Index{256} * 256)) {
      winograd_.emplace(detail::overlap(hwio, filters) ? hwio.clone() : hwio);
    } else {
      for (Index group = 0; group < options.groups; ++group) {
        groups_.emplace_back(false, taps * shape_[2], group_outputs,
                             hwio.data() + group * group_outputs, outputs());
      }
    }
  }

  /// The output's channels.
  [[nodiscard]] Index outputs() const { return shape_[3]; }

  /// Convolves a batch of images. Each output extent is (the padded extent - the dilated filter's)
  /// / stride + 1.
  Tensor<T> operator()(const Tensor<T>& x, const Fusion<T>& fusion = {}) const {
    const Tensor<T> input =
        detail::convolution_input("conv2d", x, options_.layout, rank_, shape_[2] * options_.groups);
    const detail::WindowGeometry geometry("conv2d", input.shape(), {shape_[0], shape_[1]},
                                          options_);
    Tensor<T> out = empty<T>(geometry.output_shape(outputs()));
    Tensor<T> result = detail::from_nhwc(out, options_.layout, x.rank());
    Tensor<T> residual;
    if (fusion.residual != nullptr) {
      detail::check_shape("conv2d", "the residual", fusion.residual->shape(), result.shape());
      residual = detail::as_nhwc("conv2d", *fusion.residual, options_.layout).contiguous();
    }
    if (out.empty()) return result;
    const Epilogue<T> epilogue{bias_.data(), residual.data(), outputs(), fusion.activation};
    if (winograd_) {
      winograd_->apply(geometry, input.data(), out.data(), epilogue);
    } else if (depthwise_) {
      depthwise_->apply(geometry, input.data(), out.data(), epilogue);
    } else {
      multiply_windows(geometry, input.data(), out.data(), epilogue);
    }
    return result;
  }

 private:
  void multiply_windows(const detail::WindowGeometry& geometry, const T* x, T* out,
                        const Epilogue<T>& epilogue) const {
    const Index pixels = geometry.output_pixels();
    const auto bounds = detail::Bounds<T>::of(epilogue.activation);
    for (Index group = 0; group < options_.groups; ++group) {
      const PackedMatrix<T>& filters = groups_[group];
      const T* input = x + group * shape_[2];
      const Index first = group * filters.cols();
      const auto gather = [&](detail::Range rows, detail::Range depth, T* to, Index to_stride) {
        detail::gather_windows<T>(geometry, input, shape_[2], rows, depth, to, to_stride);
      };
      const auto finish = [&](detail::Range rows, detail::Range cols) {
        detail::apply_epilogue(epilogue, rows, cols.shifted(first), out, outputs());
      };
      const auto multiply_and_finish = [&](detail::BlockProduct<T> block,
                                           detail::BlockPlace place) {
        const detail::TileEpilogue<T> in_tile{
            block.c, epilogue.bias + first + place.cols.begin,
            epilogue.residual ? epilogue.residual + (block.c - out) : nullptr,
            bounds.value_or(detail::Bounds<T>())};
        block.epilogue = &in_tile;
        LLAS_DISPATCH(multiply_and_finish<T>)(block);
      };
      detail::Output<T> result{detail::row_major(out + first, pixels, filters.cols(), outputs()), 1,
                               0, finish};
      if (bounds) result.multiply_last = multiply_and_finish;
      if (geometry.is_pointwise()) {
        detail::MatrixStrips<T> rows =
            filters.strips(detail::row_major(input, pixels, filters.rows(), geometry.channels));
        rows.lies_with_threads();
        filters.multiply(rows, result);
      } else {
        detail::ComputedStrips<T> windows(gather);
        // Short windows stay in the first-level cache, and others in the second.
        windows.most_rows = filters.rows() * detail::bytes_of<T> <= detail::kilobyte ? 24 : 102;
        windows.lies_with_threads();
        filters.multiply(windows, result);
      }
    }
  }

  int rank_;
  ConvOptions options_;
  Shape shape_;  ///< Of the filters, as HWIO.
  Tensor<T> bias_;
  // The filters are in one of these.
  std::vector<PackedMatrix<T>> groups_;
  std::optional<detail::DepthwiseFilters<T>> depthwise_;
  std::optional<detail::WinogradFilters<T>> winograd_;
};

/// Convolution with filters that are used once.
template <Real T>
Tensor<T> conv2d(const Tensor<T>& x, const Tensor<T>& filters, const Tensor<T>& bias = {},
                 const ConvOptions& options = {}) {
  return Conv2d<T>(filters, bias, options)(x);
}

/// The transpose of conv2d with the same filters and options: from its outputs to its inputs. So
/// NCHW filters are (inputs, outputs of a group, height, width), as in PyTorch and ONNX. `extra`
/// pixels are added below and to the right.
template <Real T>
Tensor<T> conv_transpose2d(const Tensor<T>& x, const Tensor<T>& filters, const Tensor<T>& bias = {},
                           const ConvOptions& given = {}, Extent2d extra = {0, 0}) {
  const ConvOptions options = detail::options_for_rank(given, filters.rank());
  if (filters.rank() == 3) extra.height = 0;
  constexpr const char* layer = "conv_transpose2d";
  const Tensor<T> hwoi = detail::as_hwio(layer, filters, options.layout);
  const Tensor<T> input =
      detail::convolution_input(layer, x, options.layout, filters.rank(), hwoi.shape(3));
  detail::check_groups(layer, options.groups, input.shape(3));
  const auto& [top, left, bottom, right] = options.padding;
  const detail::Slide down{input.shape(1),          hwoi.shape(0), options.stride.height,
                           options.dilation.height, top,           bottom};
  const detail::Slide across{input.shape(2),         hwoi.shape(1), options.stride.width,
                             options.dilation.width, left,          right};
  const auto spread = [&](const detail::Slide& slide, Index more) {
    slide.check(layer);
    const Index size = Shape{slide.size, slide.stride}.numel() - slide.stride + slide.reach();
    if (more < 0 || more > (1 << 30) || size + more <= slide.before + slide.after) {
      detail::fail(layer, ": the padding leaves nothing of shape ", x.shape());
    }
    return size + more;
  };
  const Index outputs = hwoi.shape(2) * options.groups;
  Tensor<T> whole =
      empty<T>({input.shape(0), spread(down, extra.height), spread(across, extra.width), outputs});
  whole.copy_(detail::parameters<T>(layer, "the bias", bias, outputs, 0));

  // Each tap adds a product to a lattice of the output.
  const Tensor<T> rows =
      input.reshape({-1, options.groups, input.shape(3) / options.groups}).transpose(0, 1);
  const auto lattice = [](const Tensor<T>& image, int axis, const detail::Slide& slide, Index tap) {
    return image.slice(axis, tap * slide.dilation, {}, slide.stride).slice(axis, 0, slide.size);
  };
  for (Index i = 0; i < down.kernel; ++i) {
    for (Index j = 0; j < across.kernel; ++j) {
      const Tensor<T> tap =
          hwoi.select(0, i).select(0, j).reshape({hwoi.shape(2), options.groups, -1});
      Tensor<T> target = lattice(lattice(whole, 1, down, i), 2, across, j);
      target += matmul(rows, tap.permute({1, 2, 0})).transpose(0, 1).reshape(target.shape());
    }
  }
  return detail::from_nhwc(
      whole.slice(1, top, whole.shape(1) - bottom).slice(2, left, whole.shape(2) - right),
      options.layout, x.rank());
}

}  // namespace nn
}  // namespace llas
