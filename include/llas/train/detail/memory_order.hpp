/// @file
/// Optimisers take a parameter's elements in the order in which they lie in memory.
#pragma once

#include <vector>

#include "llas/autograd/detail/axis_order.hpp"
#include "llas/blas/level1_reductions.hpp"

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

/// The factor that limits the norm of all `gradients` together, and that norm.
template <Real T>
std::pair<double, double> clipping_of(const char* operation,
                                      const std::vector<Tensor<T>>& gradients, double max_norm) {
  if (!(max_norm > 0)) fail(operation, ": the largest norm is ", max_norm);
  double norm = 0;
  for (const Tensor<T>& gradient : gradients) {
    const Tensor<T> dense = MemoryOrder(gradient.strides()).sorted(gradient).contiguous();
    norm = __builtin_hypot(norm, nrm2(dense.size(), dense.data(), 1));
  }
  if (!__builtin_isfinite(norm))
    fail<ErrorKind::numerical>(operation, ": the gradients' norm is not finite");
  const double factor = max_norm / (norm + 1e-6);
  return {factor < 1 ? factor : 1, norm};
}

}  // namespace llas::detail
