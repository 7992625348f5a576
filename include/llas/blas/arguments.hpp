/// @file
/// The options that BLAS routines take.
#pragma once

#include <concepts>

#include "llas/core/types.hpp"

namespace llas {

/// How matrices lie in memory. It is the last argument of a routine, and holds for all of them.
enum class Order {
  row_major,     ///< The leading dimension separates rows, as in C and NumPy.
  column_major,  ///< It separates columns, as in Fortran, LAPACK and Eigen.
};

/// BLAS's op(A). `true` stands for a transposition without conjugation, and `false` for none.
struct Trans {
  bool transposes;  ///< Whether rows and columns change places.
  bool conjugates;  ///< Whether the elements are conjugated, which changes no real one.

  /// A transposition if `transpose`, and a conjugation if `conjugate`.
  template <std::convertible_to<bool> Flag>
  LLAS_INLINE constexpr Trans(Flag transpose, bool conjugate = false)
      : transposes(static_cast<bool>(transpose)), conjugates(conjugate) {}

  static const Trans none;                 ///< A
  static const Trans transpose;            ///< Aᵀ
  static const Trans conjugate;            ///< conj(A)
  static const Trans conjugate_transpose;  ///< Aᴴ
};

/// @cond
inline constexpr Trans Trans::none{false};
inline constexpr Trans Trans::transpose{true};
inline constexpr Trans Trans::conjugate{false, true};
inline constexpr Trans Trans::conjugate_transpose{true, true};
/// @endcond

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
