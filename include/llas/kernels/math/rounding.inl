// Rounding to whole numbers of any size, and arithmetic that keeps its rounding errors.

/// Halves go to even.
template <Real T>
LLAS_INLINE Vec<T> round(Vec<T> x) {
  if constexpr (has_rounding) return round_nearest(x);
  constexpr T all_whole = T{1} * (Index{1} << fraction_bits<T>);
  const Vec<T> a = abs<T>(x);
  return a < all_whole ? with_sign_of<T>(x, as_rounded(a + all_whole) - all_whole) : x;
}

template <Real T>
LLAS_INLINE Vec<T> floor(Vec<T> x) {
  const Vec<T> nearest = round<T>(x);
  return nearest > x ? nearest - 1 : nearest;
}

template <Real T>
LLAS_INLINE Vec<T> ceil(Vec<T> x) {
  return -floor<T>(-x);
}

template <Real T>
LLAS_INLINE Vec<T> trunc(Vec<T> x) {
  return with_sign_of<T>(x, floor<T>(abs<T>(x)));
}

/// The unevaluated sum of two numbers, which has twice T's digits (Dekker, 1971).
template <Real T>
struct DoubleWord {
  Vec<T> high;
  Vec<T> low;
};

/// `a` must be 0, or at least as large as `b`.
template <Real T>
LLAS_INLINE DoubleWord<T> exact_sum(Vec<T> a, Vec<T> b) {
  const Vec<T> sum = as_rounded(a + b);
  return {sum, as_rounded(b - as_rounded(sum - a))};
}

template <Real T>
LLAS_INLINE DoubleWord<T> halves_of(Vec<T> x) {
  constexpr int dropped = fraction_bits<T> / 2 + 1;
  const auto high = bit_cast<Vec<T>>(bit_cast<UnsignedBits<T>>(x) >> dropped << dropped);
  return {high, as_rounded(x - high)};
}

template <Real T>
LLAS_INLINE DoubleWord<T> exact_product(Vec<T> a, Vec<T> b) {
  const Vec<T> product = in_register<T>(a * b);  // or the compiler fuses it into a later sum
  if constexpr (has_fma) return {product, fma(a, b, -product)};
  const DoubleWord<T> x = halves_of<T>(a);
  const DoubleWord<T> y = halves_of<T>(b);
  const Vec<T> first = as_rounded(as_rounded(x.high * y.high - product) + x.high * y.low);
  return {product, as_rounded(first + x.low * y.high) + x.low * y.low};
}

/// c - a·b, rounded once, for a product that is close to `c`.
template <Real T>
LLAS_INLINE Vec<T> less_product(Vec<T> c, Vec<T> a, Vec<T> b) {
  if constexpr (has_fma) return fma(-a, b, c);
  const DoubleWord<T> product = exact_product<T>(a, b);
  return as_rounded(c - product.high) - product.low;
}
