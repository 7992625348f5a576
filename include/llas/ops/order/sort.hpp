/// @file
/// Sorting along an axis. NaN counts as the largest value.
#pragma once

#include "llas/ops/arrange/indexing.hpp"
#include "llas/ops/detail/sort_keys.hpp"
#include "llas/ops/elementwise/compare.hpp"

namespace llas {

/// What topk() returns.
template <Element T>
struct TopK {
  Tensor<T> values;       ///< The chosen elements, best first.
  Tensor<Index> indices;  ///< Their positions along the axis.
};

namespace detail {

/// The positions of the `count` smallest of `n` keys, in order.
template <SortKey Key>
void smallest_positions(const Key* keys, Index n, Index count, Index* positions, int threads) {
  if (count == n) {
    for (Index i = 0; i < n; ++i) positions[i] = i;
    return sort_positions(keys, positions, n, threads);
  }
  Tensor<Key> copy = wrap(keys, {n}).clone();
  Quicksort(copy.data()).select({0, n}, {count - 1, count});
  Tensor<Index> candidates = flatnonzero(wrap(keys, {n}) <= copy(count - 1));
  sort_positions(keys, candidates.data(), candidates.size(), threads);
  std::memcpy(positions, candidates.data(), count * sizeof(Index));
}

/// Where the first `count` elements of each run lie once it is sorted. Ties keep their order.
template <RealElement T>
Tensor<Index> sorted_positions(const char* operation, const Tensor<T>& x, Index axis,
                               std::optional<Index> count, bool descending) {
  const Index length = x.shape(checked_axis(operation, axis, x.rank()));
  const Index kept = count.value_or(length);
  if (kept < 0 || kept > length) {
    fail(operation, ": k is ", kept, ", but axis ", axis, " of shape ", x.shape(), " holds ",
         length);
  }
  const Tensor<KeyOf<T>> keys = sort_keys(x.transpose(axis, -1), descending, true);
  Shape shape = keys.shape();
  shape[-1] = kept;
  Tensor<Index> positions = empty<Index>(shape);
  for_each_run(positions.size() / at_least(kept, 1), length, [&](Index row, int threads) {
    smallest_positions(keys.data() + row * length, length, kept, positions.data() + row * kept,
                       threads);
  });
  return positions.transpose(axis, -1).contiguous();
}

}  // namespace detail

/// A copy sorted along `axis`.
template <RealElement T>
Tensor<T> sort(const Tensor<T>& x, Index axis = -1, bool descending = false) {
  using Key = detail::KeyOf<T>;
  const Index length = x.shape(detail::checked_axis("sort", axis, x.rank()));
  Tensor<Key> keys = detail::sort_keys(x.transpose(axis, -1), descending, false);
  detail::for_each_run(x.size() / detail::at_least(length, 1), length, [&](Index row, int threads) {
    detail::Quicksort(keys.data() + row * length).sort(length, threads);
  });
  const auto value_of = [flip = Key{descending ? -1 : 0}](Key key) {
    return detail::convert_element<T>(detail::value_of_key<T>(key ^ flip));
  };
  return detail::map_vectors<Key>("sort", value_of, std::move(keys))
      .transpose(axis, -1)
      .contiguous();
}

/// The indices that would sort `x` along `axis`. Ties keep their order.
template <RealElement T>
Tensor<Index> argsort(const Tensor<T>& x, Index axis = -1, bool descending = false) {
  return detail::sorted_positions("argsort", x, axis, {}, descending);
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
  const Tensor<Index> indices = detail::sorted_positions("topk", x, axis, k, largest);
  return {take_along_axis(x, indices, axis), indices};
}

/// The indices that sort the columns of a matrix by its last row, then by the one before, and so
/// on.
template <RealElement T>
Tensor<Index> lexsort(const Tensor<T>& keys) {
  if (keys.rank() != 2) detail::fail("lexsort: shape ", keys.shape(), " is not that of a matrix");
  Tensor<Index> order = arange(keys.shape(1));
  for (Index row = 0; row < keys.shape(0); ++row) order = order[argsort(keys[row][order])];
  return order;
}

}  // namespace llas
