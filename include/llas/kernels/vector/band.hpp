/// @file
/// The kernels of level 2, for every way to store a matrix.
#pragma once

#include "llas/core/detail/band_ref.hpp"
#include "llas/core/detail/vector_ref.hpp"
#include "llas/kernels/vector/level1.hpp"

namespace llas::detail {

/// What a pass over the rows of a stored matrix S computes. A symmetric matrix needs both, and is
/// then read once.
enum class Pass {
  dots,  ///< dots = S·x
  sums,  ///< sums += Sᵀ·factors
  both,
};

/// The contiguous vectors of a pass. Those that it does not use may be null.
template <class T>
struct Sweep {
  BandRef<const T> a;
  const T* x;
  T* dots;
  const T* factors;
  T* sums;
};

/// alpha·down·acrossᵀ, where `across` is contiguous.
template <class T>
struct OuterTerm {
  T alpha;
  VectorRef<const T> down;
  const T* across;
};

/// The rows that a pass takes side by side.
inline constexpr int swept_rows = 4;

}  // namespace llas::detail

#define LLAS_KERNEL_SOURCE "llas/kernels/vector/band.inl"
#include "llas/simd/for_each_isa.inl"
