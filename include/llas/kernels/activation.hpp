/// @file
/// Activation functions on vectors and arrays.
#pragma once

#include "llas/kernels/math.hpp"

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

#define LLAS_KERNEL_SOURCE "llas/kernels/activation.inl"
#include "llas/kernels/for_each_isa.inl"
