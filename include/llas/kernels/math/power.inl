// Powers and hypotenuses. A result that T can hold exactly comes out exactly.

/// log(x) with as many bits beyond T's as y·log(x) may have before the point in a finite power.
template <Real T>
LLAS_INLINE DoubleWord<T> precise_log(LogParts<T> parts) {
  using Tables = MathTables<T>;

  // log(1 + f) = 2s + 2s³/3 + ..., where s = f / (2 + f).
  const Vec<T> reciprocal = 1 / (2 + parts.f);
  const Vec<T> s = in_register<T>(parts.f * reciprocal);
  const Vec<T> twice = s + s;
  const Vec<T> s_low = less_product<T>(as_rounded(parts.f - twice), s, parts.f) * reciprocal;
  const DoubleWord<T> s2 = exact_product<T>(s, s);
  const DoubleWord<T> s3 = exact_product<T>(s2.high, s);
  const Vec<T> tail = polynomial<T>(s2.high, Tables::log_tail);
  DoubleWord<T> sum = exact_sum<T>(parts.n * Tables::ln2[0], twice);
  sum.low = fma(parts.n, broadcast(Tables::ln2[1]), sum.low);
  if constexpr (std::same_as<T,
                             float>) {  // whose powers overflow before the cubic term's error shows
    const Vec<T> rest = s3.high * fma(s2.high, tail, broadcast(Tables::two_thirds[0]));
    return exact_sum<T>(sum.high, rest + fma(s_low, fma(twice, s, broadcast(T{2})), sum.low));
  }
  const DoubleWord<T> cubic = exact_product<T>(s3.high, broadcast(Tables::two_thirds[0]));
  const DoubleWord<T> series = exact_sum<T>(sum.high, cubic.high);
  const Vec<T> slope = 2 + 2 * fma(s2.high, s2.high, s2.high);
  Vec<T> low = fma(fma(s2.low, s, s3.low), broadcast(Tables::two_thirds[0]), cubic.low);
  low = fma(s_low, slope, low + (series.low + sum.low));
  return exact_sum<T>(series.high,
                      fma(s3.high, fma(s2.high, tail, broadcast(Tables::two_thirds[1])), low));
}

template <Real T>
LLAS_INLINE DoubleWord<T> times_log(Vec<T> y, LogParts<T> x) {
  const DoubleWord<T> logarithm = precise_log<T>(x);
  const DoubleWord<T> product = exact_product<T>(y, logarithm.high);
  return {product.high, fma(y, logarithm.low, product.low)};
}

/// e^x, whose only error of note is its last rounding. The low word must be small.
template <Real T>
LLAS_INLINE Vec<T> precise_exp(DoubleWord<T> x) {
  using Tables = MathTables<T>;
  const Vec<T> high = max(broadcast(-exp_limit<T>), min(broadcast(exp_limit<T>), x.high));
  const Vec<T> n = round_nearest(high * log2_e<T>);
  const Vec<T> r_high = as_rounded(fma(n, broadcast(-Tables::ln2[0]), high));
  const Vec<T> r_low = fma(n, broadcast(-Tables::ln2[1]), x.low);
  const Vec<T> r = r_high + r_low;
  const DoubleWord<T> linear = exact_sum<T>(broadcast(T{1}), r_high);
  return scale_any(
      linear.high + as_rounded(fma(r * r, polynomial<T>(r, Tables::expm1), r_low + linear.low)), n);
}

/// With C's results for zeros, infinities and negative bases.
template <Real T>
LLAS_INLINE Vec<T> pow(Vec<T> x, Vec<T> y) {
  const Vec<T> a = abs<T>(x);
  DoubleWord<T> exponent = times_log<T>(y, log_parts<T>(a));
  const Vec<T> limit = y * with_log_limits<T>(a, Vec<T>{});
  exponent.high = a > 0 ? (a < infinity<T> ? exponent.high : limit) : limit;
  exponent.high = abs<T>(y) < std::numeric_limits<T>::max() / 1024 ? exponent.high : y * (a - 1);
  exponent.low = abs<T>(exponent.high) < exp_limit<T> ? exponent.low : Vec<T>{};
  const Vec<T> size = y == 0 ? broadcast(T{1}) : precise_exp<T>(exponent);
  const Vec<T> of_one = y == y ? broadcast(T{1}) : x == 1 ? x : y;
  const Vec<T> positive = a == 1 ? of_one : size;

  const Vec<T> if_whole = round<T>(y / 2) * 2 == y ? positive : with_sign_of<T>(x, positive);
  const Vec<T> if_fraction =
      x < 0 ? (a < infinity<T> ? broadcast(not_a_number<T>) : positive) : positive;
  return round<T>(y) == y ? if_whole : if_fraction;
}

/// The powers of a chunk. Positive normal bases with moderate exponents need none of pow's cases.
template <Real T>
LLAS_INLINE void pow_chunk(const T* x, const T* y, T* out) {
  using Word = std::make_unsigned_t<BitsOf<T>>;
  constexpr Index vectors = chunk_elements / lanes<T>;
  constexpr auto least = __builtin_bit_cast(Word, smallest_normal<T>);
  constexpr Word span = __builtin_bit_cast(Word, infinity<T>) - least;
  constexpr Word lift = span - __builtin_bit_cast(Word, T{1 << 14});
  UnsignedBits<T> worst{};
  for (Index i = 0; i < chunk_elements; i += lanes<T>) {
    worst = max(worst, max(bit_cast<UnsignedBits<T>>(load(x + i)) - least,
                           bit_cast<UnsignedBits<T>>(abs<T>(load(y + i))) + lift));
  }
  if (max_lane<Word>(worst) >= span) {
    for (Index i = 0; i < chunk_elements; i += lanes<T>)
      store(out + i, pow<T>(load(x + i), load(y + i)));
    return;
  }
  DoubleWord<T> exponents[vectors];  // two short loops overlap their steps better than a long one
  for (Index i = 0; i < vectors; ++i)
    exponents[i] =
        times_log<T>(load(y + i * lanes<T>), log_parts<T, false>(load(x + i * lanes<T>)));
  for (Index i = 0; i < vectors; ++i) store(out + i * lanes<T>, precise_exp<T>(exponents[i]));
}

template <Real T>
LLAS_INLINE Vec<T> hypot(Vec<T> x, Vec<T> y) {
  // Powers of two bring the larger side to where its square is a normal number.
  constexpr bool is_float = std::same_as<T, float>;
  constexpr auto safe = static_cast<T>(is_float ? 0x1p40 : 0x1p400);
  constexpr auto step = static_cast<T>(is_float ? 0x1p100 : 0x1p700);
  const Vec<T> a = abs<T>(x);
  const Vec<T> b = abs<T>(y);
  const Vec<T> larger = max(a, b);
  const Vec<T> scale = larger > safe       ? broadcast(1 / step)
                       : larger < 1 / safe ? broadcast(step)
                                           : broadcast(T{1});
  const Vec<T> back = larger > safe       ? broadcast(step)
                      : larger < 1 / safe ? broadcast(1 / step)
                                          : broadcast(T{1});
  const Vec<T> first = as_rounded(a * scale);
  const Vec<T> second = as_rounded(b * scale);
  const Vec<T> result = sqrt(fma(first, first, second * second)) * back;
  return a == infinity<T> ? a : b == infinity<T> ? b : result;
}

/// An estimate from the logarithm, and one step of Newton's method.
template <Real T>
LLAS_INLINE Vec<T> cbrt(Vec<T> x) {
  const Vec<T> a = abs<T>(x);
  const Vec<T> estimate = exp<T>(log<T>(a) / 3);
  const Vec<T> root = estimate - as_rounded(estimate - a / (estimate * estimate)) / 3;
  return a > 0 ? (a < infinity<T> ? with_sign_of<T>(x, root) : x) : x;
}
