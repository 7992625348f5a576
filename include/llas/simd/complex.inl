// Arithmetic on vectors of complex numbers, so that kernels take them as they take reals. It is
// included in each instruction set's namespace.

/// Lane i is lane `(i & Keep) ^ Flip` of `parts`.
template <int Keep, int Flip, class V, int... Lane>
LLAS_INLINE V shuffle_parts(V parts, std::integer_sequence<int, Lane...> /*lanes*/) {
  return __builtin_shufflevector(parts, parts, ((Lane & Keep) ^ Flip)...);
}
template <class V>
LLAS_INLINE V swap_parts(V parts) {
  return shuffle_parts<~0, 1>(parts, LanesOf<V>{});
}
/// Each number's real (`Part` = 0) or imaginary part, in both of its lanes.
template <int Part, class V>
LLAS_INLINE V repeat_part(V parts) {
  return shuffle_parts<~1, Part>(parts, LanesOf<V>{});
}

/// Changes the sign of each real (`Part` = 0) or imaginary part, if `wanted`.
template <int Part, Real R>
LLAS_INLINE Vec<R> negate_part(Vec<R> parts, bool wanted = true) {
  using Word = std::make_unsigned_t<BitsOf<R>>;
  const auto sign = UnsignedBits<R>{} + (Word{wanted} << (8 * sizeof(R) - 1));
  const UnsignedBits<R> signs[2] = {Part == 0 ? sign : UnsignedBits<R>{},
                                    Part == 1 ? sign : UnsignedBits<R>{}};
  return bit_cast<Vec<R>>(bit_cast<UnsignedBits<R>>(parts) ^
                          alternate(signs[0], signs[1], LanesOf<Vec<R>>{}));
}

/// Of a vector or a single number, real or complex.
template <class V>
LLAS_INLINE V conjugate(V value, [[maybe_unused]] bool wanted = true) {
  if constexpr (Complex<V>) return detail::conjugate(value, wanted);
  return value;
}
template <class T>
LLAS_INLINE ComplexVec<T> conjugate(ComplexVec<T> z, bool wanted = true) {
  return {negate_part<1, RealOf<T>>(z.parts, wanted)};
}

/// The lanes of a vector of real or complex numbers, as reals.
template <class V>
LLAS_INLINE V real_lanes(V values) {
  return values;
}
template <class T>
LLAS_INLINE Vec<RealOf<T>> real_lanes(ComplexVec<T> values) {
  return values.parts;
}

template <ComplexOfReal T>
LLAS_INLINE Vec<T> load_first(const T* from, Index count) {
  return {load_first(as_parts(from), 2 * count)};
}
template <ComplexOfReal T>
LLAS_INLINE void store_first(T* to, Vec<T> value, Index count) {
  store_first(as_parts(to), value.parts, 2 * count);
}

template <class T>
LLAS_INLINE ComplexVec<T> operator+(ComplexVec<T> a, ComplexVec<T> b) {
  return {a.parts + b.parts};
}
template <class T>
LLAS_INLINE ComplexVec<T> operator-(ComplexVec<T> a, ComplexVec<T> b) {
  return {a.parts - b.parts};
}

/// Most of the shuffles fall on `a`, so the factor that a loop keeps goes first.
template <class T>
LLAS_INLINE ComplexVec<T> operator*(ComplexVec<T> a, ComplexVec<T> b) {
  const auto imaginary = negate_part<0, RealOf<T>>(repeat_part<1>(a.parts));
  return {fma(repeat_part<0>(a.parts), b.parts, imaginary * swap_parts(b.parts))};
}
template <class T>
LLAS_INLINE ComplexVec<T> operator*(T a, ComplexVec<T> b) {
  return broadcast(a) * b;
}

template <class T>
LLAS_INLINE ComplexVec<T> fma(ComplexVec<T> a, ComplexVec<T> b, ComplexVec<T> c) {
  const auto imaginary = negate_part<0, RealOf<T>>(repeat_part<1>(a.parts));
  return {fma(repeat_part<0>(a.parts), b.parts, fma(imaginary, swap_parts(b.parts), c.parts))};
}

/// a + i·b. It needs no constant, for which a full tile has no register to spare.
template <class V>
LLAS_INLINE V add_times_i(V a, V b) {
  const V swapped = swap_parts(b);
  return alternate(a - swapped, a + swapped, LanesOf<V>{});
}

/// A running sum of the products of vectors, from `start`.
template <class T>
struct ProductSum {
  Vec<T> sum;

  LLAS_INLINE static ProductSum from(Vec<T> start) { return {start}; }
  LLAS_INLINE void add(Vec<T> a, Vec<T> b) { sum = fma(a, b, sum); }
  [[nodiscard]] LLAS_INLINE Vec<T> value() const { return sum; }
};

/// The terms of a's real and imaginary parts are kept apart until the end, so `b` is never
/// shuffled. The factor that several sums share, or that a loop keeps, goes first.
template <ComplexOfReal T>
struct ProductSum<T> {
  Vec<RealOf<T>> of_real;
  Vec<RealOf<T>> of_imaginary;

  LLAS_INLINE static ProductSum from(Vec<T> start) { return {start.parts, Vec<RealOf<T>>{}}; }
  LLAS_INLINE void add(Vec<T> a, Vec<T> b) {
    of_real = fma(repeat_part<0>(a.parts), b.parts, of_real);
    of_imaginary = fma(repeat_part<1>(a.parts), b.parts, of_imaginary);
  }
  [[nodiscard]] LLAS_INLINE Vec<T> value() const { return {add_times_i(of_real, of_imaginary)}; }
};

/// As quotient() does it.
template <class T>
LLAS_INLINE ComplexVec<T> operator/(ComplexVec<T> a, ComplexVec<T> b) {
  using R = RealOf<T>;
  const Vec<R> real = repeat_part<0>(b.parts);
  const Vec<R> imaginary = repeat_part<1>(b.parts);
  const auto real_leads = abs<R>(real) >= abs<R>(imaginary);
  const Vec<R> larger = real_leads ? real : imaginary;
  const Vec<R> smaller = real_leads ? imaginary : real;
  const Vec<R> one = broadcast(R{1});
  const Vec<R> ratio = smaller / (larger == 0 ? one : larger);
  const ComplexVec<T> turn{
      alternate(real_leads ? one : ratio, real_leads ? -ratio : -one, LanesOf<Vec<R>>{})};
  return {(turn * a).parts / fma(smaller, ratio, larger)};
}

template <class T, class V>
LLAS_INLINE T sum_pairs(V parts) {
  if constexpr (sizeof(V) == sizeof(T)) {
    return {parts[0], parts[1]};
  } else {
    return sum_pairs<T>(half<0>(parts) + half<1>(parts));
  }
}
template <class T>
LLAS_INLINE T sum_lanes(ComplexVec<T> value) {
  return sum_pairs<T>(value.parts);
}

/// Conjugates `count` elements in place, if they are complex and it is `wanted`.
template <class T>
LLAS_INLINE void conjugate_run(T* data, Index count, bool wanted) {
  if constexpr (Complex<T>) {
    if (!wanted) return;
    for (; count >= lanes<T>; count -= lanes<T>, data += lanes<T>)
      store(data, conjugate(load(data)));
    for (Index i = 0; i < count; ++i) data[i] = conjugate(data[i]);
  }
}
