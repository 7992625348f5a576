/// @file
/// Activation functions on tensors. After a linear layer, fusing them is faster: see Fusion.
#pragma once

#include "llas/kernels/math/activation.hpp"
#include "llas/ops/elementwise/math.hpp"
#include "llas/ops/reduce/softmax.hpp"

namespace llas::nn {

using llas::softmax;

/// max(x, 0).
template <Real T>
Tensor<T> relu(const Tensor<T>& x) {
  return detail::map_array<T>(LLAS_DISPATCH(map_activation<Activation::relu, T>), x);
}

/// x·Φ(x), the exact form with erf.
template <Real T>
Tensor<T> gelu(const Tensor<T>& x) {
  return detail::map_array<T>(LLAS_DISPATCH(map_activation<Activation::gelu, T>), x);
}

/// GELU's approximation with tanh.
template <Real T>
Tensor<T> gelu_tanh(const Tensor<T>& x) {
  return detail::map_array<T>(LLAS_DISPATCH(map_activation<Activation::gelu_tanh, T>), x);
}

/// x / (1 + e^(-1.702·x)).
template <Real T>
Tensor<T> quick_gelu(const Tensor<T>& x) {
  return detail::map_array<T>(LLAS_DISPATCH(map_activation<Activation::quick_gelu, T>), x);
}

/// x / (1 + e^(-x)).
template <Real T>
Tensor<T> silu(const Tensor<T>& x) {
  return detail::map_array<T>(LLAS_DISPATCH(map_activation<Activation::silu, T>), x);
}

/// Any Activation.
template <Real T>
Tensor<T> activate(const Tensor<T>& x, Activation activation) {
  const auto kernel = detail::for_activation(
      activation, []<Activation Kind> { return LLAS_DISPATCH(map_activation<Kind, T>); });
  return detail::map_array<T>(kernel, x);
}

}  // namespace llas::nn
