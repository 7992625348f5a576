/// @file
/// The options that BLAS routines take.
#pragma once

#include "llas/gemm/trans.hpp"

namespace llas {

/// How matrices lie in memory. It is the last argument of a routine, and holds for all of them.
enum class Order {
  row_major,     ///< The leading dimension separates rows, as in C and NumPy.
  column_major,  ///< It separates columns, as in Fortran, LAPACK and Eigen.
};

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

}  // namespace llas
