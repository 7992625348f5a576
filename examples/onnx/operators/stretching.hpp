/// @file
/// Broadcasting in one direction.
#pragma once

#include "onnx/value.hpp"

namespace llas_onnx {

/// Whether `from` broadcasts to `to` and leaves it as it is.
inline bool stretches_to(const Shape& from, const Shape& to) {
  if (from.rank() > to.rank()) return false;
  for (int axis = -from.rank(); axis < 0; ++axis) {
    if (from[axis] != 1 && from[axis] != to[axis]) return false;
  }
  return true;
}

}  // namespace llas_onnx
