/// @file
/// Reductions that skip NaN. Where there is nothing else, they give NaN, or the empty sum or
/// product.
#pragma once

#include "llas/ops/elementwise/compare.hpp"
#include "llas/ops/elementwise/floating.hpp"
#include "llas/ops/elementwise/logic.hpp"
#include "llas/ops/reduce/reduce.hpp"

namespace llas {
namespace detail {

template <RealElement T>
Tensor<Widened<T>> with_nan_as(const Tensor<T>& x, int value) {
  return nan_to_num(x, value, infinity<double>, -infinity<double>);
}

template <RealElement T>
Tensor<Index> count_numbers(const Tensor<T>& x, const Axes& axes, bool keepdims) {
  return count_nonzero(!isnan(x), axes, keepdims);
}

/// The first place of each extreme, which is given with its axes kept.
template <RealElement T>
Tensor<Index> position_of(const char* operation, const Tensor<T>& x,
                          const Tensor<Widened<T>>& extremes, const Axes& axes, bool keepdims) {
  if (any(isnan(extremes))) fail(operation, ": all the elements of a result are NaN");
  return argmax(x == extremes, axes, keepdims);
}

}  // namespace detail

/// The sums along `axes`.
template <RealElement T>
Tensor<detail::SumOf<T>> nansum(const Tensor<T>& x, const Axes& axes, bool keepdims = false) {
  if constexpr (std::integral<T>) {
    return sum(x, axes, keepdims);
  } else {
    return detail::floating_sums<detail::SumOf<T>, detail::Term::number>("nansum", x, axes,
                                                                         keepdims);
  }
}

/// The same over all axes.
template <RealElement T>
detail::SumOf<T> nansum(const Tensor<T>& x) {
  return llas::nansum(x, detail::all_axes(x.rank())).item();
}

/// The products along `axes`.
template <RealElement T>
Tensor<detail::SumOf<T>> nanprod(const Tensor<T>& x, const Axes& axes, bool keepdims = false) {
  return prod(detail::with_nan_as(x, 1), axes, keepdims);
}

/// The same over all axes.
template <RealElement T>
detail::SumOf<T> nanprod(const Tensor<T>& x) {
  return llas::nanprod(x, detail::all_axes(x.rank())).item();
}

/// The means along `axes`.
template <RealElement T>
Tensor<detail::Fractional<T>> nanmean(const Tensor<T>& x, const Axes& axes, bool keepdims = false) {
  using Result = detail::Fractional<T>;
  const auto counts = detail::count_numbers(x, axes, keepdims);
  const Tensor<Result> sums =
      detail::floating_sums<Result, detail::Term::number>("nanmean", x, axes, keepdims);
  if (std::same_as<Result, double> || all(isfinite(sums))) return sums / counts;
  const auto wide =
      detail::floating_sums<double, detail::Term::number>("nanmean", x, axes, keepdims);
  return (wide / counts).template astype<Result>();
}

/// The same over all axes.
template <RealElement T>
detail::Fractional<T> nanmean(const Tensor<T>& x) {
  return llas::nanmean(x, detail::all_axes(x.rank())).item();
}

/// The variances along `axes`, with the divisor n - `ddof`.
template <RealElement T>
Tensor<detail::Fractional<T>> nanvar(const Tensor<T>& x, const Axes& axes, bool keepdims = false,
                                     Index ddof = 0) {
  using Result = detail::Fractional<T>;
  // With the mean in place of each NaN, the squared deviations have the same sum.
  const Tensor<Result> spread = var(where(isnan(x), nanmean(x, axes, true), x), axes, keepdims);
  const auto divisors = detail::count_numbers(x, axes, keepdims) - ddof;
  const Index length = x.size() / detail::at_least(spread.size(), 1);
  return where(divisors > 0, spread * (length / divisors).template astype<Result>(),
               detail::not_a_number<Result>);
}

/// The same over all axes.
template <RealElement T>
detail::Fractional<T> nanvar(const Tensor<T>& x) {
  return llas::nanvar(x, detail::all_axes(x.rank())).item();
}

/// The standard deviations along `axes`.
template <RealElement T>
Tensor<detail::Fractional<T>> nanstd(const Tensor<T>& x, const Axes& axes, bool keepdims = false,
                                     Index ddof = 0) {
  return sqrt(nanvar(x, axes, keepdims, ddof));
}

/// The same over all axes.
template <RealElement T>
detail::Fractional<T> nanstd(const Tensor<T>& x) {
  return llas::nanstd(x, detail::all_axes(x.rank())).item();
}

/// @{
/// `ddof` comes after `keepdims`.
template <Element T>
void nanvar(const Tensor<T>& x, const Axes& axes, Integer auto ddof) = delete;
template <Element T>
void nanstd(const Tensor<T>& x, const Axes& axes, Integer auto ddof) = delete;
/// @}

/// The smallest elements along `axes`.
template <RealElement T>
Tensor<detail::Widened<T>> nanmin(const Tensor<T>& x, const Axes& axes, bool keepdims = false) {
  return detail::reduce<detail::ExtremeValue<detail::BinaryOp::fmin, detail::Widened<T>>>(
      "nanmin", x, axes, keepdims);
}

/// The same over all axes.
template <RealElement T>
detail::Widened<T> nanmin(const Tensor<T>& x) {
  return llas::nanmin(x, detail::all_axes(x.rank())).item();
}

/// The largest elements along `axes`.
template <RealElement T>
Tensor<detail::Widened<T>> nanmax(const Tensor<T>& x, const Axes& axes, bool keepdims = false) {
  return detail::reduce<detail::ExtremeValue<detail::BinaryOp::fmax, detail::Widened<T>>>(
      "nanmax", x, axes, keepdims);
}

/// The same over all axes.
template <RealElement T>
detail::Widened<T> nanmax(const Tensor<T>& x) {
  return llas::nanmax(x, detail::all_axes(x.rank())).item();
}

/// Where the first smallest element lies along `axes`. Throws where all are NaN.
template <RealElement T>
Tensor<Index> nanargmin(const Tensor<T>& x, const Axes& axes, bool keepdims = false) {
  return detail::position_of("nanargmin", x, nanmin(x, axes, true), axes, keepdims);
}

/// The same over all axes.
template <RealElement T>
Index nanargmin(const Tensor<T>& x) {
  return llas::nanargmin(x, detail::all_axes(x.rank())).item();
}

/// Where the first largest element lies along `axes`. Throws where all are NaN.
template <RealElement T>
Tensor<Index> nanargmax(const Tensor<T>& x, const Axes& axes, bool keepdims = false) {
  return detail::position_of("nanargmax", x, nanmax(x, axes, true), axes, keepdims);
}

/// The same over all axes.
template <RealElement T>
Index nanargmax(const Tensor<T>& x) {
  return llas::nanargmax(x, detail::all_axes(x.rank())).item();
}

}  // namespace llas
