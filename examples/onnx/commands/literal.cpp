#include "onnx/commands/literal.hpp"

namespace llas_onnx {
namespace {

std::string listed(const auto& first, const auto&... rest) {
  return (literal(first) + ... + (", " + literal(rest)));
}

}  // namespace

std::string literal(const llas::nn::Padding2d& padding) {
  return "{" + listed(padding.top, padding.left, padding.bottom, padding.right) + "}";
}

std::string literal(const llas::nn::ConvOptions& options) {
  const auto& [stride, dilation, padding, groups, layout, winograd] = options;
  return "llas::nn::ConvOptions{" + listed(stride, dilation, padding, groups, layout, winograd) +
         "}";
}

std::string literal(const llas::nn::PoolOptions& options) {
  const auto& [kernel, stride, dilation, padding, ceil_mode, count_include_pad, layout] = options;
  return "{" + listed(kernel, stride, dilation, padding, ceil_mode, count_include_pad, layout) +
         "}";
}

std::string literal(const llas::nn::ResizeOptions& options) {
  const auto& [filter, grid, cubic_a, widening, exclude_outside, outside] = options;
  const std::string grid_text = grid ? "llas::nn::SampleGrid{" +
                                           listed(grid->shift, grid->numerator, grid->denominator,
                                                  grid->offset, grid->in_float, grid->tolerance) +
                                           "}"
                                     : "{}";
  return "{" + literal(filter) + ", " + grid_text + ", " +
         listed(cubic_a, widening, exclude_outside) + ", " + (outside ? literal(*outside) : "{}") +
         "}";
}

std::string literal(const std::vector<llas::Padding>& widths) {
  std::string text;
  for (const llas::Padding& width : widths)
    text += (text.empty() ? "{" : ", {") + listed(width.before, width.after) + "}";
  return "std::vector<llas::Padding>{" + text + "}";
}

}  // namespace llas_onnx
