/// @file
/// Sorting along an axis.
#pragma once

#include <algorithm>
#include <vector>

#include "llas/ops/detail/runs.hpp"

namespace llas {

/// What topk() returns.
template <Element T>
struct TopK {
  Tensor<T> values;       ///< The chosen elements, best first.
  Tensor<Index> indices;  ///< Their positions along the axis.
};

namespace detail {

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

/// A copy sorted along `axis`. NaN counts as the largest value.
template <RealElement T>
Tensor<T> sort(const Tensor<T>& x, Index axis = -1, bool descending = false) {
  return detail::sort_runs("sort", x, axis, {}, descending).values;
}

/// The indices that would sort `x` along `axis`. Ties keep their order.
template <RealElement T>
Tensor<Index> argsort(const Tensor<T>& x, Index axis = -1, bool descending = false) {
  return detail::sort_runs("argsort", x, axis, {}, descending).indices;
}

/// @{
/// `descending` comes after the axis.
template <RealElement T>
void sort(const Tensor<T>& x, std::same_as<bool> auto descending) = delete;
template <RealElement T>
void argsort(const Tensor<T>& x, std::same_as<bool> auto descending) = delete;
/// @}

/// The `k` largest or smallest elements along `axis`: `auto [values, indices] = topk(x, 5)`.
template <RealElement T>
TopK<T> topk(const Tensor<T>& x, Index k, Index axis = -1, bool largest = true) {
  return detail::sort_runs("topk", x, axis, k, largest);
}

}  // namespace llas
