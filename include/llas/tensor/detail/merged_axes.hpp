/// @file
/// Several axes, counted through as one.
#pragma once

#include <optional>

#include "llas/core/detail/range.hpp"
#include "llas/tensor/detail/layout.hpp"

namespace llas::detail {

/// Finds the elements of some of an operand's axes by their row-major position.
class MergedAxes {
 public:
  [[gnu::noinline]] MergedAxes(const Layout& layout, const Axes& axes) {
    layout_.push_back(1, 1);
    for (const Index axis : axes) {
      const Index extent = layout.shape[axis];
      if (extent == 1) continue;
      if (layout_.shape[-1] == 1 || layout_.strides[-1] == extent * layout.strides[axis]) {
        layout_.shape[-1] *= extent;
        layout_.strides[-1] = layout.strides[axis];
      } else {
        layout_.push_back(extent, layout.strides[axis]);
      }
    }
  }

  /// Evenly spaced positions.
  struct Run {
    Index offset;
    Index count;
    Index stride;
  };

  /// The longest run with which `range` starts.
  [[nodiscard]] Run first_run(Range range) const {
    const Index stride = layout_.strides[-1];
    if (layout_.rank() == 1) return {range.begin * stride, range.size(), stride};
    const Index extent = layout_.shape[-1];
    Run run{0, at_most(range.size(), extent - range.begin % extent), stride};
    for (Index axis = layout_.rank() - 1, rest = range.begin; axis >= 0; --axis) {
      run.offset += rest % layout_.shape[axis] * layout_.strides[axis];
      rest /= layout_.shape[axis];
    }
    return run;
  }

  [[nodiscard]] Index offset_of(Index position) const {
    return first_run({position, position + 1}).offset;
  }

  /// The distance between neighbours, if it is the same for all.
  [[nodiscard]] std::optional<Index> stride() const {
    return layout_.rank() == 1 ? std::optional(layout_.strides[0]) : std::nullopt;
  }

 private:
  Layout layout_;
};

}  // namespace llas::detail
