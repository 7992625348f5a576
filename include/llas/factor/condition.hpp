/// @file
/// How near a matrix is to being singular, from a few products with it and with its inverse.
#pragma once

#include "llas/blas/level1_reductions.hpp"
#include "llas/factor/dense.hpp"

namespace llas::detail {

/// Replaces a column x by A·x, or by Aᴴ·x if the flag says so.
template <class T>
using LinearMap = FunctionRef<void(const MatrixRef<T>& x, bool as_adjoint)>;

/// A lower bound of ‖A‖₁ that is nearly always within a factor of 3: Hager's climb from corner to
/// corner of the unit ball, with the safeguard of Higham, "FORTRAN codes for estimating the
/// one-norm of a real or complex matrix" (1988).
template <class T>
double estimate_one_norm(Index n, LinearMap<T> apply) {
  using R = RealOf<T>;
  const Buffer<T> x(n);
  const auto norm_of_image = [&](const auto& element) {
    for (Index i = 0; i < n; ++i) x[i] = static_cast<R>(element(i));
    apply(as_column(x.data(), n), false);
    double sum = 0;
    for (Index i = 0; i < n; ++i) sum += modulus(x[i]);
    return sum == sum ? sum : std::numeric_limits<double>::infinity();
  };
  const auto count = static_cast<double>(n);
  double best = norm_of_image([&](Index) { return 1 / count; });
  for (int step = 0; step < 4; ++step) {
    for (Index i = 0; i < n; ++i) x[i] = x[i] == T{0} ? T{1} : x[i] / modulus(x[i]);
    apply(as_column(x.data(), n), true);
    const Index steepest = iamax(n, x.data(), 1);
    const double norm = norm_of_image([&](Index i) { return i == steepest ? 1 : 0; });
    if (norm <= best) break;
    best = norm;
  }
  const double alternating = norm_of_image([&](Index i) {
    return (i % 2 == 0 ? 1 : -1) * (1 + static_cast<double>(i) / count) / (1.5 * count);
  });
  return alternating > best ? alternating : best;
}

/// A lower bound of ‖A‖₂, by the power method.
template <class T>
double estimate_two_norm(Index n, LinearMap<T> apply) {
  using R = RealOf<T>;
  const Buffer<T> x(n);
  for (Index i = 0; i < n; ++i) x[i] = static_cast<R>((i + 1) * (i + 7) * 7919 % 1009) - R{504.5};
  R norm = nrm2(n, x.data(), 1);
  for (int step = 0; step < 4; ++step) {
    for (Index i = 0; i < n; ++i) x[i] /= norm;
    apply(as_column(x.data(), n), step % 2 == 1);
    norm = nrm2(n, x.data(), 1);
    if (!(norm <= std::numeric_limits<R>::max())) return std::numeric_limits<double>::infinity();
  }
  return norm;
}

/// A square matrix in factors: `apply<Op>(x, as_adjoint)` multiplies by it or solves with it.
template <class F>
concept Factors = requires(const F& factors, MatrixRef<typename F::Element> x) {
  { factors.order() } -> std::same_as<Index>;
  factors.template apply<TriangularOp::solve>(x, true);
};

/// The estimated ‖A‖·‖A⁻¹‖.
template <Factors F, class T = typename F::Element>
double estimate_condition(const F& factors, double (*norm)(Index, LinearMap<T>)) {
  const auto multiply = [&](const MatrixRef<T>& x, bool as_adjoint) {
    factors.template apply<TriangularOp::multiply>(x, as_adjoint);
  };
  const auto solve = [&](const MatrixRef<T>& x, bool as_adjoint) {
    factors.template apply<TriangularOp::solve>(x, as_adjoint);
  };
  return factors.order() == 0 ? 1 : norm(factors.order(), multiply) * norm(factors.order(), solve);
}

/// Whether a change of the size of rounding errors would make the matrix singular.
template <Factors F, class T = typename F::Element>
bool is_singular_in_effect(const F& factors) {
  return !(estimate_condition(factors, estimate_two_norm<T>) * epsilon<T> < 1);
}

/// A pivot below this share of the largest element is a reason to ask is_singular_in_effect().
template <class T>
constexpr RealOf<T> doubtful_pivot(Index order) {
  using R = RealOf<T>;
  return (std::same_as<R, float> ? R{0x1p-13} : R{0x1p-28}) * static_cast<R>(at_least(order, 4));
}

}  // namespace llas::detail
