/// @file
/// The optimisers' updates, each in one pass over its arrays.
#pragma once

#include "llas/kernels/math/math.hpp"

namespace llas::detail {

/// The gradient counts as `clip`·gradient + `penalty`·weight.
template <Real T>
struct SgdStep {
  T clip;
  T penalty;
  T rate;
  T momentum;
  bool nesterov;
};

/// The gradient counts as in SgdStep, and the weight is first multiplied by `shrink`.
template <Real T>
struct AdamStep {
  T clip;
  T penalty;
  T shrink;
  T rate;          ///< With the bias correction of the mean.
  T mean_share;    ///< 1 - beta1
  T square_share;  ///< 1 - beta2
  T root_correction;
  T epsilon;
};

}  // namespace llas::detail

#define LLAS_KERNEL_SOURCE "llas/kernels/train/updates.inl"
#include "llas/simd/for_each_isa.inl"
