/// @file
/// Weighted means, covariances and correlations.
#pragma once

#include "llas/ops/arrange/diagonal.hpp"
#include "llas/ops/arrange/join.hpp"
#include "llas/ops/products/matmul.hpp"

namespace llas {

/// The options of cov() and corrcoef().
struct CovarianceOptions {
  bool rowvar = true;  ///< Whether each row is a variable, as in NumPy, or each column.
  Index ddof = 1;      ///< The divisor is the number of observations less this.
};

namespace detail {

/// A matrix with a row for each variable.
template <Element T>
Tensor<T> variables_of(const Tensor<T>& x, const CovarianceOptions& options) {
  if (x.rank() > 2) fail("cov: shape ", x.shape(), " has more than two axes");
  if (x.rank() < 2) return x.reshape({1, x.size()});
  return options.rowvar ? x : x.transpose();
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
  using Result = detail::Fractional<T>;
  const int across = x.rank() == 2 && !options.rowvar ? 0 : -1;
  const Tensor<T> data = x.rank() == 0 ? x.flatten() : x;
  Tensor<Result> centred = data - mean(data, across, true);
  centred -= mean(centred, across, true);  // what rounding the first mean left
  const Tensor<Result> rows = detail::variables_of(centred, options);
  const auto divisor = static_cast<double>(detail::at_least(rows.shape(1) - options.ddof, 0));
  const Tensor<Result> products = matmul(rows, (Complex<T> ? conj(rows) : rows).transpose());
  // A product need not round its two triangles alike.
  return ((products + (Complex<T> ? conj(products) : products).transpose()) / (2 * divisor))
      .squeeze();
}

/// The covariances of the variables of `x` and then those of `y`.
template <Element A, Element B>
auto cov(const Tensor<A>& x, const Tensor<B>& y, const CovarianceOptions& options = {}) {
  using T = detail::Promoted<Tensor<A>, Tensor<B>>;
  const Tensor<T> first = detail::variables_of<T>(detail::as_type<T>(x), options);
  const Tensor<T> second = detail::variables_of<T>(detail::as_type<T>(y), options);
  if (first.shape(1) != second.shape(1)) {
    detail::fail("cov: shapes ", x.shape(), " and ", y.shape(),
                 " differ in their numbers of observations");
  }
  return cov(concat({first, second}), {.ddof = options.ddof});
}

namespace detail {

template <Vectorized T>
Tensor<T> correlations(const Tensor<T>& covariances) {
  if (covariances.rank() == 0) return covariances / covariances;
  const Tensor<RealOf<T>> deviations = sqrt(real(diagonal(covariances)));
  Tensor<T> result = covariances / outer(deviations, deviations);
  real(result).copy_(clamp(real(result), -1, 1));
  return result;
}

}  // namespace detail

/// Pearson's correlation coefficients of variables; NaN for one that is constant.
template <Element T, std::same_as<CovarianceOptions> Options = CovarianceOptions>
auto corrcoef(const Tensor<T>& x, const Options& options = {}) {
  return detail::correlations(cov(x, options));
}

/// Those of the variables of `x` and then those of `y`.
template <Element A, Element B>
auto corrcoef(const Tensor<A>& x, const Tensor<B>& y, const CovarianceOptions& options = {}) {
  return detail::correlations(cov(x, y, options));
}

}  // namespace llas
