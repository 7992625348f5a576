/// @file
/// The options that BLAS routines take, and the checks on their arguments.
#pragma once

#include "llas/core/error.hpp"
#include "llas/core/types.hpp"
#include "llas/gemm/detail/checks.hpp"

namespace llas {

/// Where the symmetric or triangular matrix stands in a product.
enum class Side {
  left,   ///< A·B
  right,  ///< B·A
};

/// Which triangle of a matrix is stored. The other is never read or written.
enum class Uplo {
  upper,  ///< On and above the diagonal.
  lower,  ///< On and below the diagonal.
};

/// Whether a triangular matrix's diagonal is stored.
enum class Diag {
  non_unit,  ///< It is.
  unit,      ///< It is taken to be all ones, and is not read.
};

namespace detail {

inline void check_increment(const char* routine, const char* name, Index increment) {
  if (increment == 0) fail(routine, ": ", name, " is 0");
}

/// Element 0 of a BLAS vector: with a negative increment it lies at the far end.
template <class T>
T* first_element(T* x, Index n, Index increment) {
  return increment < 0 ? x - (n - 1) * increment : x;
}

}  // namespace detail
}  // namespace llas
