/// @file
/// Orders of axes. Rules keep that of a tensor's memory, to spare a transposition.
#pragma once

#include "llas/tensor/tensor.hpp"

namespace llas::detail {

/// The permutation that undoes `order`.
inline Axes inverse_order(const Axes& order) {
  Axes inverse = order;
  for (int axis = 0; axis < order.rank(); ++axis) inverse[order[axis]] = axis;
  return inverse;
}

/// Whether `x` is a batch of NCHW images that lies in memory as NHWC, as convolution leaves it.
template <Real T>
bool is_channels_last(const Tensor<T>& x) {
  return x.rank() == 4 && !x.is_contiguous() && x.permute({0, 2, 3, 1}).is_contiguous();
}

}  // namespace llas::detail
