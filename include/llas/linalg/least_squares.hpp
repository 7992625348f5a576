/// @file
/// What follows from the singular values: least squares, the pseudo-inverse and the rank.
#pragma once

#include "llas/linalg/orthogonal.hpp"

namespace llas {
namespace detail {

/// The share of the largest singular value up to which the others count as zero.
template <class T>
double checked_cutoff(const char* operation, const Stack<T>& a, std::optional<double> rtol) {
  if (rtol && !(*rtol >= 0)) fail(operation, ": rtol is ", *rtol, ", and must not be negative");
  return rtol.value_or(static_cast<double>(at_least(a.rows(), a.cols())) * epsilon<T>);
}

template <Real R>
Index count_above(const R* descending, Index n, double cutoff) {
  Index count = 0;
  while (count < n && descending[count] > cutoff * descending[0]) ++count;
  return count;
}

/// The thin SVD of one matrix, of which only the values above a cutoff count.
template <class T>
class PseudoInverse {
 public:
  PseudoInverse(const MatrixRef<const T>& a, double cutoff, RealOf<T>* values)
      : u_(a.rows, at_most(a.rows, a.cols)),
        vh_(u_.cols, a.cols),
        values_(values),
        verdict_(decompose_singular<T>(a, u_, values, vh_)),
        kept_{0, verdict_ == Verdict::ok ? count_above(values, u_.cols, cutoff) : 0} {}

  [[nodiscard]] Verdict verdict() const { return verdict_; }
  [[nodiscard]] Index rank() const { return kept_.end; }

  /// X = A⁺·B.
  void multiply(const MatrixRef<const T>& b, const MatrixRef<T>& x) const {
    const Dense<T> weights(rank(), b.cols);
    multiply_into<T>(adjoint(u_.col_block(kept_)), b, weights);
    finish(weights, x);
  }

  /// X = A⁺.
  void write(const MatrixRef<T>& x) const { finish(Dense<T>(adjoint(u_.col_block(kept_))), x); }

 private:
  void finish(const Dense<T>& weights, const MatrixRef<T>& x) const {
    for (Index j = 0; j < weights.cols; ++j) {
      for (Index i = 0; i < rank(); ++i) weights(i, j) /= values_[i];
    }
    multiply_into<T>(adjoint(vh_.row_block(kept_)), weights, x);
  }

  Dense<T> u_;
  Dense<T> vh_;
  const RealOf<T>* values_;
  Verdict verdict_;
  Range kept_;
};

/// The X of least norm among those that make ‖A·X - B‖ least. A tall A gives way to its R.
template <class T>
Verdict solve_least_squares(const ConstMatrix<T>& a, const ConstMatrix<T>& b, double cutoff,
                            const MatrixRef<T>& x, RealOf<T>* values, Index& rank) {
  using R = RealOf<T>;
  const Dense<T> factored(a);
  const Dense<T> side(b);
  const R a_scale = scale_into_range(factored);
  const R b_scale = scale_into_range(side);
  if (a_scale != a_scale || b_scale != b_scale) return Verdict::not_finite;
  const Range rows{0, at_most(a.rows, a.cols)};
  if (a.rows > a.cols) {
    const Buffer<T> taus(a.cols);
    factor_qr(factored, taus.data()).apply(side, true);
    for (Index j = 0; j + 1 < a.cols; ++j) fill_zeros(&factored(j + 1, j), a.cols - j - 1);
  }
  const PseudoInverse<T> inverse(factored.row_block(rows), cutoff, values);
  if (inverse.verdict() != Verdict::ok) return inverse.verdict();
  rank = inverse.rank();
  inverse.multiply(side.row_block(rows), x);
  scale_run(values, rows.size(), 1 / a_scale);
  const int exponent = __builtin_ilogb(a_scale) - __builtin_ilogb(b_scale);
  for (Index i = 0; exponent != 0 && i < parts_of<T> * x.rows * x.cols; ++i)
    as_parts(x.data)[i] = static_cast<R>(__builtin_ldexp(as_parts(x.data)[i], exponent));
  return is_finite(x) ? Verdict::ok : Verdict::overflow;
}

}  // namespace detail

namespace linalg {

/// What lstsq() finds.
template <Element T>
struct LeastSquares {
  Tensor<T> solution;           ///< The x of least norm among those that make ‖a·x - b‖ least.
  Tensor<RealOf<T>> residuals;  ///< ‖a·x - b‖² for each column of b, whatever the rank.
  Tensor<Index> rank;           ///< The rank of a, with the shape of the batch.
  Tensor<RealOf<T>> singular_values;  ///< Those of a.
};

/// Least squares for a matrix of any shape and rank, with b as in solve(). Singular values up to
/// `rtol` times the largest count as zero; it is max(m, n)·ε unless given.
template <Element A, Element B, class T = detail::Working<A, B>>
LeastSquares<T> lstsq(const Tensor<A>& a, const Tensor<B>& b, std::optional<double> rtol = {}) {
  const detail::Stack<T> matrices("lstsq", a);
  const detail::RightSide<T> sides("lstsq", b, matrices.rows(), matrices.batch());
  const double cutoff = detail::checked_cutoff("lstsq", matrices, rtol);
  const Shape& batch = sides.joint_batch;
  const Index k = detail::at_most(matrices.rows(), matrices.cols());
  LeastSquares<T> result{detail::empty_stack<T>(batch, matrices.cols(), sides.cols()),
                         detail::empty_stack<RealOf<T>>(batch, sides.cols()), empty<Index>(batch),
                         detail::empty_stack<RealOf<T>>(batch, k)};
  detail::for_each_matrix("lstsq", batch, 8 * matrices.work(), [&](Index i) {
    const detail::MatrixRef<T> x = detail::matrix_of(result.solution, i);
    const detail::Verdict verdict = detail::solve_least_squares<T>(
        matrices.at(batch, i), sides.at(batch, i), cutoff, x, result.singular_values.data() + i * k,
        result.rank.data()[i]);
    if (verdict != detail::Verdict::ok) return verdict;
    const detail::Dense<T> errors(sides.at(batch, i));
    detail::multiply_into<T>(matrices.at(batch, i), x, errors, -1, 1);
    for (Index j = 0; j < errors.cols; ++j)
      result.residuals.data()[i * errors.cols + j] =
          detail::squared_modulus(nrm2(errors.rows, errors.column(j), 1));
    return verdict;
  });
  result.solution = sides.shaped(result.solution);
  result.residuals = sides.shaped(result.residuals);
  return result;
}

/// The pseudo-inverse of Moore and Penrose, with `rtol` as in lstsq().
template <Element A, class T = detail::Working<A>>
Tensor<T> pinv(const Tensor<A>& a, std::optional<double> rtol = {}) {
  const detail::Stack<T> matrices("pinv", a);
  const double cutoff = detail::checked_cutoff("pinv", matrices, rtol);
  Tensor<T> result = detail::empty_stack<T>(matrices.batch(), matrices.cols(), matrices.rows());
  detail::for_each_matrix("pinv", matrices.batch(), 8 * matrices.work(), [&](Index i) {
    const detail::Buffer<RealOf<T>> values(detail::at_most(matrices.rows(), matrices.cols()));
    const detail::PseudoInverse<T> inverse(matrices.at(i), cutoff, values.data());
    if (inverse.verdict() != detail::Verdict::ok) return inverse.verdict();
    inverse.write(detail::matrix_of(result, i));
    return detail::is_finite(detail::matrix_of(result, i)) ? detail::Verdict::ok
                                                           : detail::Verdict::overflow;
  });
  return result;
}

/// The number of singular values that count, with `rtol` as in lstsq(). It has the batch's shape.
template <Element A, class T = detail::Working<A>>
Tensor<Index> matrix_rank(const Tensor<A>& a, std::optional<double> rtol = {}) {
  const detail::Stack<T> matrices("matrix_rank", a);
  const double cutoff = detail::checked_cutoff("matrix_rank", matrices, rtol);
  const Tensor<RealOf<T>> values = detail::decompose_each<T>("matrix_rank", matrices, {}).s;
  const Index k = values.shape(-1);
  Tensor<Index> ranks = empty<Index>(matrices.batch());
  for (Index i = 0; i < ranks.size(); ++i)
    ranks.data()[i] = detail::count_above(values.data() + i * k, k, cutoff);
  return ranks;
}

}  // namespace linalg
}  // namespace llas
