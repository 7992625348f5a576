/// @file
/// One description of BLAS's full, triangular, banded and packed matrices.
#pragma once

#include "llas/core/detail/range.hpp"

namespace llas::detail {

/// A matrix S of which each row stores one run of neighbours: its elements from `below` diagonals
/// under the main one to `above` diagonals over it. A column-major matrix is the transpose of one.
template <class T>
struct BandRef {
  T* data;
  Index rows;
  Index cols;
  Index below;
  Index above;
  Index origin;      ///< The place of element (0, 0).
  Index stride;      ///< From element (0, j) to element (1, j).
  Index growth = 0;  ///< Of the stride with each row: 1 or -1 in a packed triangle.
  /// Whether the operand is Sᵀ, and whether it is conjugated. All other members speak of S.
  bool transposes = false;
  bool conjugates = false;

  /// Element (i, j) is `row(i)[j]`, for the j of `cols_of(i)`.
  [[nodiscard]] LLAS_INLINE T* row(Index i) const {
    return data + (origin + i * stride + growth * (i * (i - 1) >> 1));
  }
  [[nodiscard]] LLAS_INLINE Range cols_of(Index i) const {
    const Index begin = at_most(at_least(i - below, 0), cols);
    return {begin, at_least(at_most(i + above + 1, cols), begin)};
  }

  /// Of a triangle.
  [[nodiscard]] LLAS_INLINE bool is_lower() const { return above <= 0; }
  [[nodiscard]] LLAS_INLINE BandRef without_diagonal() const {
    BandRef strict = *this;
    (is_lower() ? strict.above : strict.below) = -1;
    return strict;
  }

  [[nodiscard]] Index result_rows() const { return transposes ? cols : rows; }
  [[nodiscard]] Index result_cols() const { return transposes ? rows : cols; }

  /// About how many elements are stored.
  [[nodiscard]] Index elements() const {
    return rows * at_most(below + above + 1, cols) / (is_whole_triangle() ? 2 : 1);
  }

  /// Part `part` of `parts` runs of rows with near-equal work, cut at multiples of `step`.
  [[nodiscard]] Range share_of_rows(Index step, Index parts, Index part) const {
    if (parts == 1) return {0, rows};
    if (!is_whole_triangle()) return split_range(rows, step, parts, part);
    return {cut_triangle(rows, is_lower(), step, parts, part),
            cut_triangle(rows, is_lower(), step, parts, part + 1)};
  }

 private:
  [[nodiscard]] bool is_whole_triangle() const {
    return rows == cols && at_most(below, above) <= 0 && at_least(below, above) >= rows - 1;
  }
};

}  // namespace llas::detail
