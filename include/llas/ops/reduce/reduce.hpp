/// @file
/// Reductions. Over all axes they give a plain value; over chosen axes, a tensor, in which
/// `keepdims` leaves those axes with extent 1.
#pragma once

#include "llas/ops/detail/reducers.hpp"
#include "llas/ops/elementwise/complex.hpp"
#include "llas/ops/elementwise/power.hpp"

namespace llas {

/// The sums along `axes`.
template <Element T>
Tensor<detail::SumOf<T>> sum(const Tensor<T>& x, const Axes& axes, bool keepdims = false) {
  using Sum = detail::SumOf<T>;
  if constexpr (detail::Vectorized<Sum>) {
    return detail::floating_sums<Sum>("sum", x, axes, keepdims);
  } else {
    return detail::reduce<detail::SumReducer<Sum, T>>("sum", x, axes, keepdims);
  }
}

/// The sum of all elements.
template <Element T>
detail::SumOf<T> sum(const Tensor<T>& x) {
  return sum(x, detail::all_axes(x.rank())).item();
}

/// The products along `axes`.
template <Element T>
Tensor<detail::SumOf<T>> prod(const Tensor<T>& x, const Axes& axes, bool keepdims = false) {
  return detail::reduce<detail::RunningProduct<detail::SumOf<T>>>("prod", x, axes, keepdims);
}

/// The product of all elements.
template <Element T>
detail::SumOf<T> prod(const Tensor<T>& x) {
  return llas::prod(x, detail::all_axes(x.rank())).item();
}

/// The means along `axes`; NaN where there is nothing.
template <Element T>
Tensor<detail::Fractional<T>> mean(const Tensor<T>& x, const Axes& axes, bool keepdims = false) {
  return detail::floating_sums<detail::Fractional<T>>("mean", x, axes, keepdims, true);
}

/// The mean of all elements.
template <Element T>
detail::Fractional<T> mean(const Tensor<T>& x) {
  return mean(x, detail::all_axes(x.rank())).item();
}

/// The variances along `axes`, with the divisor n - `ddof`. As in NumPy, the default is n.
template <RealElement T>
Tensor<detail::Fractional<T>> var(const Tensor<T>& x, const Axes& axes, bool keepdims = false,
                                  Index ddof = 0) {
  using Result = detail::Fractional<T>;
  using Sum = detail::FloatingSum<Result>;
  const auto plan = detail::plan_for<Sum>("var", x, axes, keepdims);
  const Index divisor = plan.length > ddof ? plan.length - ddof : 0;
  const Tensor<Result> means = mean(x, axes, true);
  Tensor<Result> result = detail::sum_deviations<true, Result>(plan, x, means, nullptr, divisor);
  const auto is_doubtful = [&](Index i) {
    return detail::is_doubtful_variance(result.data()[i], means.data()[i]);
  };
  const Index size = result.size();
  Index i = 0;
  while (i < size && !is_doubtful(i)) ++i;
  if (i == size) return result;

  // Again in double, about the rounded mean and a shift that makes up for its error.
  const Tensor<double> centres = means.template astype<double>();
  const Tensor<double> shifts =
      detail::sum_deviations<false, double>(plan, x, centres, nullptr, plan.length)
          .reshape(centres.shape());
  const Tensor<double> exact = detail::sum_deviations<true>(plan, x, centres, &shifts, divisor);
  for (; i < size; ++i) {
    if (is_doubtful(i)) result.data()[i] = static_cast<Result>(exact.data()[i]);
  }
  return result;
}

/// The variances of complex numbers, which are the sums of those of their parts.
template <ComplexOfReal T>
Tensor<RealOf<T>> var(const Tensor<T>& x, const Axes& axes, bool keepdims = false, Index ddof = 0) {
  return var(real(x), axes, keepdims, ddof) + var(imag(x), axes, keepdims, ddof);
}

/// `ddof` comes after `keepdims`.
template <Element T>
void var(const Tensor<T>& x, const Axes& axes, Integer auto ddof) = delete;

/// The variance of all elements, with the divisor n.
template <Element T>
RealOf<detail::Fractional<T>> var(const Tensor<T>& x) {
  return var(x, detail::all_axes(x.rank())).item();
}

/// The standard deviations along `axes`: the roots of var().
template <Element T>
Tensor<RealOf<detail::Fractional<T>>> std(const Tensor<T>& x, const Axes& axes,
                                          bool keepdims = false, Index ddof = 0) {
  return sqrt(var(x, axes, keepdims, ddof));
}

/// `ddof` comes after `keepdims`.
template <Element T>
void std(const Tensor<T>& x, const Axes& axes, Integer auto ddof) = delete;

/// The standard deviation of all elements, with the divisor n.
template <Element T>
RealOf<detail::Fractional<T>> std(const Tensor<T>& x) {
  return llas::std(x, detail::all_axes(x.rank())).item();
}

/// The smallest elements along `axes`; NaN if there is one. Throws where there is nothing.
template <RealElement T>
Tensor<detail::Widened<T>> min(const Tensor<T>& x, const Axes& axes, bool keepdims = false) {
  return detail::reduce<detail::ExtremeValue<detail::BinaryOp::minimum, detail::Widened<T>>>(
      "min", x, axes, keepdims);
}

/// The smallest element.
template <RealElement T>
detail::Widened<T> min(const Tensor<T>& x) {
  return min(x, detail::all_axes(x.rank())).item();
}

/// The largest elements along `axes`; NaN if there is one. Throws where there is nothing.
template <RealElement T>
Tensor<detail::Widened<T>> max(const Tensor<T>& x, const Axes& axes, bool keepdims = false) {
  return detail::reduce<detail::ExtremeValue<detail::BinaryOp::maximum, detail::Widened<T>>>(
      "max", x, axes, keepdims);
}

/// The largest element.
template <RealElement T>
detail::Widened<T> max(const Tensor<T>& x) {
  return max(x, detail::all_axes(x.rank())).item();
}

/// The ranges along `axes`, from the smallest element to the largest.
template <RealElement T>
Tensor<detail::Widened<T>> ptp(const Tensor<T>& x, const Axes& axes, bool keepdims = false) {
  return max(x, axes, keepdims) - min(x, axes, keepdims);
}

/// The range of all elements.
template <RealElement T>
detail::Widened<T> ptp(const Tensor<T>& x) {
  return llas::ptp(x, detail::all_axes(x.rank())).item();
}

/// Where the first NaN, or else the first smallest element, lies along `axes`, in row-major order.
template <RealElement T>
Tensor<Index> argmin(const Tensor<T>& x, const Axes& axes, bool keepdims = false) {
  return detail::reduce<detail::ExtremePosition<detail::BinaryOp::minimum, detail::Widened<T>>>(
      "argmin", x, axes, keepdims);
}

/// The row-major position of the first smallest element.
template <RealElement T>
Index argmin(const Tensor<T>& x) {
  return argmin(x, detail::all_axes(x.rank())).item();
}

/// Where the first NaN, or else the first largest element, lies along `axes`, in row-major order.
template <RealElement T>
Tensor<Index> argmax(const Tensor<T>& x, const Axes& axes, bool keepdims = false) {
  return detail::reduce<detail::ExtremePosition<detail::BinaryOp::maximum, detail::Widened<T>>>(
      "argmax", x, axes, keepdims);
}

/// The row-major position of the first largest element.
template <RealElement T>
Index argmax(const Tensor<T>& x) {
  return argmax(x, detail::all_axes(x.rank())).item();
}

/// The sums of magnitudes along `axes`.
template <Element T>
Tensor<RealOf<detail::SumOf<T>>> asum(const Tensor<T>& x, const Axes& axes, bool keepdims = false) {
  using Sum = detail::SumOf<T>;
  if constexpr (Complex<T>) {
    return sum(abs(x), axes, keepdims);
  } else if constexpr (Real<Sum>) {
    return detail::floating_sums<Sum, detail::Term::magnitude>("asum", x, axes, keepdims);
  } else {
    return detail::reduce<detail::IntegerMagnitudes<Sum>>("asum", x, axes, keepdims);
  }
}

/// The sum of all magnitudes.
template <Element T>
RealOf<detail::SumOf<T>> asum(const Tensor<T>& x) {
  return asum(x, detail::all_axes(x.rank())).item();
}

/// The Euclidean norms along `axes`, safe from overflow. Unlike NumPy's, it takes no `ord`.
template <Element T>
Tensor<RealOf<detail::Fractional<T>>> norm(const Tensor<T>& x, const Axes& axes,
                                           bool keepdims = false) {
  return detail::reduce<detail::EuclideanNorm<detail::Fractional<T>>>("norm", x, axes, keepdims);
}

/// The Euclidean norm of all elements.
template <Element T>
RealOf<detail::Fractional<T>> norm(const Tensor<T>& x) {
  return norm(x, detail::all_axes(x.rank())).item();
}

/// The numbers of non-zero elements along `axes`.
template <Element T>
Tensor<Index> count_nonzero(const Tensor<T>& x, const Axes& axes, bool keepdims = false) {
  return detail::reduce<detail::SumReducer<Index, bool>>("count_nonzero", x, axes, keepdims);
}

/// The number of non-zero elements.
template <Element T>
Index count_nonzero(const Tensor<T>& x) {
  return llas::count_nonzero(x, detail::all_axes(x.rank())).item();
}

/// Whether any element along `axes` is non-zero.
template <Element T>
Tensor<bool> any(const Tensor<T>& x, const Axes& axes, bool keepdims = false) {
  return detail::reduce<detail::Fold<detail::BinaryOp::maximum, bool>>("any", x, axes, keepdims);
}

/// Whether any element is non-zero.
template <Element T>
bool any(const Tensor<T>& x) {
  return any(x, detail::all_axes(x.rank())).item();
}

/// Whether every element along `axes` is non-zero.
template <Element T>
Tensor<bool> all(const Tensor<T>& x, const Axes& axes, bool keepdims = false) {
  return detail::reduce<detail::Fold<detail::BinaryOp::minimum, bool>>("all", x, axes, keepdims);
}

/// Whether every element is non-zero.
template <Element T>
bool all(const Tensor<T>& x) {
  return all(x, detail::all_axes(x.rank())).item();
}

}  // namespace llas
