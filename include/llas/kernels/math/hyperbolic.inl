// The hyperbolic functions and their inverses.

template <Real T>
LLAS_INLINE Vec<T> sinh(Vec<T> x) {
  const Vec<T> a = abs<T>(x);
  const Vec<T> half_exp = exp<T, -1>(a);
  return with_sign_of<T>(
      x, a < 1 ? odd_series<T>(a, MathTables<T>::sinh) : half_exp - T{0.25} / half_exp);
}

template <Real T>
LLAS_INLINE Vec<T> cosh(Vec<T> x) {
  const Vec<T> half_exp = exp<T, -1>(abs<T>(x));
  return half_exp + T{0.25} / half_exp;
}

template <Real T>
LLAS_INLINE Vec<T> tanh(Vec<T> x) {
  const Vec<T> a = min(broadcast(T{20}), abs<T>(x));  // tanh(20) rounds to 1
  const Vec<T> far = 1 - 2 / (exp2_normal<T>(a * (2 * log2_e<T>)) + 1);
  return with_sign_of<T>(x, a < T{0.625} ? odd_series<T>(a, MathTables<T>::tanh) : far);
}

/// log(1 + `excess`), or log(2a) where a is so large that they agree and `excess` may overflow.
template <Real T>
LLAS_INLINE Vec<T> area_function(Vec<T> a, Vec<T> excess) {
  const Bits<T> is_large = a > 1 / std::numeric_limits<T>::epsilon();
  return log1p<T>(is_large ? a : excess) + (is_large ? broadcast(ln_2<T>) : Vec<T>{});
}

template <Real T>
LLAS_INLINE Vec<T> asinh(Vec<T> x) {
  const Vec<T> a = abs<T>(x);
  const Vec<T> a2 = a * a;
  return with_sign_of<T>(x, area_function<T>(a, a + a2 / (1 + sqrt(a2 + 1))));
}

template <Real T>
LLAS_INLINE Vec<T> acosh(Vec<T> x) {
  const Vec<T> above = as_rounded(x - 1);
  return x < 1 ? broadcast(not_a_number<T>)
               : area_function<T>(x, above + sqrt(fma(above, above, 2 * above)));
}

template <Real T>
LLAS_INLINE Vec<T> atanh(Vec<T> x) {
  const Vec<T> a = abs<T>(x);
  const Vec<T> ratio = a / (1 - a);
  return with_sign_of<T>(x, log1p<T>(2 * (a < T{0.5} ? fma(a, ratio, a) : ratio)) / 2);
}
