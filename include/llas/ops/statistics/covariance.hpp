/// @file
/// Weighted means, covariances and correlations.
#pragma once

#include "llas/ops/arrange/diagonal.hpp"
#include "llas/ops/arrange/join.hpp"
#include "llas/ops/elementwise/floating.hpp"
#include "llas/ops/products/matmul.hpp"

namespace llas {

/// The options of cov() and corrcoef().
struct CovarianceOptions {
  bool rowvar = true;  ///< Whether each row is a variable, as in NumPy, or each column.
  Index ddof = 1;      ///< The divisor is the number of observations less this.
};

namespace detail {

/// A matrix with a row for each variable, less its mean. Integers are centred as doubles.
template <Element T>
Tensor<Fractional<T>> centred_variables(const Tensor<T>& x, const CovarianceOptions& options) {
  if (x.rank() > 2) fail("cov: shape ", x.shape(), " has more than two axes");
  const Tensor<T> matrix = x.rank() < 2 ? x.reshape({1, x.size()}) : x;
  const int across = x.rank() == 2 && !options.rowvar ? 0 : 1;
  Tensor<Fractional<T>> centred = matrix - mean(matrix, across, true);
  centred -= mean(centred, across, true);  // what rounding the first mean left
  return centred.transpose(across, 1);
}

/// The variables of `x` and then those of `y`, after `prepare`.
template <Element A, Element B>
auto joined_variables(const Tensor<A>& x, const Tensor<B>& y, const auto& prepare) {
  using T = Fractional<Promoted<Tensor<A>, Tensor<B>>>;
  const Tensor<T> first = as_type<T>(prepare(x));
  const Tensor<T> second = as_type<T>(prepare(y));
  if (first.shape(1) != second.shape(1)) {
    fail("cov: shapes ", x.shape(), " and ", y.shape(), " differ in their numbers of observations");
  }
  return concat({first, second});
}

/// The products of each pair of rows, over `divisor`. As in NumPy, one row gives a result with no
/// axes.
template <Vectorized T>
Tensor<T> row_products(const Tensor<T>& rows, Index divisor) {
  const auto adjoint = [](const Tensor<T>& x) { return (Complex<T> ? conj(x) : x).transpose(); };
  const double scale = 0.5 / static_cast<double>(at_least(divisor, 0));
  Tensor<T> halves = matmul(rows, adjoint(rows)) * scale;
  if (!all(isfinite(diagonal(halves))))
    halves = matmul(rows * scale, adjoint(rows));  // a sum overflowed
  return (halves + adjoint(halves)).squeeze();  // a product need not round its two triangles alike
}

/// Centred variables of length 1, whose products can neither overflow nor vanish.
template <Element T>
Tensor<Fractional<T>> unit_variables(const Tensor<T>& x, const CovarianceOptions& options) {
  Tensor<Fractional<T>> rows = centred_variables(x, options);
  return rows /= norm(rows, 1, true);
}

template <Vectorized T>
Tensor<T> correlations(const Tensor<T>& unit_rows) {
  Tensor<T> result = row_products(unit_rows, 1);
  real(result).copy_(clamp(real(result), -1, 1));
  if (result.rank() == 0) return sign(result);
  diagonal(result).copy_(sign(real(diagonal(result))));
  return result;
}

}  // namespace detail

/// The means along `axis` under `weights`, which have the shape of `x` or lie along that axis.
template <Element T, RealElement W>
auto average(const Tensor<T>& x, const Tensor<W>& weights, Index axis, bool keepdims = false) {
  using Result = detail::Fractional<detail::Promoted<Tensor<T>, Tensor<W>>>;
  const int along = detail::checked_axis("average", axis, x.rank());
  auto spread = weights.template astype<RealOf<Result>>();
  if (weights.shape() != x.shape()) {
    if (weights.shape() != Shape{x.shape(along)}) {
      detail::fail("average: weights of shape ", weights.shape(), " match neither shape ",
                   x.shape(), " nor its axis ", axis);
    }
    for (int i = 1; i < x.rank(); ++i) spread = spread.unsqueeze(i <= along ? 0 : -1);
  }
  const auto totals = sum(spread, along, true);
  if (!all(totals)) detail::fail("average: the weights sum to 0");
  return sum(x * (std::move(spread) / totals), along, keepdims);
}

/// The mean of all elements under weights of the same shape.
template <Element T, RealElement W>
auto average(const Tensor<T>& x, const Tensor<W>& weights) {
  if (weights.shape() != x.shape()) {
    detail::fail("average: weights of shape ", weights.shape(), " do not match shape ", x.shape());
  }
  return average(x.flatten(), weights.flatten(), 0).item();
}

/// The covariances of variables. As in NumPy, a single variable gives a result with no axes.
template <Element T, std::same_as<CovarianceOptions> Options = CovarianceOptions>
Tensor<detail::Fractional<T>> cov(const Tensor<T>& x, const Options& options = {}) {
  const auto rows = detail::centred_variables(x, options);
  return detail::row_products(rows, rows.shape(1) - options.ddof);
}

/// The covariances of the variables of `x` and then those of `y`.
template <Element A, Element B>
auto cov(const Tensor<A>& x, const Tensor<B>& y, const CovarianceOptions& options = {}) {
  const auto rows = detail::joined_variables(
      x, y, [&](const auto& each) { return detail::centred_variables(each, options); });
  return detail::row_products(rows, rows.shape(1) - options.ddof);
}

/// Pearson's correlation coefficients of variables; NaN for one that is constant.
template <Element T, std::same_as<CovarianceOptions> Options = CovarianceOptions>
Tensor<detail::Fractional<T>> corrcoef(const Tensor<T>& x, const Options& options = {}) {
  return detail::correlations(detail::unit_variables(x, options));
}

/// Those of the variables of `x` and then those of `y`.
template <Element A, Element B>
auto corrcoef(const Tensor<A>& x, const Tensor<B>& y, const CovarianceOptions& options = {}) {
  return detail::correlations(detail::joined_variables(
      x, y, [&](const auto& each) { return detail::unit_variables(each, options); }));
}

}  // namespace llas
