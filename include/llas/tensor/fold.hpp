/// @file
/// The engine of reductions: any choice of axes becomes the middle one of a dense 3-axis array.
#pragma once

#include "llas/blas/vector_sums.hpp"
#include "llas/kernels/binary.hpp"
#include "llas/tensor/promotion.hpp"

namespace llas::detail {

/// A reduction of (outer, length, inner) to (outer, inner).
struct FoldPlan {
  Axes order;  ///< The permutation that brings the reduced axes together.
  Index outer = 1;
  Index length = 1;
  Index inner = 1;
  Shape result;

  /// With `last`, the reduced axes go to the end, so that `inner` is 1.
  FoldPlan(const char* operation, const Shape& shape, const Axes& axes, bool keepdims,
           bool last = false) {
    const AxisSet reduced(operation, axes, shape.rank());
    int tail = shape.rank();  // the kept axes from here on stay where they are
    while (!last && tail > 0 && !reduced.contains(tail - 1)) --tail;
    Axes middle;
    for (int axis = 0; axis < shape.rank(); ++axis) {
      if (reduced.contains(axis)) {
        middle.push_back(axis);
        length *= shape[axis];
        if (keepdims) result.push_back(1);
      } else {
        if (axis < tail) order.push_back(axis);
        (axis < tail ? outer : inner) *= shape[axis];
        result.push_back(shape[axis]);
      }
    }
    for (const Index axis : middle) order.push_back(axis);
    for (int axis = tail; axis < shape.rank(); ++axis) order.push_back(axis);
  }

  template <Element T, Element From>
  [[nodiscard]] Tensor<T> arrange(const Tensor<From>& x) const {
    return as_type<T>(x.permute(order)).contiguous();
  }

  void require_elements(const char* operation, const Shape& shape) const {
    if (length == 0) fail(operation, ": shape ", shape, " has no elements along the reduced axes");
  }
};

/// Column sums of up to `strip` columns, carried in double from one block of rows to the next.
template <class T, Index Strip>
void sum_long_columns(Index rows, Index cols, const T* x, Index ldx, T* out) {
  Total<T> totals[Strip];
  for (Index col = 0; col < cols; ++col) totals[col] = 0;
  for (const Range block : blocks({0, rows}, 256)) {
    LLAS_DISPATCH(fold_columns<BinaryOp::add, T>)(block.size(), cols, x + block.begin * ldx, ldx,
                                                  out);
    for (Index col = 0; col < cols; ++col) totals[col] += out[col];
  }
  for (Index col = 0; col < cols; ++col) out[col] = static_cast<T>(totals[col]);
}

template <BinaryOp Op, class T>
void fold_dense(const FoldPlan& plan, const T* x, T* out) {
  constexpr bool is_real_sum = Op == BinaryOp::add && Real<T>;
  const Index length = plan.length;
  const Index inner = plan.inner;
  const int threads = threads_for_bytes(plan.outer * length * inner * bytes_of<T>);
  if (inner == 1) {
    parallel_ranges(plan.outer, 1, threads, [&](Range rows) {
      if constexpr (is_real_sum) {
        if (length > sum_block) {
          for (Index row = rows.begin; row < rows.end; ++row) {
            const T* run = x + row * length;
            out[row] = static_cast<T>(sum_vector<Term::value>(length, run, 1, run, 1));
          }
          return;
        }
      }
      LLAS_DISPATCH_FOR(T, fold_rows<Op, T>)
      (rows.size(), length, x + rows.begin * length, out + rows.begin);
    });
    return;
  }
  constexpr Index strip = 2048;
  const Index strips = ceil_div(inner, strip);
  parallel_for(plan.outer * strips, threads, [&](Index task) {
    const Index matrix = task / strips;
    const Range cols = split_range(inner, 16, strips, task % strips);
    const T* from = x + matrix * length * inner + cols.begin;
    T* to = out + matrix * inner + cols.begin;
    if constexpr (is_real_sum) {
      if (length > 256) return sum_long_columns<T, strip>(length, cols.size(), from, inner, to);
    }
    LLAS_DISPATCH_FOR(T, fold_columns<Op, T>)(length, cols.size(), from, inner, to);
  });
}

/// Folds `x`, as T, over the axes. A sum of nothing is 0; an extreme of nothing throws.
template <BinaryOp Op, Element T, Element From>
Tensor<T> fold(const char* operation, const Tensor<From>& x, const Axes& axes, bool keepdims) {
  const FoldPlan plan(operation, x.shape(), axes, keepdims);
  if (Op != BinaryOp::add) plan.require_elements(operation, x.shape());
  if (x.empty()) return Tensor<T>(plan.result);
  Tensor<T> result = empty<T>(plan.result);
  fold_dense<Op>(plan, plan.arrange<T>(x).data(), result.data());
  return result;
}

/// `function(length, run)` of each dense run of `x`, as T, along the plan's axes.
template <Element T, Element From, std::invocable<Index, const T*> Function>
auto reduce_runs(const FoldPlan& plan, const Tensor<From>& x, const Function& function) {
  const Tensor<T> runs = plan.arrange<T>(x);
  auto result = empty<std::invoke_result_t<Function, Index, const T*>>(plan.result);
  parallel_ranges(plan.outer, 1, threads_for_bytes(x.size() * bytes_of<T>), [&](Range rows) {
    for (Index row = rows.begin; row < rows.end; ++row) {
      result.data()[row] = function(plan.length, runs.data() + row * plan.length);
    }
  });
  return result;
}

}  // namespace llas::detail
