/// @file
/// Softmax and its logarithms, safe for large values.
#pragma once

#include "llas/kernels/math/softmax.hpp"
#include "llas/ops/elementwise/floating.hpp"
#include "llas/ops/elementwise/math.hpp"
#include "llas/ops/reduce/reduce.hpp"

namespace llas {
namespace detail {

template <bool Logarithm, RealElement From>
Tensor<Fractional<From>> softmax_along(const char* operation, const Tensor<From>& x, Index axis) {
  using T = Fractional<From>;
  const int along = checked_axis(operation, axis, x.rank());
  Tensor<T> result = empty<T>(x.shape());
  if (x.empty()) return result;
  const Tensor<T> dense = as_type<T>(x).contiguous();
  const Index length = x.shape(along);
  const Index inner = result.stride(along);
  const Index outer = x.size() / (length * inner);
  const int threads = threads_for(static_cast<double>(x.size()), tuning().grain.costly_elements);
  if (inner == 1) {
    parallel_ranges(outer, 1, threads, [&](Range rows) {
      const Index first = rows.begin * length;
      LLAS_DISPATCH(softmax_rows<T, Logarithm>)
      (rows.size(), length, dense.data() + first, length, result.data() + first, length);
    });
    return result;
  }
  const Index strips = ceil_div(inner, 512);
  parallel_for(outer * strips, threads, [&](Index task) {
    const Range cols = split_range(inner, 128, strips, task % strips);
    const Index first = task / strips * length * inner + cols.begin;
    LLAS_DISPATCH(softmax_columns<T, Logarithm>)
    (length, cols.size(), dense.data() + first, inner, result.data() + first, inner);
  });
  return result;
}

}  // namespace detail

/// eˣ / Σeˣ along `axis`.
template <RealElement T>
Tensor<detail::Fractional<T>> softmax(const Tensor<T>& x, Index axis = -1) {
  return detail::softmax_along<false>("softmax", x, axis);
}

/// The logarithm of softmax(), which stays finite where that would vanish.
template <RealElement T>
Tensor<detail::Fractional<T>> log_softmax(const Tensor<T>& x, Index axis = -1) {
  return detail::softmax_along<true>("log_softmax", x, axis);
}

/// log Σeˣ along `axes`; -∞ where there is nothing.
template <RealElement T>
Tensor<detail::Fractional<T>> logsumexp(const Tensor<T>& x, const Axes& axes,
                                        bool keepdims = false) {
  using Result = detail::Fractional<T>;
  using Sum = detail::FloatingSum<Result>;
  using Largest = detail::Fold<detail::BinaryOp::maximum, Result>;
  const auto plan = detail::plan_for<Sum>("logsumexp", x, axes, keepdims);
  const Tensor<Result> shifts =
      nan_to_num(detail::reduce<Largest>("logsumexp", x, axes, true), 0, 0, 0);
  const detail::BlockReader<Result> read_values(plan, x);
  const detail::BlockReader<Result> read_shifts(plan, shifts);
  const auto powers = [&](detail::Range rows, detail::Range cols, Result* scratch) {
    const detail::Scratch<Result> room(rows.size() * cols.size());
    const auto block = detail::combine_blocks<detail::BinaryOp::subtract>(
        read_values(rows, cols, scratch), read_shifts(rows, cols, room.data()), scratch);
    detail::math_kernel<detail::MathFunction::exp, Result>()(block.rows * block.cols, scratch,
                                                             scratch);
    return block;
  };
  return log(detail::reduce(plan, powers, Sum{})) + shifts.reshape(plan.result.shape);
}

/// The same over all axes.
template <RealElement T>
detail::Fractional<T> logsumexp(const Tensor<T>& x) {
  return llas::logsumexp(x, detail::all_axes(x.rank())).item();
}

}  // namespace llas
