/// @file
/// QR by Householder's reflectors, in blocks.
#pragma once

#include "llas/factor/householder.hpp"

namespace llas::detail {

/// Factors the columns `cols`, which earlier reflectors have passed through, and updates the rest
/// up to `end`. A block is itself factored in smaller blocks.
template <class T>
void factor_qr(const Dense<T>& a, T* taus, Range cols, Index end) {
  const Reflectors<T> q{a, taus, cols.end};
  for (Index j = cols.begin; j < cols.end;) {
    const Index size = Reflectors<T>::block_size(a.rows - j, end - j - 16);
    const Range block{j, at_most(j + size, cols.end)};
    const MatrixRef<T> rest = a.col_block({block.end, end});
    if (size == 1) {
      taus[j] = make_reflector(a.rows - j, &a(j, j));
      q.apply_one(j, rest, true);
    } else {
      factor_qr(a, taus, block, block.end);
      q.apply_block(block, rest, true);
    }
    j = block.end;
  }
}

/// A = Q·R in place. R is the upper triangle, and `taus` gets one value for each reflector.
template <class T>
Reflectors<T> factor_qr(const Dense<T>& a, T* taus) {
  const Index count = at_most(a.rows, a.cols);
  factor_qr(a, taus, {0, count}, a.cols);
  return {a, taus, count};
}

/// Copies the upper triangle, with zeros below it.
template <class T>
void copy_upper(const ConstMatrix<T>& from, const MatrixRef<T>& to) {
  copy_matrix(from.row_block({0, to.rows}), to);
  if (to.row_stride == 1) {
    for (Index j = 0; j < at_most(to.cols, to.rows - 1); ++j)
      fill_zeros(&to(j + 1, j), to.rows - j - 1);
  } else {
    for (Index i = 1; i < to.rows; ++i) fill_zeros(&to(i, 0), at_most(i, to.cols));
  }
}

}  // namespace llas::detail
