/// @file
/// Finding values in a sorted vector.
#pragma once

#include "llas/ops/elementwise/compare.hpp"
#include "llas/ops/reduce/reduce.hpp"

namespace llas {

/// Which of several equal elements searchsorted() finds.
enum class SearchSide {
  left,   ///< The first.
  right,  ///< The place after the last.
};

namespace detail {

/// The type in which the elements of two tensors are compared.
template <class A, class B>
using Compared =
    std::conditional_t<Comparison<A, B>::whole, Promoted<A, B>, typename Comparison<A, B>::Common>;

/// For each of `Count` values, how many elements satisfy `precedes(element, value)`. The searches
/// take no branch on the data, and hide each other's waits for memory.
template <int Count, bool IsDense, Element S, class T>
void search_together(const Tensor<S>& sorted, const T* values, Index* counts,
                     const auto& precedes) {
  const Index stride = IsDense ? 1 : sorted.strides()[0];
  const S* firsts[Count];  // of the elements among which each search goes on
  LLAS_UNROLL
  for (const S*& first : firsts) first = sorted.data();
  Index n = sorted.size();
  for (; n > 1; n -= n / 2) {
    const Index step = n / 2 * stride;
    LLAS_UNROLL
    for (int i = 0; i < Count; ++i) {
      const S* const middle = firsts[i] + step;
      firsts[i] = __builtin_expect_with_probability(
                      precedes(convert_element<T>(*middle), values[i]), true, 0.5)
                      ? middle
                      : firsts[i];
    }
  }
  LLAS_UNROLL
  for (int i = 0; i < Count; ++i) {
    const Index offset = firsts[i] - sorted.data();
    counts[i] = offset / stride + (n == 1 && precedes(convert_element<T>(*firsts[i]), values[i]));
  }
}

/// The stride of `sorted` is not 0. NaN counts as the largest value.
template <SearchSide Side, Element S, class T>
void search_each(const Tensor<S>& sorted, const T* values, Index count, Index* places) {
  constexpr int together = 12;
  const auto precedes = [](T element, T value) {
    return Side == SearchSide::left ? element < value : element <= value;
  };
  const Index whole = sorted.stride(0) == 1 ? count - count % together : 0;
  Index i = 0;
  for (; i < whole; i += together)
    search_together<together, true>(sorted, values + i, places + i, precedes);
  for (; i < count; ++i) search_together<1, false>(sorted, values + i, places + i, precedes);
  for (i = 0; Real<T> && i < count; ++i) {
    if (values[i] == values[i]) continue;
    search_together<1, false>(sorted, values + i, places + i, [](T element, T /*nan*/) {
      return Side == SearchSide::right || element == element;
    });
  }
}

/// `function(value, place)` of each element of `x`, read as T, and of its place in `sorted`.
template <SearchSide Side, Element T, Element Out, Element S, Element From>
Tensor<Out> map_places(const Tensor<S>& sorted, const Tensor<From>& x,
                       const std::invocable<T, Index> auto& function) {
  const bool repays_copy = x.size() > sorted.size() / 64 && sorted.stride(0) != 1;
  const Tensor<S> table = repays_copy || sorted.stride(0) == 0 ? sorted.clone() : sorted;
  Tensor<Out> result = empty<Out>(x.shape());
  const auto search_tile = [&](const OperandTile& tile) {
    const bool repeats = tile.operands[1].col_stride == 0;
    const Index count = repeats ? 1 : tile.cols;
    const Scratch<Index> places(count);
    for (Index row = 0; row < tile.rows; ++row) {
      const T* values = tile.operands[1].row<T>(row);
      Out* out = tile.operands[0].row<Out>(row);
      search_each<Side>(table, values, count, places.data());
      for (Index i = 0; i < count; ++i) out[i] = function(values[i], places.data()[i]);
      if (repeats) fill_run(out, tile.cols, *out);
    }
  };
  for_each_staged_tile({Input<Out>("", result), Input<T>("", x)}, Takes::long_runs,
                       Threading::scalar, search_tile);
  return result;
}

inline void check_vector(const char* operation, const char* name, const Shape& shape) {
  if (shape.rank() != 1) fail(operation, ": ", name, " must be a vector, but has shape ", shape);
}

/// Whether no element of a vector is NaN, or less than the one before.
template <RealElement T>
bool is_ascending(const Tensor<T>& x) {
  return all(x.slice(0, 0, -1) <= x.slice(0, 1));
}

}  // namespace detail

/// Where each value would go in a vector that is in sort()'s order.
template <RealElement S, RealElement V>
Tensor<Index> searchsorted(const Tensor<S>& sorted, const Tensor<V>& values,
                           SearchSide side = SearchSide::left) {
  using T = detail::Compared<Tensor<S>, Tensor<V>>;
  detail::check_vector("searchsorted", "the sorted tensor", sorted.shape());
  const auto place_of = [](T /*value*/, Index place) { return place; };
  return side == SearchSide::left
             ? detail::map_places<SearchSide::left, T, Index>(sorted, values, place_of)
             : detail::map_places<SearchSide::right, T, Index>(sorted, values, place_of);
}

/// Where one value would go.
template <RealElement S, RealElement V>
Index searchsorted(const Tensor<S>& sorted, V value, SearchSide side = SearchSide::left) {
  return searchsorted(sorted, detail::as_tensor(value), side).item();
}

/// For each element, the i with bins[i - 1] ≤ x < bins[i], or with `right` bins[i - 1] < x ≤
/// bins[i]. The bins may descend too.
template <RealElement T, RealElement B = double>
Tensor<Index> digitize(const Tensor<T>& x, const Tensor<B>& bins, bool right = false) {
  detail::check_vector("digitize", "bins", bins.shape());
  const SearchSide side = right ? SearchSide::left : SearchSide::right;
  if (detail::is_ascending(bins)) return searchsorted(bins, x, side);
  if (!detail::is_ascending(bins.flip(0)))
    detail::fail("digitize: the bins neither ascend nor descend");
  return bins.size() - searchsorted(bins.flip(0), x, side);
}

/// The same for one value.
template <RealElement T, RealElement B = double>
Index digitize(T x, const Tensor<B>& bins, bool right = false) {
  return digitize(detail::as_tensor(x), bins, right).item();
}

}  // namespace llas
