/// @file
/// The adjoints of the kernels on windows: pooling, depthwise filters, im2col and Winograd's
/// transforms.
#pragma once

#include "llas/kernels/nn/window.hpp"

namespace llas::detail {

/// Where the gradients of a TapRun go, whose `out` holds the gradients of its outputs.
template <class T>
struct TapGradients {
  const T* x;  ///< The array into which the taps point.
  T* dx;       ///< Its gradient.
  const T* weights = nullptr;
  T* dweights = nullptr;
};

}  // namespace llas::detail

#define LLAS_KERNEL_SOURCE "llas/kernels/train/window.inl"
#include "llas/simd/for_each_isa.inl"
