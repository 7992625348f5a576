/// @file
/// The parts of convolution that quantised operators and emit-cpp share.
#pragma once

#include "onnx/operators/window.hpp"

namespace llas_onnx {

/// A convolution's weights in their working type, with the axes of the kernel first.
struct Filters {
  Value weights;  ///< (kernel..., inputs of a group, outputs)
  Value bias;     ///< Empty if there is none.

  /// From weights as ONNX has them.
  Filters(const Value& given, const std::optional<Value>& given_bias);

  [[nodiscard]] std::vector<Index> kernel() const {
    return {weights.shape().begin(), weights.shape().end() - 2};
  }
  /// Whether a sum over the window would lose digits in float.
  [[nodiscard]] bool needs_doubles() const { return Shape(kernel()).numel() > 4096; }
  /// Takes in a batch normalisation that follows: its scale, bias, mean and variance.
  void fold_batch_norm(const std::vector<Value>& parameters, float epsilon);
};

/// With filters that are packed for just this call. The result has its channels last.
Value convolve(Call& call, const Value& x, const Filters& filters, const WindowAxes& axes,
               Index groups);

/// ConvTranspose's attributes.
struct TransposedWindow {
  Window window;
  std::vector<Index> output_padding;
  std::vector<Index> output_shape;

  explicit TransposedWindow(Setup& node)
      : window(node),
        output_padding(node.integers("output_padding")),
        output_shape(node.integers("output_shape")) {}

  /// The axes, and the pixels that are added at the end of each.
  [[nodiscard]] std::pair<WindowAxes, std::vector<Index>> axes(
      const Shape& input, const std::vector<Index>& kernel) const;
};

}  // namespace llas_onnx
