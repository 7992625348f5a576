// A lane's result never depends on the other lanes.

template <Real T, std::size_t Terms>
LLAS_INLINE Vec<T> polynomial(Vec<T> x, const T (&coefficients)[Terms]) {
  Vec<T> sum = broadcast(coefficients[Terms - 1]);
  LLAS_UNROLL
  for (std::size_t i = 2; i <= Terms; ++i) sum = fma(sum, x, broadcast(coefficients[Terms - i]));
  return sum;
}

/// x + x³·P(x²).
template <Real T, std::size_t Terms>
LLAS_INLINE Vec<T> odd_series(Vec<T> x, const T (&coefficients)[Terms]) {
  const Vec<T> x2 = x * x;
  return fma(x, x2 * polynomial<T>(x2, coefficients), x);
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

/// Beyond ±this, e^x is 0 or infinite.
template <Real T>
inline constexpr T exp_limit = std::same_as<T, float> ? 104 : 746;

/// e^x·2^`Shift`, which is finite even where e^x alone is not.
template <Real T, int Shift = 0>
LLAS_INLINE Vec<T> exp(Vec<T> x) {
  // Masks make zeros common, so they are selected: an underflow would take Intel's slow path.
  const Bits<T> vanishes = x < -exp_limit<T>;
  x = vanishes ? Vec<T>{} : min(broadcast(exp_limit<T>), x);
  const Vec<T> n = round_nearest(x * log2_e<T>);
  const Vec<T> rest = subtract_multiple<T>(x, n, MathTables<T>::ln2);
  return vanishes
             ? Vec<T>{}
             : scale_any(polynomial<T>(rest, MathTables<T>::exp), Shift == 0 ? n : n + T{Shift});
}

/// A positive number as 2^n · (1 + f), with 1 + f between √½ and √2.
template <Real T>
struct LogParts {
  Vec<T> n;
  Vec<T> f;
};

template <Real T, bool MayBeSubnormal = true>
LLAS_INLINE LogParts<T> log_parts(Vec<T> x) {
  using Words = UnsignedBits<T>;
  constexpr int shift = fraction_bits<T>;
  constexpr T unit = T{1} * (Index{1} << shift);  // from here up, the last bit counts ones
  const Bits<T> subnormal = MayBeSubnormal ? x < smallest_normal<T> : Bits<T>{};
  const auto bits = bit_cast<Words>(subnormal ? x * unit : x);
  const auto one = bit_cast<Words>(broadcast(T{1}));
  const auto root_half = bit_cast<Words>(broadcast(static_cast<T>(0.7071067811865476)));
  const Words exponent = (bits + (one - root_half)) >> shift;
  return {bit_cast<Vec<T>>(exponent | bit_cast<Words>(broadcast(unit))) -
              (subnormal ? broadcast(unit + exponent_bias<T> + shift)
                         : broadcast(unit + exponent_bias<T>)),
          as_rounded(bit_cast<Vec<T>>(bits + one - (exponent << shift)) - 1)};
}

/// log(1 + f) - f. As log(1 + f) = 2 atanh(s) and 2s = f - s·f, the exact f is the leading term.
template <Real T>
LLAS_INLINE Vec<T> log_correction(Vec<T> f) {
  const Vec<T> s = f / (f + 2);
  const Vec<T> s2 = s * s;
  return s * fma(s2, polynomial<T>(s2, MathTables<T>::log), -f);
}

/// `logarithm` where x is positive and finite, and else what any logarithm of x is.
template <Real T>
LLAS_INLINE Vec<T> with_log_limits(Vec<T> x, Vec<T> logarithm) {
  const Vec<T> not_positive = x == 0 ? broadcast(-infinity<T>) : broadcast(not_a_number<T>);
  return x > 0 ? (x < infinity<T> ? logarithm : x) : not_positive;
}

/// n·ln 2 + f + `correction`.
template <Real T>
LLAS_INLINE Vec<T> log_from_parts(LogParts<T> parts, Vec<T> correction) {
  return fma(parts.n, broadcast(MathTables<T>::ln2[0]),
             parts.f + fma(parts.n, broadcast(MathTables<T>::ln2[1]), correction));
}

template <Real T>
LLAS_INLINE Vec<T> log(Vec<T> x) {
  const LogParts<T> parts = log_parts<T>(x);
  return with_log_limits<T>(x, log_from_parts<T>(parts, log_correction<T>(parts.f)));
}
