/// @file
/// Updates of low rank that wait until gemm can apply many at once. All the blocked reductions work
/// this way: Dongarra, Hammarling and Sorensen, "Block reduction of matrices to condensed forms for
/// eigenvalue computations" (1989).
#pragma once

#include "llas/factor/dense.hpp"

namespace llas::detail {

/// The terms that wait at most.
inline constexpr Index most_deferred_terms = 48;

/// The matrix A - left·rightᴴ. Vectors are indexed as its rows and columns are.
template <class T>
struct UpdatedMatrix {
  MatrixRef<const T> a;
  MatrixRef<const T> left;
  MatrixRef<const T> right;

  [[nodiscard]] UpdatedMatrix adjoint() const { return {detail::adjoint(a), right, left}; }

  /// `to` may be the column of A itself.
  void copy_column(Range rows, Index col, T* to) const {
    for (Index i = rows.begin; to != &a(0, col) && i < rows.end; ++i) to[i] = a.value(i, col);
    subtract_terms(rows, detail::adjoint(right.row_block({col, col + 1})), to);
  }

  /// y = alpha·(a block of the matrix)·x.
  void multiply(Range rows, Range cols, T alpha, const T* x, T* y) const {
    multiply_into(a.block(rows, cols), part(x, cols), part(y, rows), alpha);
    correct_product(rows, cols, alpha, x, y);
  }

  /// The same for a y that already holds A's share.
  void correct_product(Range rows, Range cols, T alpha, const T* x, T* y) const {
    if (left.cols == 0) return;
    const Buffer<T> weights(left.cols);
    const MatrixRef<T> column = as_column(weights.data(), left.cols);
    multiply_into(detail::adjoint(right.row_block(cols)), part(x, cols), column, alpha);
    subtract_terms(rows, column, y);
  }

 private:
  template <class U>
  static MatrixRef<U> part(U* vector, Range range) {
    return as_column(vector + range.begin, range.size());
  }

  void subtract_terms(Range rows, const MatrixRef<const T>& weights, T* y) const {
    if (left.cols > 0) multiply_into(left.row_block(rows), weights, part(y, rows), -1, 1);
  }
};

template <class T>
class DeferredUpdate {
 public:
  explicit DeferredUpdate(const MatrixRef<T>& a)
      : a_(a),
        left_(a.rows, at_most(most_deferred_terms, 2 * a.cols)),
        right_(a.cols, left_.cols) {}

  [[nodiscard]] UpdatedMatrix<T> matrix() const {
    return {a_, left_.col_block({0, terms_}), right_.col_block({0, terms_})};
  }

  /// The vectors of a term to come, which count once they are added.
  [[nodiscard]] T* next_left(Index ahead = 0) const { return left_.column(terms_ + ahead); }
  [[nodiscard]] T* next_right(Index ahead = 0) const { return right_.column(terms_ + ahead); }
  void add(Index terms = 1) { terms_ += terms; }

  /// Whether there is no room for two more terms.
  [[nodiscard]] bool is_full() const { return terms_ + 2 > left_.cols; }

  /// Exchanges two rows of the terms, and the same columns.
  void exchange(Index i, Index k) const {
    swap_rows(left_.col_block({0, terms_}), i, k);
    swap_rows(right_.col_block({0, terms_}), i, k);
  }

  /// Hands the terms for a block of A to `subtract(left, right, block)`, and forgets them.
  template <class Subtract>
  void flush(Range rows, Range cols, const Subtract& subtract) {
    subtract(matrix().left.row_block(rows), matrix().right.row_block(cols), a_.block(rows, cols));
    terms_ = 0;
  }
  void flush(Range rows, Range cols) {
    flush(rows, cols, [](const auto& left, const auto& right, const MatrixRef<T>& block) {
      multiply_into(left, detail::adjoint(right), block, -1, 1);
    });
  }

 private:
  MatrixRef<T> a_;
  Dense<T> left_;
  Dense<T> right_;
  Index terms_ = 0;
};

}  // namespace llas::detail
