/// @file
/// Functions that are known by their samples: interpolation, slopes, integrals and filters.
#pragma once

#include "llas/ops/arrange/join.hpp"
#include "llas/ops/order/search.hpp"
#include "llas/ops/products/matmul.hpp"

namespace llas {

/// How much of a convolution to keep.
enum class ConvolveMode {
  full,   ///< Wherever the vectors overlap at all.
  same,   ///< The middle of that, as long as the longer vector.
  valid,  ///< Wherever one lies wholly within the other.
};

namespace detail {

/// `same` leaves out `rounding` more at the start where the two ends cannot lose equally many.
template <Element T>
Tensor<T> convolution(const char* operation, const Tensor<T>& a, const Tensor<T>& b,
                      ConvolveMode mode, Index rounding) {
  if (a.rank() != 1 || b.rank() != 1 || a.empty() || b.empty()) {
    fail(operation, ": shapes ", a.shape(), " and ", b.shape(),
         " are not those of vectors with elements");
  }
  const Tensor<T> signal = (a.size() < b.size() ? b : a).contiguous();
  const Tensor<T>& taps = a.size() < b.size() ? a : b;
  const Index n = signal.size();
  const Index m = taps.size();
  const Index skipped = mode == ConvolveMode::full   ? 0
                        : mode == ConvolveMode::same ? (m - 1 + rounding) / 2
                                                     : m - 1;
  Tensor<T> result(mode == ConvolveMode::full   ? n + m - 1
                   : mode == ConvolveMode::same ? n
                                                : n - m + 1);
  constexpr Index block = 2048;  // stays in the first-level cache
  const Tensor<T> reversed = taps.flip(0).clone();
  const int threads =
      threads_for(static_cast<double>(n) * static_cast<double>(m), tuning().grain.product_bytes);
  parallel_for(ceil_div(result.size(), block), threads, [&](Index task) {
    const Range outputs = intersection({task * block, (task + 1) * block}, {0, result.size()});
    if (m >= 64) {  // long enough for a dot product, whose sums are more accurate too
      for (Index i = outputs.begin; i < outputs.end; ++i) {
        const Index first = i + skipped - (m - 1);
        const Range part = intersection({first, first + m}, {0, n});
        result(i) = static_cast<T>(
            sum_vector<Term::product>(part.size(), wrapping(signal.data()) + part.begin, 1,
                                      wrapping(reversed.data()) + part.begin - first, 1));
      }
      return;
    }
    for (Index tap = 0; tap < m; ++tap) {
      const Range part = intersection(outputs, Range{0, n}.shifted(tap - skipped));
      if (part.size() == 0) continue;
      LLAS_DISPATCH_FOR(T, update_vectors<Update::add, Wrapping<T>>)(
          part.size(), wrapping(const_cast<T*>(signal.data())) + part.begin + skipped - tap, 1,
          wrapping(result.data()) + part.begin, 1, static_cast<Wrapping<T>>(taps(tap)), {});
    }
  });
  return result;
}

/// The gaps between the places of samples, lying along `axis` of a tensor of this shape.
template <Real T, RealElement Place>
Tensor<T> gaps_along(const char* operation, const Tensor<Place>& places, const Shape& shape,
                     int axis) {
  if (places.shape() != Shape{shape[axis]}) {
    fail(operation, ": places of shape ", places.shape(), " do not match axis ", axis, " of shape ",
         shape);
  }
  const auto exact =
      as_type<std::conditional_t<std::integral<Place>, Index, Widened<Place>>>(places);
  Tensor<T> gaps = as_type<T>(exact.slice(0, 1) - exact.slice(0, 0, -1));
  for (int later = axis + 1; later < shape.rank(); ++later) gaps = gaps.unsqueeze(-1);
  return gaps;
}

inline int gradient_axis(const Shape& shape, Index axis) {
  const int along = checked_axis("gradient", axis, shape.rank());
  if (shape[along] < 2)
    fail("gradient: axis ", axis, " of shape ", shape, " has fewer than two samples");
  return along;
}

}  // namespace detail

/// The piecewise linear function through (`places`, `values`) at `x`. The places must ascend.
/// Beyond them it is `left` or `right`, or else the nearest value.
template <RealElement X, RealElement Place = double, RealElement Value = double>
auto interp(const Tensor<X>& x, const Tensor<Place>& places, const Tensor<Value>& values,
            std::optional<double> left = {}, std::optional<double> right = {}) {
  using Result = detail::Fractional<detail::Promoted<Tensor<X>, Tensor<Value>>>;
  if (places.rank() != 1 || places.empty() || places.shape() != values.shape()) {
    detail::fail("interp: shapes ", places.shape(), " and ", values.shape(),
                 " are not those of equally long vectors with elements");
  }
  if (!detail::is_ascending(places)) detail::fail("interp: the places do not ascend");
  const auto knots = detail::as_type<double>(places).contiguous();
  const auto heights = detail::as_type<double>(values).contiguous();
  const Index last = places.size() - 1;
  const auto height_at = [=, xs = knots.data(), ys = heights.data(),
                          below = left.value_or(heights(0)),
                          above = right.value_or(heights(last))](double at, Index place) {
    const Index i = place - 1;
    if (place == 0) return below;
    if (at == xs[i]) return ys[i];
    if (i == last) return at > xs[i] ? above : at;
    const double slope = (ys[i + 1] - ys[i]) / (xs[i + 1] - xs[i]);
    return __builtin_isinf(ys[i]) ? ys[i] + ys[i + 1] : slope * (at - xs[i]) + ys[i];
  };
  return detail::map_places<SearchSide::right, double, Result>(
      knots, x, [=](double at, Index place) { return static_cast<Result>(height_at(at, place)); });
}

/// The same at one value.
template <RealElement Place = double, RealElement Value = double>
double interp(double x, const Tensor<Place>& places, const Tensor<Value>& values,
              std::optional<double> left = {}, std::optional<double> right = {}) {
  return interp(full<detail::WithParts<Value, double>>({}, x), places, values, left, right).item();
}

/// The slopes along `axis` of samples at `places`: central differences, and one-sided at the ends.
template <Element T, RealElement Place>
auto gradient(const Tensor<T>& y, const Tensor<Place>& places, Index axis = -1) {
  using Result = detail::Fractional<T>;
  const int along = detail::gradient_axis(y.shape(), axis);
  const auto gaps = detail::gaps_along<RealOf<Result>>("gradient", places, y.shape(), along);
  const Tensor<Result> values = detail::as_type<Result>(y);
  const Tensor<Result> slopes = (values.slice(along, 1) - values.slice(along, 0, -1)) / gaps;
  const auto share = gaps.slice(0, 1) / (gaps.slice(0, 1) + gaps.slice(0, 0, -1));
  return concat({slopes.slice(along, 0, 1),
                 share * slopes.slice(along, 0, -1) + (1 - share) * slopes.slice(along, 1),
                 slopes.slice(along, -1)},
                along);
}

/// The same for samples that lie `spacing` apart.
template <Element T>
auto gradient(const Tensor<T>& y, double spacing = 1, Index axis = -1) {
  using Result = detail::Fractional<T>;
  const int along = detail::gradient_axis(y.shape(), axis);
  const Tensor<Result> values = detail::as_type<Result>(y);
  const auto slope = [&](Slice to, Slice from, double distance) {
    return (values.slice(along, to.start, to.stop) - values.slice(along, from.start, from.stop)) /
           distance;
  };
  return concat({slope({1, 2}, {0, 1}, spacing), slope({2}, {0, -2}, 2 * spacing),
                 slope({-1}, {-2, -1}, spacing)},
                along);
}

/// The integrals along `axis` of samples that lie `spacing` apart, by the trapezoidal rule.
template <Element T>
auto trapezoid(const Tensor<T>& y, double spacing = 1, Index axis = -1) {
  detail::checked_axis("trapezoid", axis, y.rank());
  const Tensor<detail::Fractional<T>> values = detail::as_type<detail::Fractional<T>>(y);
  return sum(values.slice(axis, 1) + values.slice(axis, 0, -1), axis) * (spacing / 2);
}

/// The same for samples at `places`.
template <Element T, RealElement Place>
auto trapezoid(const Tensor<T>& y, const Tensor<Place>& places, Index axis = -1) {
  using Result = detail::Fractional<T>;
  const int along = detail::checked_axis("trapezoid", axis, y.rank());
  const auto gaps = detail::gaps_along<RealOf<Result>>("trapezoid", places, y.shape(), along);
  const Tensor<Result> values = detail::as_type<Result>(y);
  return sum((values.slice(along, 1) + values.slice(along, 0, -1)) * gaps, along) / 2;
}

/// The convolution of two vectors, which is the product of the polynomials that they list.
template <Element A, Element B = detail::Fractional<A>>
auto convolve(const Tensor<A>& a, const Tensor<B>& b, ConvolveMode mode = ConvolveMode::full) {
  using T = detail::Promoted<Tensor<A>, Tensor<B>>;
  return detail::convolution<T>("convolve", detail::as_type<T>(a), detail::as_type<T>(b), mode, 0);
}

/// For each shift k, the sum of a[i + k]·conj(b[i]).
template <Element A, Element B = detail::Fractional<A>>
auto correlate(const Tensor<A>& a, const Tensor<B>& b, ConvolveMode mode = ConvolveMode::valid) {
  using T = detail::Promoted<Tensor<A>, Tensor<B>>;
  return detail::convolution<T>("correlate", detail::as_type<T>(a),
                                conj(detail::as_type<T>(b)).flip(detail::all_axes(b.rank())), mode,
                                a.size() < b.size() ? 1 : 0);
}

/// The polynomial with these coefficients, highest power first, at each element of `x`.
template <Element C = double, Element X>
auto polyval(const Tensor<C>& coefficients, const Tensor<X>& x) {
  detail::check_vector("polyval", "the coefficients", coefficients.shape());
  Tensor<detail::Promoted<Tensor<C>, Tensor<X>>> result(x.shape());
  for (const C coefficient : coefficients) result.mul_(x).add_(coefficient);
  return result;
}

/// The same at one value.
template <Element C = double, Element X>
auto polyval(const Tensor<C>& coefficients, X x) {
  return polyval(coefficients, detail::as_tensor(x)).item();
}

}  // namespace llas
