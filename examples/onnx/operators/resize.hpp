/// @file
/// What Resize makes of its attributes and inputs, which emit-cpp shares.
#pragma once

#include "onnx/operator.hpp"

namespace llas_onnx {

/// A call of llas::nn::resize, along an axis as ONNX numbers it.
struct AxisResize {
  int axis;
  Index size;
  llas::nn::ResizeOptions options;
};

struct Resizing {
  bool is_old;  ///< Before opset 11, as Upsample is.
  std::string mode;
  std::string nearest_mode;
  std::string transformation;
  std::string aspect_policy;
  std::vector<Index> axes;
  std::vector<float> scales;  ///< An attribute of the first Upsample.
  float cubic_a;
  float extrapolation_value;
  bool antialias;
  bool exclude_outside;

  explicit Resizing(Setup& node);

  [[nodiscard]] std::vector<AxisResize> steps(const Call& call) const;
};

}  // namespace llas_onnx
