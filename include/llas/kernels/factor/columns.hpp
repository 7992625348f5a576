/// @file
/// The unblocked steps of the factorisations. Most take a padded matrix: each column starts on a
/// cache line and is followed by zeros up to the next, so that no vector is partial.
#pragma once

#include "llas/kernels/gemm/tile.hpp"
#include "llas/kernels/vector/level1.hpp"

namespace llas::detail {

/// The most columns that LU and Cholesky factor without gemm.
inline constexpr Index most_panel_cols = 16;

/// x, y = c·x + s·y, c·y - conj(s)·x.
template <class T>
struct Rotation {
  RealOf<T> c;
  T s;
};

/// I - tau·v·vᴴ, where v is 1 and then `tail`.
template <class T>
struct ShortReflector {
  T tau;
  T tail[2];
};

}  // namespace llas::detail

#define LLAS_KERNEL_SOURCE "llas/kernels/factor/panels.inl"
#include "llas/simd/for_each_isa.inl"
#define LLAS_KERNEL_SOURCE "llas/kernels/factor/transforms.inl"
#include "llas/simd/for_each_isa.inl"
