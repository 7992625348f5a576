/// @file
/// A read-only matrix in someone else's memory, transposed or not.
#pragma once

#include "llas/core/types.hpp"

namespace llas::detail {

/// Element (i, j) is `data[i * row_stride + j * col_stride]`. One of the strides is 1.
template <class T>
struct MatrixView {
  const T* data;
  Index row_stride;
  Index col_stride;

  [[nodiscard]] const T& operator()(Index row, Index col) const {
    return data[row * row_stride + col * col_stride];
  }
  /// The part below and to the right of an element.
  [[nodiscard]] MatrixView from(Index row, Index col) const {
    return {data + row * row_stride + col * col_stride, row_stride, col_stride};
  }
  [[nodiscard]] MatrixView transposed() const { return {data, col_stride, row_stride}; }
  [[nodiscard]] bool has_dense_rows() const { return col_stride == 1; }
  [[nodiscard]] bool has_dense_cols() const { return row_stride == 1; }
};

/// BLAS's op(X) for a row-major X.
template <class T>
MatrixView<T> view_of(bool trans, const T* data, Index ld) {
  return {data, trans ? 1 : ld, trans ? ld : 1};
}

}  // namespace llas::detail
