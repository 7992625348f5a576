/// @file
/// The kernels of the vector routines: sums, searches and element-wise updates.
#pragma once

#include <limits>

#include "llas/simd/dispatch.hpp"

namespace llas::detail {

/// What `sum_terms` adds up.
enum class Term {
  value,              ///< x
  number,             ///< x, or 0 if it is NaN
  magnitude,          ///< |x|
  square,             ///< x²
  product,            ///< x·y
  conjugate_product,  ///< conj(x)·y
};

constexpr bool reads_y(Term kind) { return kind >= Term::product; }

/// What `update_vectors` does with its coefficients a and b.
enum class Update {
  scale,   ///< y = a·y
  copy,    ///< y = x
  add,     ///< y = a·x + y
  swap,    ///< x, y = y, x
  rotate,  ///< x, y = a·x + b·y, a·y - b·x
};

/// Which end of the magnitudes a search looks for. NaN beats every number at both.
enum class Extreme { largest, smallest };

}  // namespace llas::detail

#define LLAS_KERNEL_SOURCE "llas/kernels/vector/level1.inl"
#include "llas/simd/for_each_isa.inl"
