/// @file
/// Medians and quantiles, by selection and without a whole sort.
#pragma once

#include "llas/ops/order/sort.hpp"

namespace llas {
namespace detail {

/// The point that lies a `share` of the way from `a` to `b`, even if their distance is infinite.
inline double between(double a, double b, double share) {
  if (share == 0 || a == b) return a;
  if (share == 0.5 || !__builtin_isfinite(b - a)) return (1 - share) * a + share * b;
  return share < 0.5 ? a + share * (b - a) : b - (1 - share) * (b - a);
}

/// Moves the keys of NaN to the end, and counts the others.
template <RealElement T>
Index set_nan_aside(KeyOf<T>* keys, Index n) {
  using Key = KeyOf<T>;
  if constexpr (!std::integral<T>) {
    constexpr auto largest = __builtin_bit_cast(Key, infinity<Widened<T>>);
    Key most = largest;
    Fold<BinaryOp::maximum, Key>::add_rows({keys, 1, n, n}, 0, &most);
    if (most > largest)
      return std::remove_if(keys, keys + n, [](Key key) { return key > largest; }) - keys;
  }
  return n;
}

template <RealElement T, Real Share>
Tensor<Fractional<T>> quantiles(const char* operation, const Tensor<T>& x, const Tensor<Share>& q,
                                const Axes& axes, bool keepdims, bool skips_nan) {
  const Tensor<Share> shares = q.flatten();
  for (const double share : shares) {
    if (!(share >= 0 && share <= 1))
      fail(operation, ": q is ", share, ", which is not between 0 and 1");
  }
  const auto ascending = q.size() == 1 ? Tensor<Index>(q.size()) : argsort(shares);
  const AxisSet reduced(operation, axes, x.rank());
  Shape shape = q.shape();
  Axes order;
  for (int axis = 0; axis < x.rank(); ++axis) {
    if (!reduced.contains(axis)) order.push_back(axis);
    if (!reduced.contains(axis) || keepdims)
      shape.push_back(reduced.contains(axis) ? 1 : x.shape(axis));
  }
  for (const Index axis : axes) order.push_back(axis);
  Tensor<Fractional<T>> result = empty<Fractional<T>>(shape);
  if (result.empty()) return result;
  Tensor<KeyOf<T>> keys = sort_keys(x.permute(order), false, false);
  const Index rows = result.size() / q.size();
  const Index length = x.size() / rows;

  for_each_run(rows, length, [&](Index row, int /*threads*/) {
    KeyOf<T>* const run = keys.data() + row * length;
    const Index n = set_nan_aside<T>(run, length);
    Index settled = 0;  // the keys before it are no larger than the rest, and the last two in place
    for (const Index place : ascending) {
      double value = not_a_number<double>;
      if (n > 0 && (skips_nan || n == length)) {
        const double rank = shares(place) * static_cast<double>(n - 1);
        const auto below = static_cast<Index>(rank);
        const Index above = at_most(below + 1, n - 1);
        Quicksort(run).select({settled, n}, {below, above + 1});
        settled = above + 1;
        value = between(static_cast<double>(value_of_key<T>(run[below])),
                        static_cast<double>(value_of_key<T>(run[above])),
                        rank - static_cast<double>(below));
      }
      result.data()[place * rows + row] = static_cast<Fractional<T>>(value);
    }
  });
  return result;
}

}  // namespace detail

/// The quantile `q`, from 0 to 1, along `axes`, interpolated linearly between ranks. It is NaN if
/// any element is, or if there is none.
template <RealElement T>
Tensor<detail::Fractional<T>> quantile(const Tensor<T>& x, double q, const Axes& axes,
                                       bool keepdims = false) {
  return detail::quantiles("quantile", x, detail::as_tensor(q), axes, keepdims, false);
}

/// Several quantiles, whose axes come first: `quantile(x, {0.25, 0.75}, 0)`.
template <RealElement T, Real Q = double>
Tensor<detail::Fractional<T>> quantile(const Tensor<T>& x, const Tensor<Q>& q, const Axes& axes,
                                       bool keepdims = false) {
  return detail::quantiles("quantile", x, q, axes, keepdims, false);
}

/// A quantile of all elements.
template <RealElement T>
detail::Fractional<T> quantile(const Tensor<T>& x, double q) {
  return quantile(x, q, detail::all_axes(x.rank())).item();
}

/// Several quantiles of all elements.
template <RealElement T, Real Q = double>
Tensor<detail::Fractional<T>> quantile(const Tensor<T>& x, const Tensor<Q>& q) {
  return quantile(x, q, detail::all_axes(x.rank()));
}

/// The medians along `axes`: quantile() at a half.
template <RealElement T>
Tensor<detail::Fractional<T>> median(const Tensor<T>& x, const Axes& axes, bool keepdims = false) {
  return detail::quantiles("median", x, detail::as_tensor(0.5), axes, keepdims, false);
}

/// The median of all elements.
template <RealElement T>
detail::Fractional<T> median(const Tensor<T>& x) {
  return median(x, detail::all_axes(x.rank())).item();
}

/// The quantile `q`, from 0 to 1, along `axes`, of the elements that are not NaN.
template <RealElement T>
Tensor<detail::Fractional<T>> nanquantile(const Tensor<T>& x, double q, const Axes& axes,
                                          bool keepdims = false) {
  return detail::quantiles("nanquantile", x, detail::as_tensor(q), axes, keepdims, true);
}

/// Several quantiles, whose axes come first: `nanquantile(x, {0.25, 0.75}, 0)`.
template <RealElement T, Real Q = double>
Tensor<detail::Fractional<T>> nanquantile(const Tensor<T>& x, const Tensor<Q>& q, const Axes& axes,
                                          bool keepdims = false) {
  return detail::quantiles("nanquantile", x, q, axes, keepdims, true);
}

/// A quantile of all elements.
template <RealElement T>
detail::Fractional<T> nanquantile(const Tensor<T>& x, double q) {
  return nanquantile(x, q, detail::all_axes(x.rank())).item();
}

/// Several quantiles of all elements.
template <RealElement T, Real Q = double>
Tensor<detail::Fractional<T>> nanquantile(const Tensor<T>& x, const Tensor<Q>& q) {
  return nanquantile(x, q, detail::all_axes(x.rank()));
}

/// The medians along `axes`: nanquantile() at a half.
template <RealElement T>
Tensor<detail::Fractional<T>> nanmedian(const Tensor<T>& x, const Axes& axes,
                                        bool keepdims = false) {
  return detail::quantiles("nanmedian", x, detail::as_tensor(0.5), axes, keepdims, true);
}

/// The median of all elements.
template <RealElement T>
detail::Fractional<T> nanmedian(const Tensor<T>& x) {
  return nanmedian(x, detail::all_axes(x.rank())).item();
}

}  // namespace llas
