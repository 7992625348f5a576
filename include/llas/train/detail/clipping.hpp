/// @file
/// Limiting the norm of all of a step's gradients.
#pragma once

#include <utility>
#include <vector>

#include "llas/blas/level1_reductions.hpp"
#include "llas/train/detail/memory_order.hpp"

namespace llas::detail {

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
