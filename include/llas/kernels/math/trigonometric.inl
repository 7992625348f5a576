// The circular functions and their inverses.

/// The sine, the cosine or the tangent.
template <MathFunction Function, Real T>
LLAS_INLINE Vec<T> circular(Vec<T> x) {
  using Words = UnsignedBits<T>;
  constexpr bool is_cosine = Function == MathFunction::cos;
  constexpr bool is_tangent = Function == MathFunction::tan;
  constexpr int sign_bit = 8 * sizeof(T) - 1;
  const Vec<T> a = abs<T>(x);
  const Vec<T> n = round_nearest(a * static_cast<T>(0.6366197723675814));  // 2/π
  const Vec<T> r = subtract_multiple<T>(a, n, MathTables<T>::half_pi);
  const Vec<T> sine = odd_series<T>(r, MathTables<T>::sin);
  const Vec<T> cosine = polynomial<T>(r * r, MathTables<T>::cos);

  // The cosine is the sine one quadrant on.
  const auto quadrant = bit_cast<Words>(n + (integer_shifter<T> + T{is_cosine}));
  const auto is_even = (quadrant & 1) == 0;
  Vec<T> size = is_even ? sine : cosine;
  if constexpr (is_tangent) size /= is_even ? cosine : sine;
  const Words flip = (quadrant >> (is_tangent ? 0 : 1) << sign_bit) ^
                     (is_cosine ? Words{} : bit_cast<Words>(x) ^ bit_cast<Words>(a));
  auto result = bit_cast<Vec<T>>(bit_cast<Words>(size) ^ flip);

  if (max_lane<T>(max(a, Vec<T>{})) > MathTables<T>::trig_limit) [[unlikely]] {
    for (int i = 0; i < lanes<T>; ++i) {
      if (a[i] > MathTables<T>::trig_limit)
        result[i] = static_cast<T>(scalar_circular<Function>(x[i]));
    }
  }
  return result;
}

/// `turns`·π - angle, with more digits of π than T holds.
template <Real T>
LLAS_INLINE Vec<T> pi_times_less(T turns, Vec<T> angle) {
  return turns * MathTables<T>::pi[0] - as_rounded(angle - turns * MathTables<T>::pi[1]);
}

/// asin(a) up to a half, and acos(a) / 2 from there to 1.
template <Real T>
LLAS_INLINE Vec<T> reduced_asin(Vec<T> a) {
  const Bits<T> is_small = a <= T{0.5};
  const Vec<T> square = is_small ? a * a : (1 - a) / 2;
  const Vec<T> root = is_small ? a : sqrt(square);
  return fma(root, square * polynomial<T>(square, MathTables<T>::asin), root);
}

template <Real T>
LLAS_INLINE Vec<T> asin(Vec<T> x) {
  const Vec<T> a = abs<T>(x);
  const Vec<T> angle = reduced_asin<T>(a);
  return with_sign_of<T>(x, a <= T{0.5} ? angle : pi_times_less<T>(0.5, 2 * angle));
}

template <Real T>
LLAS_INLINE Vec<T> acos(Vec<T> x) {
  const Vec<T> a = abs<T>(x);
  const Vec<T> angle = reduced_asin<T>(a);
  const Vec<T> outer = x < 0 ? pi_times_less<T>(1, 2 * angle) : 2 * angle;
  return a <= T{0.5} ? pi_times_less<T>(0.5, with_sign_of<T>(x, angle)) : outer;
}

/// The angle of a point in the first quadrant.
template <Real T>
LLAS_INLINE Vec<T> first_quadrant_angle(Vec<T> y, Vec<T> x) {
  const Bits<T> is_steep = y > x;
  const Vec<T> flat = odd_series<T>((is_steep ? x : y) / (is_steep ? y : x), MathTables<T>::atan);
  const Vec<T> diagonal = x == 0 ? Vec<T>{} : broadcast(MathTables<T>::pi[0] / 4);
  return x == y ? diagonal : is_steep ? pi_times_less<T>(0.5, flat) : flat;
}

template <Real T>
LLAS_INLINE Vec<T> atan(Vec<T> x) {
  return with_sign_of<T>(x, first_quadrant_angle<T>(abs<T>(x), broadcast(T{1})));
}

template <Real T>
LLAS_INLINE Vec<T> atan2(Vec<T> y, Vec<T> x) {
  const Vec<T> angle = first_quadrant_angle<T>(abs<T>(y), abs<T>(x));
  return with_sign_of<T>(y, bit_cast<Bits<T>>(x) < 0 ? pi_times_less<T>(1, angle) : angle);
}
