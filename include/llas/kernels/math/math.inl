// Elementary functions. A lane's result never depends on the other lanes.

template <Real T, std::size_t Terms>
LLAS_INLINE Vec<T> polynomial(Vec<T> x, const T (&coefficients)[Terms]) {
  Vec<T> sum = broadcast(coefficients[Terms - 1]);
  LLAS_UNROLL
  for (std::size_t i = 2; i <= Terms; ++i) sum = fma(sum, x, broadcast(coefficients[Terms - i]));
  return sum;
}

/// x - n·c, for a constant c given in pieces that together are more precise than T.
template <Real T, std::size_t Pieces>
LLAS_INLINE Vec<T> subtract_multiple(Vec<T> x, Vec<T> n, const T (&pieces)[Pieces]) {
  LLAS_UNROLL
  for (std::size_t i = 0; i < Pieces; ++i) x = as_rounded(fma(n, broadcast(-pieces[i]), x));
  return x;
}

/// `magnitude`, which is not negative, with the sign of `x`.
template <Real T>
LLAS_INLINE Vec<T> with_sign_of(Vec<T> x, Vec<T> magnitude) {
  const auto sign = bit_cast<Bits<T>>(x) & bit_cast<Bits<T>>(broadcast(-T{0}));
  return bit_cast<Vec<T>>(bit_cast<Bits<T>>(magnitude) | sign);
}

/// 2^x, where the result is a normal number or x is NaN.
template <Real T>
LLAS_INLINE Vec<T> exp2_normal(Vec<T> x) {
  const Vec<T> n = round_nearest(x);
  return scale_normal(polynomial<T>(x - n, MathTables<T>::exp2), n);
}

template <Real T>
LLAS_INLINE Vec<T> exp(Vec<T> x) {
  // Beyond ±limit the result is 0 or infinite. Masks make such zeros common, so they are selected:
  // an underflow would take Intel's slow path.
  constexpr T limit = std::same_as<T, float> ? 104 : 746;
  const Bits<T> vanishes = x < -limit;
  x = vanishes ? Vec<T>{} : min(broadcast(limit), x);
  const Vec<T> n = round_nearest(x * log2_e<T>);
  const Vec<T> rest = subtract_multiple<T>(x, n, MathTables<T>::ln2);
  return vanishes ? Vec<T>{} : scale_any(polynomial<T>(rest, MathTables<T>::exp), n);
}

template <Real T>
LLAS_INLINE Vec<T> log(Vec<T> x) {
  using Int32s = UnsignedBits<T>;
  constexpr int shift = fraction_bits<T>;
  constexpr T unit = T{1} * (Index{1} << shift);  // from here up, the last bit counts ones
  const Bits<T> subnormal = x < smallest_normal<T>;
  const auto bits = bit_cast<Int32s>(subnormal ? x * unit : x);

  // x = 2^n · (1 + f), with 1 + f between √½ and √2.
  const auto one = bit_cast<Int32s>(broadcast(T{1}));
  const auto root_half = bit_cast<Int32s>(broadcast(static_cast<T>(0.7071067811865476)));
  const Int32s exponent = (bits + (one - root_half)) >> shift;
  const Vec<T> f = as_rounded(bit_cast<Vec<T>>(bits + one - (exponent << shift)) - 1);
  const Vec<T> n =
      bit_cast<Vec<T>>(exponent | bit_cast<Int32s>(broadcast(unit))) -
      (subnormal ? broadcast(unit + exponent_bias<T> + shift) : broadcast(unit + exponent_bias<T>));

  // log(1 + f) = 2 atanh(s), and 2s = f - s·f, which leaves the exact f as the leading term.
  const Vec<T> s = f / (f + 2);
  const Vec<T> s2 = s * s;
  const Vec<T> correction = s * fma(s2, polynomial<T>(s2, MathTables<T>::log), -f);
  const Vec<T> result = fma(n, broadcast(MathTables<T>::ln2[0]),
                            f + fma(n, broadcast(MathTables<T>::ln2[1]), correction));

  const Vec<T> not_positive = x == 0 ? broadcast(-infinity<T>) : broadcast(not_a_number<T>);
  return x > 0 ? (x < infinity<T> ? result : x) : not_positive;
}

template <Real T>
LLAS_INLINE Vec<T> tanh(Vec<T> x) {
  const Vec<T> a = min(broadcast(T{20}), abs<T>(x));  // tanh(20) rounds to 1
  const Vec<T> a2 = a * a;
  const Vec<T> near_zero = fma(a, a2 * polynomial<T>(a2, MathTables<T>::tanh), a);
  const Vec<T> far = 1 - 2 / (exp2_normal<T>(a * (2 * log2_e<T>)) + 1);
  return with_sign_of<T>(x, a < T{0.625} ? near_zero : far);
}

template <Real T>
LLAS_INLINE Vec<T> erf(Vec<T> x) {
  const Vec<T> a = min(broadcast(MathTables<T>::erf_limit), abs<T>(x));
  const Vec<T> near_zero = fma(a, polynomial<T>(a * a, MathTables<T>::erf), a);
  const Vec<T> far = 1 - exp2_normal<T>(polynomial<T>(as_rounded(a - 1), MathTables<T>::erf_tail));
  return with_sign_of<T>(x, a < 1 ? near_zero : far);
}

template <bool Cosine, Real T>
LLAS_INLINE Vec<T> sin_or_cos(Vec<T> x) {
  using Int32s = UnsignedBits<T>;
  constexpr int sign_bit = 8 * sizeof(T) - 1;
  const Vec<T> a = abs<T>(x);
  const Vec<T> n = round_nearest(a * static_cast<T>(0.6366197723675814));  // 2/π
  const Vec<T> r = subtract_multiple<T>(a, n, MathTables<T>::half_pi);
  const Vec<T> r2 = r * r;
  const Vec<T> sine = fma(r, r2 * polynomial<T>(r2, MathTables<T>::sin), r);
  const Vec<T> cosine = polynomial<T>(r2, MathTables<T>::cos);

  // The cosine is the sine one quadrant on.
  const auto quadrant = bit_cast<Int32s>(n + (integer_shifter<T> + T{Cosine}));
  const Int32s flip =
      (quadrant >> 1 << sign_bit) ^ (Cosine ? Int32s{} : bit_cast<Int32s>(x) ^ bit_cast<Int32s>(a));
  auto result = bit_cast<Vec<T>>(bit_cast<Int32s>((quadrant & 1) == 0 ? sine : cosine) ^ flip);

  if (max_lane<T>(max(a, Vec<T>{})) > MathTables<T>::trig_limit) [[unlikely]] {
    for (int i = 0; i < lanes<T>; ++i) {
      if (a[i] > MathTables<T>::trig_limit) result[i] = scalar_sin_or_cos<Cosine, T>(x[i]);
    }
  }
  return result;
}

template <Real T>
LLAS_INLINE Vec<T> sin(Vec<T> x) {
  return sin_or_cos<false, T>(x);
}

template <Real T>
LLAS_INLINE Vec<T> cos(Vec<T> x) {
  return sin_or_cos<true, T>(x);
}

template <MathFunction Function, Real T>
LLAS_INLINE Vec<T> evaluate(Vec<T> x) {
  if constexpr (Function == MathFunction::abs) return abs<T>(x);
  if constexpr (Function == MathFunction::negate) return -x;
  if constexpr (Function == MathFunction::sqrt) return sqrt(x);
  if constexpr (Function == MathFunction::exp) return exp<T>(x);
  if constexpr (Function == MathFunction::log) return log<T>(x);
  if constexpr (Function == MathFunction::tanh) return tanh<T>(x);
  if constexpr (Function == MathFunction::erf) return erf<T>(x);
  if constexpr (Function == MathFunction::sin) return sin<T>(x);
  if constexpr (Function == MathFunction::cos) return cos<T>(x);
}

/// y[i] = Function(x[i]) for `n` contiguous elements. `y` may be `x`.
template <MathFunction Function, Real T>
void map_math(Index n, const T* x, T* y) {
  Index i = 0;
  for (; i + lanes<T> <= n; i += lanes<T>) store(y + i, evaluate<Function, T>(load(x + i)));
  if (i < n) store_first(y + i, evaluate<Function, T>(load_first(x + i, n - i)), n - i);
}
