/// @file
/// What Slice and Pad make of their inputs, which emit-cpp shares.
#pragma once

#include "onnx/operator.hpp"

namespace llas_onnx {

/// A slice along an axis as ONNX numbers it.
struct AxisSlice {
  Index axis;
  Index start;
  Index stop;
  Index step = 1;
};

class Slicing {
 public:
  explicit Slicing(Setup& node)
      : starts_(node.integers("starts")),
        ends_(node.integers("ends")),
        axes_(node.integers("axes")) {}

  [[nodiscard]] std::vector<AxisSlice> slices(const Call& call) const;

 private:
  std::vector<Index> starts_;
  std::vector<Index> ends_;
  std::vector<Index> axes_;
};

/// Slices, for the negative widths, and then widths for all the axes as ONNX numbers them.
struct PadSteps {
  std::vector<AxisSlice> crops;
  std::vector<llas::Padding> widths;
};

class PadAttributes {
 public:
  explicit PadAttributes(Setup& node);

  std::optional<llas::PadMode> mode;  ///< None for a constant.
  float value;                        ///< In old opsets; later it is input 2.

  [[nodiscard]] PadSteps steps(const Call& call) const;

 private:
  std::vector<Index> pads_;
};

}  // namespace llas_onnx
