/// @file
/// Reductions. Over all axes they give a plain value; over chosen axes, a tensor, in which
/// `keepdims` leaves those axes with extent 1.
#pragma once

#include "llas/blas/level1_reductions.hpp"
#include "llas/tensor/fold.hpp"
#include "llas/tensor/math.hpp"

namespace llas {
namespace detail {

/// Integers and bool are summed in 64 bits.
template <Element T>
using SumOf = std::conditional_t<
    !std::integral<T>, Widened<T>,
    std::conditional_t<std::unsigned_integral<T> && Integer<T>, std::uint64_t, std::int64_t>>;

/// The first NaN of a run, or else its first extreme.
template <BinaryOp Op, class T>
Index position_of_extreme(Index length, const T* run) {
  T extreme;
  LLAS_DISPATCH_FOR(T, fold_rows<Op, T>)(1, length, run, &extreme);
  Index position = 0;
  while (run[position] != extreme && run[position] == run[position]) ++position;
  return position;
}

template <BinaryOp Op, class T>
Tensor<Index> positions_of_extremes(const char* operation, const Tensor<T>& x, const Axes& axes,
                                    bool keepdims) {
  const FoldPlan plan(operation, x.shape(), axes, keepdims, true);
  plan.require_elements(operation, x.shape());
  return reduce_runs<Widened<T>>(plan, x, &position_of_extreme<Op, Widened<T>>);
}

}  // namespace detail

/// The sums along `axes`.
template <Element T>
Tensor<detail::SumOf<T>> sum(const Tensor<T>& x, const Axes& axes, bool keepdims = false) {
  return detail::fold<detail::BinaryOp::add, detail::SumOf<T>>("sum", x, axes, keepdims);
}

/// The sum of all elements.
template <Element T>
detail::SumOf<T> sum(const Tensor<T>& x) {
  return sum(x, detail::all_axes(x.rank())).item();
}

/// The means along `axes`; NaN where there is nothing.
template <Element T>
Tensor<detail::Fractional<T>> mean(const Tensor<T>& x, const Axes& axes, bool keepdims = false) {
  auto result =
      detail::fold<detail::BinaryOp::add, detail::Fractional<T>>("mean", x, axes, keepdims);
  if (!result.empty()) result.div_(x.size() / result.size());
  return result;
}

/// The mean of all elements.
template <Element T>
detail::Fractional<T> mean(const Tensor<T>& x) {
  return mean(x, detail::all_axes(x.rank())).item();
}

/// The variances along `axes`, with the divisor n - `ddof`. As in NumPy, the default is n.
template <Element T>
Tensor<detail::Fractional<T>> var(const Tensor<T>& x, const Axes& axes, bool keepdims = false,
                                  Index ddof = 0) {
  const Index count = detail::FoldPlan("var", x.shape(), axes, keepdims).length;
  auto deviations = x - mean(x, axes, true);
  auto result = sum(deviations.mul_(deviations), axes, keepdims);
  result.div_(count > ddof ? count - ddof : 0);
  return result;
}

/// `ddof` comes after `keepdims`.
template <Element T>
void var(const Tensor<T>& x, const Axes& axes, Integer auto ddof) = delete;

/// The variance of all elements, with the divisor n.
template <Element T>
detail::Fractional<T> var(const Tensor<T>& x) {
  return var(x, detail::all_axes(x.rank())).item();
}

/// The smallest elements along `axes`; NaN if there is one. Throws where there is nothing.
template <Element T>
Tensor<detail::Widened<T>> min(const Tensor<T>& x, const Axes& axes, bool keepdims = false) {
  return detail::fold<detail::BinaryOp::minimum, detail::Widened<T>>("min", x, axes, keepdims);
}

/// The smallest element.
template <Element T>
detail::Widened<T> min(const Tensor<T>& x) {
  return min(x, detail::all_axes(x.rank())).item();
}

/// The largest elements along `axes`; NaN if there is one. Throws where there is nothing.
template <Element T>
Tensor<detail::Widened<T>> max(const Tensor<T>& x, const Axes& axes, bool keepdims = false) {
  return detail::fold<detail::BinaryOp::maximum, detail::Widened<T>>("max", x, axes, keepdims);
}

/// The largest element.
template <Element T>
detail::Widened<T> max(const Tensor<T>& x) {
  return max(x, detail::all_axes(x.rank())).item();
}

/// Where the first NaN, or else the first smallest element, lies along `axes`, in row-major order.
template <Element T>
Tensor<Index> argmin(const Tensor<T>& x, const Axes& axes, bool keepdims = false) {
  return detail::positions_of_extremes<detail::BinaryOp::minimum>("argmin", x, axes, keepdims);
}

/// The row-major position of the first smallest element.
template <Element T>
Index argmin(const Tensor<T>& x) {
  return argmin(x, detail::all_axes(x.rank())).item();
}

/// Where the first NaN, or else the first largest element, lies along `axes`, in row-major order.
template <Element T>
Tensor<Index> argmax(const Tensor<T>& x, const Axes& axes, bool keepdims = false) {
  return detail::positions_of_extremes<detail::BinaryOp::maximum>("argmax", x, axes, keepdims);
}

/// The row-major position of the first largest element.
template <Element T>
Index argmax(const Tensor<T>& x) {
  return argmax(x, detail::all_axes(x.rank())).item();
}

/// The sums of magnitudes along `axes`.
template <Element T>
Tensor<detail::SumOf<T>> asum(const Tensor<T>& x, const Axes& axes, bool keepdims = false) {
  using Sum = detail::SumOf<T>;
  return detail::reduce_runs<Sum>(detail::FoldPlan("asum", x.shape(), axes, keepdims, true), x,
                                  [](Index n, const Sum* run) { return asum(n, run, 1); });
}

/// The sum of all magnitudes.
template <Element T>
detail::SumOf<T> asum(const Tensor<T>& x) {
  return asum(x, detail::all_axes(x.rank())).item();
}

/// The Euclidean norms along `axes`, safe from overflow.
template <Element T>
Tensor<detail::Fractional<T>> norm(const Tensor<T>& x, const Axes& axes, bool keepdims = false) {
  using Result = detail::Fractional<T>;
  return detail::reduce_runs<Result>(detail::FoldPlan("norm", x.shape(), axes, keepdims, true), x,
                                     [](Index n, const Result* run) { return nrm2(n, run, 1); });
}

/// The Euclidean norm of all elements.
template <Element T>
detail::Fractional<T> norm(const Tensor<T>& x) {
  return norm(x, detail::all_axes(x.rank())).item();
}

/// Whether any element along `axes` is non-zero.
template <Element T>
Tensor<bool> any(const Tensor<T>& x, const Axes& axes, bool keepdims = false) {
  return detail::fold<detail::BinaryOp::add, bool>("any", x, axes, keepdims);
}

/// Whether any element is non-zero.
template <Element T>
bool any(const Tensor<T>& x) {
  return any(x, detail::all_axes(x.rank())).item();
}

/// Whether every element along `axes` is non-zero.
template <Element T>
Tensor<bool> all(const Tensor<T>& x, const Axes& axes, bool keepdims = false) {
  return detail::reduce_runs<bool>(
      detail::FoldPlan("all", x.shape(), axes, keepdims, true), x, [](Index n, const bool* run) {
        return n == 0 || std::memchr(run, 0, static_cast<std::size_t>(n)) == nullptr;
      });
}

/// Whether every element is non-zero.
template <Element T>
bool all(const Tensor<T>& x) {
  return all(x, detail::all_axes(x.rank())).item();
}

template <Element Dtype>
auto Tensor<Dtype>::sum_to(const Shape& shape) const {
  if (!detail::broadcasts_to(shape, layout_.shape)) {
    detail::fail("sum_to: shape ", shape, " does not broadcast to ", layout_.shape);
  }
  Axes repeated;
  for (int axis = -rank(); axis < 0; ++axis) {
    if (-axis > shape.rank() || shape[axis] == 1) repeated.push_back(axis);
  }
  return sum(*this, repeated).reshape(shape);
}

}  // namespace llas
