// Scaling by powers of two, for instruction sets that have no instruction for it.

/// value·2^n, for a whole n whose power of two is a normal number.
template <class V>
LLAS_INLINE V scale_normal(V value, V n) {
  using T = std::remove_cvref_t<decltype(value[0])>;
  const auto exponent = bit_cast<UnsignedBits<T>>(n + (integer_shifter<T> + exponent_bias<T>));
  return value * bit_cast<V>(exponent << fraction_bits<T>);
}

/// value·2^n for a whole n of up to twice that size, so that it can overflow or underflow.
template <class V>
LLAS_INLINE V scale_any(V value, V n) {
  const V first = round_nearest(n / 2);
  return scale_normal(as_rounded(scale_normal(value, first)), as_rounded(n - first));
}
