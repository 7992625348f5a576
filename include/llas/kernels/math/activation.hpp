/// @file
/// Activation functions on vectors and arrays.
#pragma once

#include "llas/kernels/math/math.hpp"

namespace llas {

/// A function applied to each element of a layer's output.
enum class Activation {
  none,        ///< x
  relu,        ///< max(x, 0)
  gelu,        ///< x·Φ(x), where Φ is the standard normal distribution function
  gelu_tanh,   ///< GELU with Φ(x) ≈ (1 + tanh(√(2/π)·(x + 0.044715·x³))) / 2
  quick_gelu,  ///< x / (1 + e^(-1.702·x)), as in CLIP
  silu,        ///< x / (1 + e^(-x))
  relu6,       ///< min(max(x, 0), 6)
  hard_swish,  ///< x·relu6(x + 3) / 6
};

}  // namespace llas

#define LLAS_KERNEL_SOURCE "llas/kernels/math/activation.inl"
#include "llas/simd/for_each_isa.inl"

namespace llas::detail {

/// Calls `pick<Kind>()` for an activation that is known only at run time.
auto for_activation(Activation activation, const auto& pick) {
  using enum Activation;
  switch (activation) {
    case relu:
      return pick.template operator()<relu>();
    case gelu:
      return pick.template operator()<gelu>();
    case gelu_tanh:
      return pick.template operator()<gelu_tanh>();
    case quick_gelu:
      return pick.template operator()<quick_gelu>();
    case silu:
      return pick.template operator()<silu>();
    case relu6:
      return pick.template operator()<relu6>();
    case hard_swish:
      return pick.template operator()<hard_swish>();
    case none:
      break;
  }
  return pick.template operator()<none>();
}

}  // namespace llas::detail
