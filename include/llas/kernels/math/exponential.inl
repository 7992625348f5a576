// The relatives of exp and log.

template <Real T>
LLAS_INLINE Vec<T> exp2(Vec<T> x) {
  constexpr T limit = exponent_bias<T> + fraction_bits<T> + 2;
  x = max(broadcast(-limit), min(broadcast(limit), x));
  const Vec<T> n = round_nearest(x);
  const Vec<T> rest = as_rounded(x - n) * ln_2<T>;
  return scale_any(polynomial<T>(rest, MathTables<T>::exp), n);
}

template <Real T>
LLAS_INLINE Vec<T> expm1(Vec<T> x) {
  constexpr T overflows = std::same_as<T, float> ? 89 : 710;
  x = max(broadcast(T{-40}), min(broadcast(overflows), x));
  const Vec<T> n = round_nearest(x * log2_e<T>);
  const Vec<T> r = subtract_multiple<T>(x, n, MathTables<T>::ln2);
  const Vec<T> near = fma(r * r, polynomial<T>(r, MathTables<T>::expm1), r);
  const Vec<T> half_power = scale_normal(broadcast(T{1}), as_rounded(n - 1));  // 2^n may overflow
  const Vec<T> far = 2 * as_rounded(fma(half_power, near, as_rounded(half_power - T{0.5})));
  return n == 0 ? with_sign_of<T>(x, abs<T>(near)) : far;
}

template <Real T>
LLAS_INLINE Vec<T> log1p(Vec<T> x) {
  const Vec<T> sum = as_rounded(x + 1);
  const Vec<T> lost = as_rounded(x - as_rounded(sum - 1)) / sum;
  const LogParts<T> parts = log_parts<T>(sum);
  const Vec<T> result = log_from_parts<T>(parts, log_correction<T>(parts.f) + lost);
  return x == 0 ? x : with_log_limits<T>(sum, result);
}

/// The logarithm to a base in which those of 2 and of e are given. The leading terms are summed
/// exactly, so a power of the base gives a whole number.
template <Real T>
LLAS_INLINE Vec<T> log_in_base(Vec<T> x, T of_2, T rest_of_2, const T (&of_e)[2]) {
  const LogParts<T> parts = log_parts<T>(x);
  const DoubleWord<T> scaled = exact_product<T>(parts.f, broadcast(of_e[0]));
  const DoubleWord<T> sum = exact_sum<T>(parts.n * of_2, scaled.high);
  const Vec<T> small =
      fma(parts.n, broadcast(rest_of_2), fma(parts.f, broadcast(of_e[1]), scaled.low + sum.low));
  return with_log_limits<T>(
      x, sum.high + as_rounded(fma(log_correction<T>(parts.f), broadcast(of_e[0]), small)));
}

template <Real T>
LLAS_INLINE Vec<T> log2(Vec<T> x) {
  return log_in_base<T>(x, 1, 0, MathTables<T>::log2_e);
}

template <Real T>
LLAS_INLINE Vec<T> log10(Vec<T> x) {
  return log_in_base<T>(x, MathTables<T>::log10_2[0], MathTables<T>::log10_2[1],
                        MathTables<T>::log10_e);
}

template <Real T>
LLAS_INLINE Vec<T> sigmoid(Vec<T> x) {
  const Vec<T> odds = exp<T>(-abs<T>(x));
  return (x < 0 ? odds : broadcast(T{1})) / (odds + 1);
}

template <Real T>
LLAS_INLINE Vec<T> logaddexp(Vec<T> a, Vec<T> b) {
  const Vec<T> gap = a == b ? Vec<T>{} : abs<T>(a - b);  // equal infinities have none
  return max(a, b) + log1p<T>(exp<T>(-gap));
}

template <Real T>
LLAS_INLINE Vec<T> erf(Vec<T> x) {
  const Vec<T> a = min(broadcast(MathTables<T>::erf_limit), abs<T>(x));
  const Vec<T> near_zero = fma(a, polynomial<T>(a * a, MathTables<T>::erf), a);
  const Vec<T> far = 1 - exp2_normal<T>(polynomial<T>(as_rounded(a - 1), MathTables<T>::erf_tail));
  return with_sign_of<T>(x, a < 1 ? near_zero : far);
}
