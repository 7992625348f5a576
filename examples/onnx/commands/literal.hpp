/// @file
/// Numbers and options as C++ source.
#pragma once

#include <charconv>
#include <cmath>

#include "onnx/array.hpp"

namespace llas_onnx {

inline std::string literal(bool value) { return value ? "true" : "false"; }
inline std::string literal(int value) { return std::to_string(value); }
inline std::string literal(Index value) {
  return value == INT64_MIN ? "INT64_MIN" : std::to_string(value);
}

inline std::string literal(double value) {
  if (!std::isfinite(value))
    return std::isnan(value) ? "NAN" : value > 0 ? "HUGE_VAL" : "(-HUGE_VAL)";
  char digits[32];
  std::string text(digits, std::to_chars(digits, digits + sizeof digits, value).ptr);
  return text.find_first_of(".e") == text.npos ? text + ".0" : text;
}
inline std::string literal(float value) { return literal(double{value}); }

inline std::string braced(const llas::IndexList& list) {
  std::string text;
  for (const Index entry : list) text += (text.empty() ? "" : ", ") + literal(entry);
  return "{" + text + "}";
}
inline std::string literal(const Shape& shape) { return "llas::Shape" + braced(shape); }
inline std::string literal(const llas::Axes& axes) { return "llas::Axes" + braced(axes); }

inline std::string literal(llas::Activation activation) {
  constexpr std::array names{"none",       "relu", "gelu",  "gelu_tanh",
                             "quick_gelu", "silu", "relu6", "hard_swish"};
  return std::string("llas::Activation::") + names.at(static_cast<int>(activation));
}

inline std::string literal(llas::nn::ImageLayout layout) {
  return layout == llas::nn::ImageLayout::nhwc ? "llas::nn::ImageLayout::nhwc"
                                               : "llas::nn::ImageLayout::nchw";
}

inline std::string literal(llas::nn::Winograd choice) {
  return std::string("llas::nn::Winograd::") +
         std::array{"automatic", "always", "never"}.at(static_cast<int>(choice));
}

inline std::string literal(llas::nn::Filter filter) {
  constexpr std::array names{"nearest", "nearest_up", "floor", "ceil", "linear", "cubic"};
  return std::string("llas::nn::Filter::") + names.at(static_cast<int>(filter));
}

inline std::string literal(llas::PadMode mode) {
  using enum llas::PadMode;
  return std::string("llas::PadMode::") + (mode == reflect ? "reflect"
                                           : mode == edge  ? "edge"
                                                           : "wrap");
}

inline std::string literal(const llas::nn::Extent2d& extent) {
  return "{" + literal(extent.height) + ", " + literal(extent.width) + "}";
}
std::string literal(const llas::nn::Padding2d& padding);
std::string literal(const llas::nn::ConvOptions& options);
std::string literal(const llas::nn::PoolOptions& options);
std::string literal(const llas::nn::ResizeOptions& options);
std::string literal(const std::vector<llas::Padding>& widths);

}  // namespace llas_onnx
