/// @file
/// A matrix in someone else's memory, on which the unchecked routines work.
#pragma once

#include "llas/core/detail/complex.hpp"
#include "llas/core/detail/range.hpp"

namespace llas::detail {

/// Element (i, j) is `data[i * row_stride + j * col_stride]`. T is const for an input.
template <class T>
struct MatrixRef {
  T* data;
  Index rows;
  Index cols;
  Index row_stride;
  Index col_stride;
  bool conjugates = false;  ///< Whether an input stands for the conjugate of what is stored.

  /// What is stored.
  LLAS_INLINE T& operator()(Index row, Index col) const {
    return data[row * row_stride + col * col_stride];
  }

  [[nodiscard]] LLAS_INLINE bool is_conjugated() const { return Complex<T> && conjugates; }
  /// What it stands for.
  [[nodiscard]] LLAS_INLINE auto value(Index row, Index col) const {
    return conjugate((*this)(row, col), conjugates);
  }

  [[nodiscard]] LLAS_INLINE MatrixRef block(Range which_rows, Range which_cols) const {
    return {data + which_rows.begin * row_stride + which_cols.begin * col_stride,
            which_rows.size(),
            which_cols.size(),
            row_stride,
            col_stride,
            is_conjugated()};
  }
  [[nodiscard]] LLAS_INLINE MatrixRef row_block(Range which) const {
    return block(which, {0, cols});
  }
  [[nodiscard]] LLAS_INLINE MatrixRef col_block(Range which) const {
    return block({0, rows}, which);
  }
  [[nodiscard]] LLAS_INLINE MatrixRef transposed() const {
    return {data, cols, rows, col_stride, row_stride, is_conjugated()};
  }
  [[nodiscard]] LLAS_INLINE MatrixRef conjugated(bool wanted = true) const {
    return {data, rows, cols, row_stride, col_stride, Complex<T> && conjugates != wanted};
  }

  /// Whether the elements of a row are neighbours. Products need this or the next of each operand.
  [[nodiscard]] LLAS_INLINE bool has_dense_rows() const { return col_stride == 1 || cols == 1; }
  [[nodiscard]] LLAS_INLINE bool has_dense_cols() const { return row_stride == 1 || rows == 1; }

  [[nodiscard]] Index bytes() const { return rows * cols * bytes_of<T>; }

  LLAS_INLINE operator MatrixRef<const T>() const
    requires(!std::is_const_v<T>)
  {
    return {data, rows, cols, row_stride, col_stride, is_conjugated()};
  }
};

template <class T>
LLAS_INLINE MatrixRef<T> row_major(T* data, Index rows, Index cols, Index ld) {
  return {data, rows, cols, ld, 1};
}

/// BLAS's op(X), which is `rows` × `cols`, for a row-major X.
template <class T>
LLAS_INLINE MatrixRef<T> op(bool trans, T* data, Index rows, Index cols, Index ld) {
  return {data, rows, cols, trans ? 1 : ld, trans ? ld : 1};
}

}  // namespace llas::detail
