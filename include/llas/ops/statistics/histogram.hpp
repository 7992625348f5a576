/// @file
/// Counting whole numbers, and reals in bins.
#pragma once

#include "llas/ops/make/ranges.hpp"
#include "llas/ops/order/search.hpp"

namespace llas {

/// What histogram() returns.
template <Element Count, RealElement Edge>
struct Histogram {
  Tensor<Count> counts;  ///< One for each bin.
  Tensor<Edge> edges;  ///< One more. A bin includes its left edge, and the last its right one too.
};

namespace detail {

/// The length of bincount()'s result.
template <std::integral T>
Index bins_needed(const Tensor<T>& x, Index minlength) {
  check_vector("bincount", "x", x.shape());
  if (minlength < 0) fail("bincount: minlength is negative (", minlength, ")");
  if (x.empty()) return minlength;
  // As an unsigned number, a negative one is the largest.
  using Unsigned = std::make_unsigned_t<BoolAsByte<T>>;
  const std::uint64_t most =
      max(wrap(reinterpret_cast<const Unsigned*>(x.data()), x.shape(), x.strides()));
  if constexpr (std::is_signed_v<T>) {
    if (static_cast<T>(most) < 0)
      fail("bincount: an element is negative (", static_cast<T>(most), ")");
  }
  if (most >> 47 != 0) fail("bincount: an element is too large for memory (", most, ")");
  return at_least(static_cast<Index>(most) + 1, minlength);
}

/// The counts that `tally(part, counts)` makes of `n` elements. Each thread has counts of its own.
template <std::same_as<Index> Count>
Tensor<Count> tallied(Count n, Index bins, const std::invocable<Range, Count*> auto& tally) {
  const int threads = bins < n / 16 ? threads_for(n, Threading::math) : 1;
  Tensor<Count> counts(threads, bins + (threads > 1 ? 2 * cache_line_bytes / bytes_of<Index> : 0));
  parallel_for(threads, threads, [&](Index part) {
    tally(split_range(n, 1, threads, part), counts.data() + part * counts.stride(0));
  });
  return threads > 1 ? sum(counts.slice(1, 0, bins), 0) : counts[0];
}

/// The bin of each element, or the number of bins for one that lies in none.
template <RealElement T, RealElement Edge>
Tensor<Index> bins_of(const Tensor<T>& x, const Tensor<Edge>& edges) {
  using Common = Compared<Tensor<T>, Tensor<Edge>>;
  check_vector("histogram", "the edges", edges.shape());
  if (edges.size() < 2 || !is_ascending(edges))
    fail("histogram: there must be two or more edges, which ascend");
  const Index bins = edges.size() - 1;
  const auto bin_of = [bins, last = convert_element<Common>(edges(bins))](Common value,
                                                                          Index place) {
    return value == last ? bins - 1 : place == 0 ? bins : place - 1;
  };
  return map_places<SearchSide::right, Common, Index>(edges, x.flatten(), bin_of);
}

/// Arithmetic guesses each bin, and the edges, as they were rounded, have the last word.
template <RealElement T, Real Edge>
Tensor<Index> count_in_even_bins(const Tensor<T>& x, const Tensor<Edge>& edges) {
  const Index bins = edges.size() - 1;
  const Tensor<T> flat = x.flatten();
  return tallied(flat.size(), bins, [&](Range part, Index* counts) {
    const T* const values = flat.data();
    const Edge* const edge = edges.data();
    const Index stride = flat.stride(0);
    const Index top = bins - 1;
    const Edge first = edge[0];
    const Edge last = edge[bins];
    const double start = first / 2.0;  // halves, whose differences cannot overflow
    const double scale = static_cast<double>(bins) / (last / 2.0 - start);
    for (Index i = part.begin; i < part.end; ++i) {
      const auto value = convert_element<Edge>(values[i * stride]);
      if (!(value >= first && value <= last)) continue;
      const double guess = (value / 2.0 - start) * scale;
      Index bin = guess < static_cast<double>(top) ? static_cast<Index>(guess) : top;
      while (value < edge[bin]) --bin;
      while (value >= edge[bin + 1] && bin < top) ++bin;
      ++counts[bin];
    }
  });
}

/// The edges are worked out as `Precision`, as NumPy's are.
template <Real Precision, RealElement T>
Histogram<Index, Fractional<T>> even_histogram(const Tensor<T>& x, Index bins, Precision low,
                                               Precision high) {
  if (bins < 1) fail("histogram: the number of bins is ", bins);
  if (!(low <= high && __builtin_isfinite(low) && __builtin_isfinite(high))) {
    fail("histogram: the range from ", low, " to ", high, " is not finite, or runs backwards");
  }
  if (low == high) std::tie(low, high) = std::pair(low - Precision{0.5}, high + Precision{0.5});
  const Precision step = (high / 2 - low / 2) / static_cast<Precision>(bins);
  Tensor<Fractional<T>> edges =
      as_type<Fractional<T>>((arange<Precision>(bins + 1) * step + low / 2) * 2);
  edges(bins) = static_cast<Fractional<T>>(high);
  if (!all(edges.slice(0, 0, -1) < edges.slice(0, 1))) {
    fail("histogram: the range from ", low, " to ", high, " is too narrow for ", bins, " bins");
  }
  return {count_in_even_bins(x, edges), edges};
}

}  // namespace detail

/// How often each number from 0 up occurs in a vector. The result has at least `minlength`
/// elements.
template <std::integral T>
Tensor<Index> bincount(const Tensor<T>& x, Index minlength = 0) {
  return detail::tallied(x.size(), detail::bins_needed(x, minlength),
                         [&](detail::Range part, auto* counts) {
                           const T* const values = x.data();
                           const Index stride = x.stride(0);
#pragma GCC unroll 4
                           for (Index i = part.begin; i < part.end; ++i)
                             ++counts[values[i * stride]];
                         });
}

/// For each number, the sum of the weights at the places where it occurs, carried in double.
template <std::integral T, RealElement W>
Tensor<detail::Fractional<W>> bincount(const Tensor<T>& x, const Tensor<W>& weights,
                                       Index minlength = 0) {
  if (weights.shape() != x.shape()) {
    detail::fail("bincount: weights of shape ", weights.shape(), " do not match shape ", x.shape());
  }
  Tensor<double> totals(detail::bins_needed(x, minlength));
  for (Index i = 0; i < x.size(); ++i)
    totals.data()[x(i)] += detail::convert_element<double>(weights(i));
  return detail::as_type<detail::Fractional<W>>(totals);
}

/// Counts all elements in equal bins from `low` to `high`, and leaves out those beyond and NaN.
template <RealElement T>
Histogram<Index, detail::Fractional<T>> histogram(const Tensor<T>& x, Index bins, double low,
                                                  double high) {
  return detail::even_histogram(x, bins, low, high);
}

/// The same from the smallest element to the largest: `auto [counts, edges] = histogram(x, 20)`.
template <RealElement T>
Histogram<Index, detail::Fractional<T>> histogram(const Tensor<T>& x, Index bins = 10) {
  using Edge = detail::Fractional<T>;
  if (x.empty()) return histogram(x, bins, 0, 1);
  return detail::even_histogram(x, bins, static_cast<Edge>(min(x)), static_cast<Edge>(max(x)));
}

/// The same between given edges.
template <RealElement T, RealElement Edge = double>
Histogram<Index, Edge> histogram(const Tensor<T>& x, const Tensor<Edge>& edges) {
  return {bincount(detail::bins_of(x, edges), edges.size()).slice(0, 0, -1), edges.clone()};
}

/// Sums the elements' weights instead of counting them.
template <RealElement T, RealElement Edge = double, RealElement W>
Histogram<detail::Fractional<W>, Edge> histogram(const Tensor<T>& x, const Tensor<Edge>& edges,
                                                 const Tensor<W>& weights) {
  if (weights.shape() != x.shape()) {
    detail::fail("histogram: weights of shape ", weights.shape(), " do not match shape ",
                 x.shape());
  }
  return {bincount(detail::bins_of(x, edges), weights.flatten(), edges.size()).slice(0, 0, -1),
          edges.clone()};
}

}  // namespace llas
