// Powers and hypotenuses. A result that T can hold exactly comes out exactly.

/// log(x) with as many bits beyond T's as y·log(x) may have before the point in a finite power.
template <Real T>
LLAS_INLINE DoubleWord<T> precise_log(Vec<T> x) {
  using Tables = MathTables<T>;
  const LogParts<T> parts = log_parts<T>(x);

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

/// e^x, whose only error of note is its last rounding.
template <Real T>
LLAS_INLINE Vec<T> precise_exp(DoubleWord<T> x) {
  using Tables = MathTables<T>;
  const Vec<T> high = max(broadcast(-exp_limit<T>), min(broadcast(exp_limit<T>), x.high));
  const Vec<T> low = high == x.high ? x.low : Vec<T>{};
  const Vec<T> n = round_nearest(high * log2_e<T>);
  const DoubleWord<T> r = exact_sum<T>(as_rounded(fma(n, broadcast(-Tables::ln2[0]), high)),
                                       fma(n, broadcast(-Tables::ln2[1]), low));
  const DoubleWord<T> linear = exact_sum<T>(broadcast(T{1}), r.high);
  const Vec<T> rest = fma(r.high * r.high, polynomial<T>(r.high, Tables::expm1),
                          fma(r.low, linear.high, linear.low));
  return scale_any(linear.high + as_rounded(rest), n);
}

/// x^y with C's results for zeros, infinities and negative bases, given `exponent` = y·log |x|.
template <Real T>
LLAS_INLINE Vec<T> any_power(Vec<T> x, Vec<T> y, DoubleWord<T> exponent) {
  const Vec<T> a = abs<T>(x);
  const Vec<T> limit = y * with_log_limits<T>(a, Vec<T>{});
  exponent.high = a > 0 ? (a < infinity<T> ? exponent.high : limit) : limit;
  exponent.high = abs<T>(y) < infinity<T> ? exponent.high : y * (a - 1);
  const Vec<T> size = y == 0 ? broadcast(T{1}) : precise_exp<T>(exponent);
  const Vec<T> of_one = y == y ? broadcast(T{1}) : x == 1 ? x : y;
  const Vec<T> positive = a == 1 ? of_one : size;

  const Vec<T> if_whole = round<T>(y / 2) * 2 == y ? positive : with_sign_of<T>(x, positive);
  const Vec<T> if_fraction =
      x < 0 ? (a < infinity<T> ? broadcast(not_a_number<T>) : positive) : positive;
  return round<T>(y) == y ? if_whole : if_fraction;
}

/// The powers of a chunk. Two short loops overlap their steps better than one long one does.
template <Real T>
LLAS_INLINE void pow_chunk(const T* x, const T* y, T* out) {
  constexpr Index vectors = chunk_elements / lanes<T>;
  DoubleWord<T> exponents[vectors];
  UnsignedBits<T> worst{};  // of the bases less the least one, and the exponents' sizes
  for (Index i = 0; i < vectors; ++i) {
    const Vec<T> base = load(x + i * lanes<T>);
    const Vec<T> power = load(y + i * lanes<T>);
    const DoubleWord<T> logarithm = precise_log<T>(abs<T>(base));
    exponents[i] = exact_product<T>(power, logarithm.high);
    exponents[i].low = fma(power, logarithm.low, exponents[i].low);
    worst = max(worst,
                max(bit_cast<UnsignedBits<T>>(base) - 1, bit_cast<UnsignedBits<T>>(abs<T>(power))));
  }
  using Word = std::make_unsigned_t<BitsOf<T>>;
  if (max_lane<Word>(worst) <
      bit_cast<Word>(infinity<T>) - 1) {  // all finite, and the bases positive
    for (Index i = 0; i < vectors; ++i) store(out + i * lanes<T>, precise_exp<T>(exponents[i]));
    return;
  }
  for (Index i = 0; i < vectors; ++i) {
    store(out + i * lanes<T>,
          any_power<T>(load(x + i * lanes<T>), load(y + i * lanes<T>), exponents[i]));
  }
}

template <Real T>
LLAS_INLINE Vec<T> hypot(Vec<T> x, Vec<T> y) {
  // Powers of two bring the larger side to where its square is a normal number.
  constexpr bool is_float = std::same_as<T, float>;
  constexpr T safe = is_float ? 0x1p40 : 0x1p400;
  constexpr T step = is_float ? 0x1p100 : 0x1p700;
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
