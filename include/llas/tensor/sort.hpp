/// @file
/// Operations on each run along one axis: cumulative sums and sorting.
#pragma once

#include <algorithm>

#include "llas/tensor/reduce.hpp"

namespace llas {

/// What topk() returns.
template <Element T>
struct TopK {
  Tensor<T> values;       ///< The chosen elements, best first.
  Tensor<Index> indices;  ///< Their positions along the axis.
};

namespace detail {

/// A dense copy of `x` as T, with `axis` swapped to the end.
template <Element T, Element From>
Tensor<T> with_axis_last(const char* operation, const Tensor<From>& x, Index axis) {
  return x.transpose(checked_axis(operation, axis, x.rank()), -1).template astype<T>();
}

/// Calls `visit(row)` for each run along the last axis, maybe on several threads.
template <Element T>
void for_each_run(const Tensor<T>& x, const std::invocable<Index> auto& visit) {
  if (x.empty()) return;
  const int threads = threads_for(static_cast<double>(x.size()), 1 << 13);
  parallel_for(x.size() / x.shape(-1), threads, visit);
}

/// The first `count` elements of each run in sorted order, where NaN is the largest value and ties
/// keep their order.
template <Element T>
TopK<T> sort_runs(const char* operation, const Tensor<T>& x, Index axis, std::optional<Index> count,
                  bool descending) {
  const Tensor<T> runs = with_axis_last<T>(operation, x, axis);
  const Index length = runs.shape(-1);
  const Index kept = count.value_or(length);
  if (kept < 0 || kept > length) {
    fail(operation, ": k is ", kept, ", but axis ", axis, " of shape ", x.shape(), " holds ",
         length);
  }
  Shape shape = runs.shape();
  shape[-1] = kept;
  TopK<T> sorted{empty<T>(shape), empty<Index>(shape)};
  using Entry = std::pair<Widened<T>, Index>;
  const auto is_below = [](Widened<T> a, Widened<T> b) { return a < b || (a == a && b != b); };
  const auto precedes = [&](const Entry& a, const Entry& b) {
    if (is_below(a.first, b.first)) return !descending;
    return is_below(b.first, a.first) ? descending : a.second < b.second;
  };
  for_each_run(runs, [&](Index row) {
    const T* run = runs.data() + row * length;
    std::vector<Entry> entries(length);
    for (Index i = 0; i < length; ++i) entries[i] = {run[i], i};
    std::nth_element(entries.begin(), entries.begin() + kept, entries.end(), precedes);
    std::sort(entries.begin(), entries.begin() + kept, precedes);
    for (Index i = 0; i < kept; ++i) {
      sorted.values.data()[row * kept + i] = run[entries[i].second];
      sorted.indices.data()[row * kept + i] = entries[i].second;
    }
  });
  return {sorted.values.transpose(axis, -1).contiguous(),
          sorted.indices.transpose(axis, -1).contiguous()};
}

}  // namespace detail

/// The running sums along `axis`. Floats are carried in double, and integers in 64 bits.
template <Element T>
Tensor<detail::SumOf<T>> cumsum(const Tensor<T>& x, Index axis) {
  using Sum = detail::SumOf<T>;
  using Carry = std::conditional_t<Real<Sum>, double, std::uint64_t>;
  Tensor<Sum> runs = detail::with_axis_last<Sum>("cumsum", x, axis);
  const Index length = runs.shape(-1);
  detail::for_each_run(runs, [&](Index row) {
    Carry total = 0;
    for (Sum& value : std::span(runs.data() + row * length, length)) {
      value = static_cast<Sum>(total += static_cast<Carry>(value));
    }
  });
  return runs.transpose(axis, -1).contiguous();
}

/// The running sums of the flattened tensor.
template <Element T>
Tensor<detail::SumOf<T>> cumsum(const Tensor<T>& x) {
  return cumsum(x.flatten(), 0);
}

/// A copy sorted along `axis`. NaN counts as the largest value.
template <Element T>
Tensor<T> sort(const Tensor<T>& x, Index axis = -1, bool descending = false) {
  return detail::sort_runs("sort", x, axis, {}, descending).values;
}

/// The indices that would sort `x` along `axis`. Ties keep their order.
template <Element T>
Tensor<Index> argsort(const Tensor<T>& x, Index axis = -1, bool descending = false) {
  return detail::sort_runs("argsort", x, axis, {}, descending).indices;
}

/// The `k` largest or smallest elements along `axis`: `auto [values, indices] = topk(x, 5)`.
template <Element T>
TopK<T> topk(const Tensor<T>& x, Index k, Index axis = -1, bool largest = true) {
  return detail::sort_runs("topk", x, axis, k, largest);
}

}  // namespace llas
