/// @file
/// The row kernels of layer normalisation, rotary positions and attention.
#pragma once

#include "llas/kernels/math/softmax.hpp"

namespace llas::detail {

/// How a row was normalised: ((x - centre) - shift)·factor.
template <Real T>
struct RowScale {
  T centre;
  T shift;
  T factor;
};

/// The softmax of the base-2 scores that one query has met so far.
template <Real T>
struct RunningSoftmax {
  T largest;
  double sum;  ///< Of 2^(score - largest).

  /// The factor that makes the powers add up to 1, or 0 if every key was hidden.
  [[nodiscard]] T reciprocal() const { return sum == 0 ? 0 : static_cast<T>(1 / sum); }
};

}  // namespace llas::detail

#define LLAS_KERNEL_SOURCE "llas/kernels/nn/layers.inl"
#include "llas/simd/for_each_isa.inl"
