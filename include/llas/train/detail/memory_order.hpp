/// @file
/// Optimisers take a parameter's elements in the order in which they lie in memory.
#pragma once

#include "llas/autograd/detail/axis_order.hpp"

namespace llas::detail {

class MemoryOrder {
 public:
  explicit MemoryOrder(const Strides& strides) {
    for (int axis = 0; axis < strides.rank(); ++axis) {
      int place = axis;
      while (place > 0 && strides[axes_[place - 1]] < strides[axis]) --place;
      axes_.insert(place, axis);
    }
  }

  /// A view with the axes in that order.
  template <Real T>
  [[nodiscard]] Tensor<T> sorted(const Tensor<T>& x) const {
    return x.permute(axes_);
  }

  /// The inverse of sorted().
  template <Real T>
  [[nodiscard]] Tensor<T> restored(const Tensor<T>& x) const {
    return x.permute(inverse_order(axes_));
  }

 private:
  Axes axes_;
};

}  // namespace llas::detail
