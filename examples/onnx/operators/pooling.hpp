/// @file
/// The attributes of pooling, which emit-cpp shares.
#pragma once

#include "onnx/operators/window.hpp"

namespace llas_onnx {

struct Pooling {
  Window window;
  bool ceil_mode;
  bool count_include_pad;

  explicit Pooling(Setup& node)
      : window(node),
        ceil_mode(node.flag("ceil_mode") && window.auto_pad == "NOTSET"),
        count_include_pad(node.flag("count_include_pad")) {
    require(!window.kernel_shape.empty(), "it has no kernel_shape", ErrorKind::bad_file);
  }

  [[nodiscard]] WindowAxes axes(const Shape& input) const {
    return window.axes(input, window.kernel_shape);
  }

  /// For images with their channels last.
  [[nodiscard]] llas::nn::PoolOptions options(const WindowAxis& down,
                                              const WindowAxis& across) const {
    return {{down.kernel, across.kernel},
            {down.stride, across.stride},
            {down.dilation, across.dilation},
            {down.before, across.before, down.after, across.after},
            ceil_mode,
            count_include_pad,
            llas::nn::ImageLayout::nhwc};
  }
};

}  // namespace llas_onnx
