/// @file
/// Cholesky's factorisation, by halving the columns: Gustavson, "Recursion leads to automatic
/// variable blocking for dense linear-algebra algorithms" (1997).
#pragma once

#include "llas/blas/detail/triangle_product.hpp"
#include "llas/factor/dense.hpp"

namespace llas::detail {

/// The lower triangle of a square C less that of A·Bᴴ. A small C is changed above its diagonal too.
template <class T>
void subtract_lower(const ConstMatrix<T>& a, const ConstMatrix<T>& b, const MatrixRef<T>& c) {
  if (c.rows <= 48) return add_product(a, adjoint(b), c, -1, 1);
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

/// A = L·Lᴴ, from the lower triangle of A.
template <class T>
class CholeskyFactors {
 public:
  using Element = T;

  explicit CholeskyFactors(const MatrixRef<const T>& a) : lower_(a.rows, a.rows) {
    load_lower(a, lower_);
    const RealOf<T> largest = lower_.largest();
    verdict_ = largest != largest     ? Verdict::not_finite
               : factor({0, order()}) ? Verdict::ok
                                      : Verdict::indefinite;
    lower_.zero_above_diagonal();
  }

  [[nodiscard]] Verdict verdict() const { return verdict_; }
  [[nodiscard]] Index order() const { return lower_.rows; }
  [[nodiscard]] MatrixRef<const T> lower() const { return lower_; }

  template <TriangularOp Op>
  void apply(const MatrixRef<T>& x, bool /*as_adjoint*/ = false) const {
    for (const bool as_adjoint : {Op != TriangularOp::solve, Op == TriangularOp::solve})
      apply_triangle_of<Op>(lower(), Uplo::lower, Diag::non_unit, as_adjoint, x);
  }

 private:
  [[nodiscard]] bool factor(Range cols) const {
    if (cols.size() <= most_panel_cols) return LLAS_DISPATCH(cholesky_panel<T>)(lower_, cols);
    const Range left{cols.begin, cols.begin + round_up(cols.size() / 2, most_panel_cols)};
    const Range right{left.end, cols.end};
    if (!factor(left)) return false;
    const MatrixRef<const T> beside = lower_.block(right, left);
    const bool is_wide = right.size() > 48;
    if (is_wide) subtract_lower(beside, beside, lower_.block(right, right));
    const Range below{is_wide ? right.end : right.begin, order()};
    add_product(lower_.block(below, left), adjoint(beside), lower_.block(below, right), -1, 1);
    return factor(right);
  }

  Dense<T> lower_;
  Verdict verdict_;
};

}  // namespace llas::detail
