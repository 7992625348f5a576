/// @file
/// Activation functions on tensors. After a linear layer, fusing them is faster: see Fusion.
#pragma once

#include "llas/kernels/math/activation.hpp"
#include "llas/ops/elementwise/map.hpp"
#include "llas/ops/reduce/softmax.hpp"

namespace llas::nn {

using llas::softmax;

/// max(x, 0).
template <Real T>
Tensor<T> relu(Tensor<T> x) {
  return detail::map_array<T>(LLAS_DISPATCH(map_activation<Activation::relu, T>), std::move(x));
}

/// x·Φ(x), the exact form with erf.
template <Real T>
Tensor<T> gelu(Tensor<T> x) {
  return detail::map_array<T>(LLAS_DISPATCH(map_activation<Activation::gelu, T>), std::move(x));
}

/// GELU's approximation with tanh.
template <Real T>
Tensor<T> gelu_tanh(Tensor<T> x) {
  return detail::map_array<T>(LLAS_DISPATCH(map_activation<Activation::gelu_tanh, T>),
                              std::move(x));
}

/// x / (1 + e^(-1.702·x)).
template <Real T>
Tensor<T> quick_gelu(Tensor<T> x) {
  return detail::map_array<T>(LLAS_DISPATCH(map_activation<Activation::quick_gelu, T>),
                              std::move(x));
}

/// x / (1 + e^(-x)).
template <Real T>
Tensor<T> silu(Tensor<T> x) {
  return detail::map_array<T>(LLAS_DISPATCH(map_activation<Activation::silu, T>), std::move(x));
}

/// Any Activation.
template <Real T>
Tensor<T> activate(Tensor<T> x, Activation activation) {
  const auto kernel = detail::for_activation(
      activation, []<Activation Kind> { return LLAS_DISPATCH(map_activation<Kind, T>); });
  return detail::map_array<T>(kernel, std::move(x));
}

}  // namespace llas::nn
