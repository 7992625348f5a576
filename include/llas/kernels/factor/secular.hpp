/// @file
/// The loops over the poles of a secular equation, 1 + Σ z[j]² / (pole[j] - λ) = 0.
#pragma once

#include "llas/core/detail/range.hpp"
#include "llas/simd/dispatch.hpp"

namespace llas::detail {

/// What the numbers d of a secular equation are.
enum class Spectrum {
  eigenvalues,      ///< The poles themselves.
  singular_values,  ///< Their square roots.
};

/// A value of λ as its distance from the pole of `origin`, which keeps that distance's digits.
struct SecularPoint {
  double origin;
  double offset;
};

struct SecularSum {
  double value;
  double slope;
};

}  // namespace llas::detail

#define LLAS_KERNEL_SOURCE "llas/kernels/factor/secular.inl"
#include "llas/simd/for_each_isa.inl"
