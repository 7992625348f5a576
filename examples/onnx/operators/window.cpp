#include "onnx/operators/window.hpp"

#include <algorithm>

namespace llas_onnx {

std::vector<Index> checked_list(const char* name, const std::vector<Index>& given, std::size_t size,
                                Index least) {
  if (given.empty()) return std::vector(size, least);
  if (given.size() != size)
    throw llas::Error(std::string(name) + " must hold " + std::to_string(size) + " numbers");
  for (const Index value : given) {
    if (value < least || value >= 1 << 30)
      throw llas::Error(std::string(name) + " is out of range");
  }
  return given;
}

Window::Window(Setup& node)
    : kernel_shape(node.integers("kernel_shape")),
      auto_pad(node.word("auto_pad", {"NOTSET", "SAME_UPPER", "SAME_LOWER", "VALID"})),
      strides_(node.integers("strides")),
      dilations_(node.integers("dilations")),
      pads_(node.integers("pads")) {
  checked_list("kernel_shape", kernel_shape, kernel_shape.size(), 1);
}

bool Window::pads_by_size() const {
  return auto_pad.starts_with("SAME") &&
         std::ranges::any_of(strides_, [](Index stride) { return stride != 1; });
}

WindowAxes Window::axes(const Shape& input, const std::vector<Index>& kernel) const {
  const std::size_t count = kernel.size();
  if (input.rank() != std::ssize(kernel) + 2 || count == 0)
    throw llas::Error("the kernel does not match shape " + to_string(input));
  require(kernel_shape.empty() || kernel_shape == kernel,
          "kernel_shape does not match the weights");
  checked_list("the kernel", kernel, count, 1);
  const auto strides = checked_list("strides", strides_, count, 1);
  const auto dilations = checked_list("dilations", dilations_, count, 1);
  const auto pads = checked_list("pads", pads_, 2 * count, 0);
  WindowAxes all;
  for (std::size_t i = 0; i < count; ++i) {
    WindowAxis axis{kernel[i], strides[i], dilations[i], pads[i], pads[count + i]};
    const Index size = input[static_cast<Index>(i) + 2];
    const Index needed = (size - 1) / axis.stride * axis.stride + axis.reach() - size;
    if (auto_pad != "NOTSET")
      axis.pad(auto_pad == "VALID" ? 0 : std::max<Index>(needed, 0), auto_pad == "SAME_UPPER");
    all.push_back(axis);
  }
  return all;
}

llas::nn::ConvOptions conv_options(const WindowAxes& axes, Index groups) {
  const WindowAxis down = axes.size() == 2 ? axes.front() : WindowAxis();
  const WindowAxis& across = axes.back();
  return {{down.stride, across.stride},
          {down.dilation, across.dilation},
          {down.before, across.before, down.after, across.after},
          groups,
          llas::nn::ImageLayout::nhwc};
}

}  // namespace llas_onnx
