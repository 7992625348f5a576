/// @file
/// Distinct values and sets of them. All NaN count as one value, which is the largest.
#pragma once

#include "llas/ops/arrange/join.hpp"
#include "llas/ops/arrange/views.hpp"
#include "llas/ops/elementwise/logic.hpp"
#include "llas/ops/order/search.hpp"
#include "llas/ops/order/sort.hpp"
#include "llas/ops/reduce/scan.hpp"

namespace llas {

/// What unique_counts() returns.
template <RealElement T>
struct UniqueCounts {
  Tensor<T> values;      ///< The distinct values, ascending.
  Tensor<Index> counts;  ///< How often each occurs.
};

/// What unique_all() returns.
template <RealElement T>
struct UniqueAll {
  Tensor<T> values;               ///< The distinct values, ascending.
  Tensor<Index> indices;          ///< Where each first occurs, in row-major order.
  Tensor<Index> inverse_indices;  ///< For each element, its value's place in `values`.
  Tensor<Index> counts;           ///< How often each occurs.
};

namespace detail {

/// A mask of the sorted slices along the first axis that differ from the one before.
template <RealElement T>
Tensor<bool> starts_of_ties(const Tensor<T>& sorted) {
  const auto differ = [](Widened<T> a, Widened<T> b) {
    return ((a != b) & ((a == a) | (b == b))) != 0;
  };
  const Tensor<bool> changes =
      map_vectors<Widened<T>>("unique", differ, sorted.slice(0, 1), sorted.slice(0, 0, -1));
  Tensor<bool> starts = full({sorted.shape(0)}, true);
  starts.slice(0, 1).copy_(sorted.rank() == 1 ? changes
                                              : any(changes, axes_between(1, sorted.rank())));
  return starts;
}

/// The lengths of the runs that start at `firsts`, of which the last ends at `end`.
template <std::same_as<Index> Position>
Tensor<Index> run_lengths(const Tensor<Position>& firsts, Index end) {
  return diff(concat({firsts, full({1}, Position{end})}));
}

/// The distinct slices along the first axis, given the order that sorts them.
template <RealElement T, std::same_as<Index> Position>
UniqueAll<T> unique_in_order(const Tensor<T>& x, const Tensor<Position>& order) {
  const auto starts = starts_of_ties(x[order]);
  const auto firsts = flatnonzero(starts);
  const auto indices = take(order, firsts);
  return {x[indices], indices, empty_like(order).put_(order, cumsum(starts) - 1),
          run_lengths(firsts, order.size())};
}

}  // namespace detail

/// The distinct values, ascending.
template <RealElement T>
Tensor<T> unique(const Tensor<T>& x) {
  const Tensor<T> sorted = sort(x.flatten());
  return sorted[detail::starts_of_ties(sorted)];
}

/// The distinct values and their counts: `auto [values, counts] = unique_counts(labels)`.
template <RealElement T>
UniqueCounts<T> unique_counts(const Tensor<T>& x) {
  const Tensor<T> sorted = sort(x.flatten());
  const auto firsts = flatnonzero(detail::starts_of_ties(sorted));
  return {sorted[firsts], detail::run_lengths(firsts, x.size())};
}

/// The distinct values, where they first occur, each element's place among them, and their counts.
template <RealElement T>
UniqueAll<T> unique_all(const Tensor<T>& x) {
  const Tensor<T> flat = x.flatten();
  UniqueAll<T> result = detail::unique_in_order(flat, argsort(flat));
  result.inverse_indices = result.inverse_indices.reshape(x.shape());
  return result;
}

/// The same of whole slices along `axis`, such as the rows of a matrix.
template <RealElement T>
UniqueAll<T> unique_all(const Tensor<T>& x, Index axis) {
  const Tensor<T> slices = moveaxis(x, detail::checked_axis("unique", axis, x.rank()), 0);
  const Tensor<T> rows = slices.reshape(
      {slices.shape(0), detail::extents_between(slices.shape(), 1, x.rank()).numel()});
  UniqueAll<T> result = detail::unique_in_order(slices, lexsort(rows.transpose().flip(0)));
  result.values = moveaxis(result.values, 0, axis).contiguous();
  return result;
}

/// The distinct slices along `axis`.
template <RealElement T>
Tensor<T> unique(const Tensor<T>& x, Index axis) {
  return unique_all(x, axis).values;
}

/// A mask of the elements of `x` that equal one of `members`. NaN equals nothing.
template <RealElement A,
          RealElement B = std::conditional_t<std::integral<A>, Index, detail::Widened<A>>>
Tensor<bool> isin(const Tensor<A>& x, const Tensor<B>& members) {
  using T = detail::Compared<Tensor<A>, Tensor<B>>;
  if (members.empty()) return zeros<bool>(x.shape());
  const Tensor<T> flat = detail::as_type<T>(members).flatten();
  if constexpr (Integer<T>) {  // a table is quicker, if it is no larger than the job
    const auto least = static_cast<std::uint64_t>(min(flat));
    const std::uint64_t span = static_cast<std::uint64_t>(max(flat)) - least;
    if (span < 8 * static_cast<std::uint64_t>(x.size() + members.size())) {
      Tensor<bool> table(span + 2);  // the last entry stands for all that lies outside
      bool* const has = table.data();
      const auto entry = [=](T value) {
        return std::min(static_cast<std::uint64_t>(value) - least, span + 1);
      };
      for (const T member : flat) has[entry(member)] = true;
      return detail::map_scalars<T>("isin", [=](T value) { return has[entry(value)]; }, x);
    }
  }
  const Tensor<T> sorted = sort(flat);
  const auto is_there = [first = sorted.data(), last = sorted.size() - 1](T value, Index place) {
    return first[detail::at_most(place, last)] == value;
  };
  return detail::map_places<SearchSide::left, T, bool>(sorted, x, is_there);
}

/// The distinct values that either tensor has.
template <RealElement T>
Tensor<T> union1d(const Tensor<T>& a, const Tensor<T>& b) {
  return unique(concat({a.flatten(), b.flatten()}));
}

/// The distinct values that both have.
template <RealElement T>
Tensor<T> intersect1d(const Tensor<T>& a, const Tensor<T>& b) {
  return unique(a[isin(a, b)]);
}

/// The distinct values of `a` that `b` lacks.
template <RealElement T>
Tensor<T> setdiff1d(const Tensor<T>& a, const Tensor<T>& b) {
  return unique(a[!isin(a, b)]);
}

}  // namespace llas
