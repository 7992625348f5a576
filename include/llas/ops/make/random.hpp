/// @file
/// Random tensors.
#pragma once

#include "llas/tensor/tensor.hpp"

namespace llas {

/// A new tensor of uniform values from [0, 1).
template <Element T = float>
Tensor<T> rand(const Shape& shape, Generator& generator) {
  return empty<T>(shape).rand_(generator);
}

/// A new tensor of standard normal values.
template <Element T = float>
Tensor<T> randn(const Shape& shape, Generator& generator) {
  return empty<T>(shape).normal_(generator);
}

}  // namespace llas
