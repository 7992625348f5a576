/// @file
/// Hermitian matrices of which only the lower triangle counts.
#pragma once

#include "llas/blas/detail/triangle_product.hpp"
#include "llas/factor/dense.hpp"

namespace llas::detail {

/// The lower triangle of a square C less that of A·Bᴴ. A small C is changed above its diagonal too.
template <class T>
void subtract_lower(const ConstMatrix<T>& a, const ConstMatrix<T>& b, const MatrixRef<T>& c) {
  if (c.rows <= 48) return multiply_into(a, adjoint(b), c, -1, 1);
  multiply_triangle<T>(Uplo::lower, {a, adjoint(b), c, T{-1}, T{1}});
}

/// Copies the lower triangle of a Hermitian matrix, with a real diagonal and zeros above it.
template <class T>
void load_lower(const ConstMatrix<T>& from, const Dense<T>& to) {
  for (const Range cols : blocks({0, to.cols}, 64)) {
    const Range rows{cols.begin, to.rows};
    copy_matrix(from.block(rows, cols), to.block(rows, cols));
  }
  to.zero_above_diagonal();
  for (Index i = 0; Complex<T> && i < to.rows; ++i) to(i, i) = real_part(to(i, i));
}

/// Makes the upper triangle the adjoint of the lower.
template <class T>
void mirror_lower(const Dense<T>& a) {
  for (Index j = 0; j < a.cols; ++j) {
    for (Index i = 0; i < j; ++i) a(i, j) = conjugate(a(j, i));
  }
}

}  // namespace llas::detail
