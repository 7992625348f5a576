/// @file
/// Cholesky's factorisation, by halving the columns: Gustavson, "Recursion leads to automatic
/// variable blocking for dense linear-algebra algorithms" (1997).
#pragma once

#include "llas/factor/condition.hpp"
#include "llas/factor/hermitian.hpp"

namespace llas::detail {

template <class T>
bool is_lower_finite(const MatrixRef<const T>& a) {
  const Dense<T> copy(a.rows, a.rows);
  load_lower(a, copy);
  return __builtin_isfinite(copy.largest());
}

/// Copies the lower triangle, and a little above it, into a matrix with dense rows.
template <class T>
void copy_lower_in_strips(const ConstMatrix<T>& from, const MatrixRef<T>& to) {
  for (const Range rows : blocks({0, to.rows}, 16))
    copy_matrix(from.block(rows, {0, rows.end}), to.block(rows, {0, rows.end}));
}

/// Factors the columns `cols` of a panel. It gives false at a pivot that is not positive and
/// finite.
template <class T>
bool factor_cholesky_columns(const MatrixRef<T>& panel, Range cols) {
  if (cols.size() <= most_panel_cols) return LLAS_DISPATCH(cholesky_panel<T>)(panel, cols);
  const Range left{cols.begin, cols.begin + round_up(cols.size() / 2, most_panel_cols)};
  const Range right{left.end, cols.end};
  const Range below{right.begin, panel.rows};
  if (!factor_cholesky_columns(panel, left)) return false;
  multiply_into(panel.block(below, left), adjoint(panel.block(right, left)),
                panel.block(below, right), -1, 1);
  return factor_cholesky_columns(panel, right);
}

/// A = L·Lᴴ, from the lower triangle of A. L lies by rows. Each panel of it is factored by columns,
/// in a copy that stays in the cache.
template <class T>
Verdict factor_cholesky(const ConstMatrix<T>& a, const MatrixRef<T>& lower) {
  const Index n = a.rows;
  const auto failure = [&] {
    return is_lower_finite(a) ? Verdict::indefinite : Verdict::not_finite;
  };
  if (n < most_panel_cols)
    return LLAS_DISPATCH(cholesky_in_scalars<T>)(a, lower.data, lower.row_stride) ? Verdict::ok
                                                                                  : failure();
  constexpr Index width = 128;
  const Dense<T> room(n, at_most(n, width));
  for (const Range cols : blocks({0, n}, width)) {
    const Range rows{cols.begin, n};
    const MatrixRef<T> panel = room.block({0, rows.size()}, {0, cols.size()});
    copy_matrix((cols.begin == 0 ? a : ConstMatrix<T>(lower)).block(rows, cols), panel);
    if (!factor_cholesky_columns(panel, {0, panel.cols})) return failure();
    copy_matrix(panel, lower.block(rows, cols));
    const Range rest{cols.end, n};
    if (rest.size() == 0) break;
    for (Index i = cols.begin; i < cols.end; ++i) fill_zeros(&lower(i, rest.begin), rest.size());
    if (cols.begin == 0) copy_lower_in_strips(a.block(rest, rest), lower.block(rest, rest));
    const MatrixRef<T> beside = panel.row_block(rest.shifted(-cols.begin));
    subtract_lower(beside, beside, lower.block(rest, rest));
  }
  return Verdict::ok;
}

/// A factor to solve with. Rounding may leave a semidefinite matrix one, which does not serve.
template <class T>
class CholeskyFactors {
 public:
  using Element = T;

  explicit CholeskyFactors(const MatrixRef<const T>& a)
      : transpose_(a.rows, a.rows), verdict_(factor_cholesky(a, transpose_.transposed())) {
    if (verdict_ == Verdict::ok && is_singular(a)) verdict_ = Verdict::singular;
  }

  [[nodiscard]] Verdict verdict() const { return verdict_; }
  [[nodiscard]] Index order() const { return transpose_.rows; }
  [[nodiscard]] MatrixRef<const T> lower() const { return transpose_.transposed(); }

  template <TriangularOp Op>
  void apply(const MatrixRef<T>& x, bool /*as_adjoint*/ = false) const {
    for (const bool as_adjoint : {Op != TriangularOp::solve, Op == TriangularOp::solve})
      apply_triangle_of<Op>(lower(), Uplo::lower, Diag::non_unit, as_adjoint, x);
  }

 private:
  using R = RealOf<T>;

  /// S·A·S, which has ones on its diagonal.
  struct Evened {
    using Element = T;
    const CholeskyFactors& factors;
    const R* scales;

    [[nodiscard]] Index order() const { return factors.order(); }

    template <TriangularOp Op>
    void apply(const MatrixRef<T>& x, bool /*as_adjoint*/) const {
      scale_rows(x, scales, Op == TriangularOp::solve);
      factors.template apply<Op>(x);
      scale_rows(x, scales, Op == TriangularOp::solve);
    }
  };

  [[nodiscard]] bool is_singular(const MatrixRef<const T>& a) const {
    const Buffer<R> scales(order());
    bool is_doubtful = false;
    for (Index i = 0; i < order(); ++i) {
      scales[i] = 1 / square_root(real_part(a(i, i)));
      const R root = scales[i] * real_part(transpose_(i, i));
      is_doubtful = is_doubtful || root * root < doubtful_pivot<T>(order());
    }
    return is_doubtful && is_singular_in_effect(Evened{*this, scales.data()});
  }

  Dense<T> transpose_;
  Verdict verdict_;
};

}  // namespace llas::detail
