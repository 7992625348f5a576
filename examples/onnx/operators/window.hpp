/// @file
/// The attributes that say how a window slides, for convolution and pooling.
#pragma once

#include "onnx/operator.hpp"

namespace llas_onnx {

/// A window along one axis.
struct WindowAxis {
  Index kernel = 1;
  Index stride = 1;
  Index dilation = 1;
  Index before = 0;
  Index after = 0;

  [[nodiscard]] Index reach() const { return (kernel - 1) * dilation + 1; }
  /// For a window that fits.
  [[nodiscard]] Index outputs(Index size) const {
    return std::max<Index>(size + before + after - reach(), 0) / stride + 1;
  }

  /// Splits `total` padding; an odd pixel goes to the end for SAME_UPPER.
  void pad(Index total, bool upper) {
    const Index less = total >> 1;
    before = upper ? less : total - less;
    after = total - before;
  }
};

using WindowAxes = std::vector<WindowAxis>;

class Window {
 public:
  explicit Window(Setup& node);

  std::vector<Index> kernel_shape;  ///< Empty if the weights tell it.
  std::string auto_pad;

  /// For an input of the shape that ONNX gives it, and a kernel of those extents.
  [[nodiscard]] WindowAxes axes(const Shape& input, const std::vector<Index>& kernel) const;
  /// Whether the padding depends on the input's extents.
  [[nodiscard]] bool pads_by_size() const;

 private:
  std::vector<Index> strides_;
  std::vector<Index> dilations_;
  std::vector<Index> pads_;
};

/// An attribute with `size` numbers, each at least `least`, which is also their default.
std::vector<Index> checked_list(const char* name, const std::vector<Index>& given, std::size_t size,
                                Index least);

/// For one or two axes, with the channels last.
llas::nn::ConvOptions conv_options(const WindowAxes& axes, Index groups);

}  // namespace llas_onnx
