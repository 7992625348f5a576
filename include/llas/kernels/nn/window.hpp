/// @file
/// Kernels on pixels whose channels are contiguous: depthwise filters, pooling and Winograd's
/// transforms.
#pragma once

#include "llas/kernels/gemm/plain.hpp"
#include "llas/kernels/math/softmax.hpp"
#include "llas/kernels/vector/binary.hpp"

namespace llas::detail {

enum class TapOp { weighted_sum, mean, maximum };

/// One position of a window: the first output's input pixel, and a weight for each channel.
template <class T>
struct Tap {
  const T* x;
  const T* weights;
};

/// A run of output pixels whose windows all have the same taps.
template <class T>
struct TapRun {
  const Tap<T>* taps;
  Index tap_count;
  Index pixels;
  Index channels;
  Index x_step;  ///< From one output's window to the next.
  T* out;
  T divisor;        ///< For a mean.
  Index first = 0;  ///< The pixels before this one may be left out.
};

/// F(4×4, 3×3): a 6 × 6 tile of the input gives 4 × 4 outputs for 36 products, not 144.
inline constexpr int winograd_inputs = 6;
inline constexpr int winograd_outputs = 4;
inline constexpr int winograd_points = winograd_inputs * winograd_inputs;

}  // namespace llas::detail

#define LLAS_KERNEL_SOURCE "llas/kernels/nn/taps.inl"
#include "llas/simd/for_each_isa.inl"

#define LLAS_KERNEL_SOURCE "llas/kernels/nn/winograd.inl"
#include "llas/simd/for_each_isa.inl"
