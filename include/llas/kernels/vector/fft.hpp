/// @file
/// Fourier transforms down the columns of a block, so that each lane has a transform of its own.
#pragma once

#include "llas/kernels/vector/transpose.hpp"

namespace llas::detail {

/// The largest prime that has a butterfly. Beyond it, Bluestein's method is the faster.
inline constexpr int largest_radix = 61;

/// One pass of Stockham's algorithm, which leaves `radix` transforms of `length` / `radix`.
template <ComplexOfReal T>
struct FftPass {
  int radix;
  Index length;
  const T* roots;     ///< ω^k for k below the radix, where ω = e^(-2πi / radix).
  const T* twiddles;  ///< For each butterfly, a factor for each output after the first.
};

/// Transforms of one length whose elements lie `step` apart, and start `gap` apart. One of the two
/// is 1.
template <class T>
struct FftOperand {
  T* data;
  Index step;
  Index gap;
};

/// A few transforms. An inverse one is the conjugate of that of the conjugates.
template <ComplexOfReal T>
struct FftBlock {
  const FftPass<T>* passes = nullptr;
  Index pass_count = 0;
  Index length = 0;
  Index count;
  FftOperand<const T> from;
  FftOperand<T> to;
  bool conjugates_input = false;
  bool conjugates_output = false;
  RealOf<T> scale = 1;
  /// If given, output k of transform j is multiplied by coarse[k]·fine[k·fine_stride + j].
  const T* coarse = nullptr;
  const T* fine = nullptr;
  Index fine_stride = 0;
};

/// How many of the roots that join the halves of a real transform share a coarse factor.
inline constexpr Index fine_roots = 256;

}  // namespace llas::detail

#define LLAS_KERNEL_SOURCE "llas/kernels/vector/fft.inl"
#include "llas/simd/for_each_isa.inl"
