// The smooth activations are x·F(x) for a symmetric distribution F. They are computed as
// relu(x) - |x|·F(-|x|), which neither cancels nor overflows.

template <Real T>
LLAS_INLINE Vec<T> relu(Vec<T> x) {
  return max(Vec<T>{}, x);  // this order keeps NaN
}

/// |x| below `limit`, and 0 from there on: that drops the tail term before it can go subnormal.
template <Real T>
LLAS_INLINE Vec<T> tail_argument(Vec<T> x, T limit) {
  const Vec<T> a = abs<T>(x);
  return a < limit ? a : Vec<T>{};
}

template <Real T>
LLAS_INLINE Vec<T> gelu(Vec<T> x) {
  const Vec<T> a = tail_argument<T>(x, MathTables<T>::gelu_limit);
  const Vec<T> tail = exp2_normal<T>(polynomial<T>(a, MathTables<T>::normal_tail));
  return fma(-a, tail, relu<T>(x));
}

/// The activation whose F(-a) has the odds 2^`log_odds`.
template <Real T>
LLAS_INLINE Vec<T> logistic_gate(Vec<T> x, Vec<T> a, Vec<T> log_odds) {
  const Vec<T> odds = exp2_normal<T>(log_odds);
  return fma(-a, odds / (odds + 1), relu<T>(x));
}

template <Real T>
LLAS_INLINE Vec<T> gelu_tanh(Vec<T> x) {
  constexpr double linear = -2 * 0.7978845608028654 * log2_e<double>;  // 0.79… is √(2/π)
  constexpr double cubic = 0.044715 * linear;
  const Vec<T> a = tail_argument<T>(x, 8);
  return logistic_gate<T>(
      x, a, a * fma(a * a, broadcast(static_cast<T>(cubic)), broadcast(static_cast<T>(linear))));
}

/// x / (1 + e^(-slope·x)).
template <Real T>
LLAS_INLINE Vec<T> swish(Vec<T> x, double slope) {
  const Vec<T> a = tail_argument<T>(x, static_cast<T>(80 / slope));
  return logistic_gate<T>(x, a, a * static_cast<T>(-slope * log2_e<double>));
}

template <Activation Kind, Real T>
LLAS_INLINE Vec<T> activate(Vec<T> x) {
  if constexpr (Kind == Activation::none) return x;
  if constexpr (Kind == Activation::relu) return relu<T>(x);
  if constexpr (Kind == Activation::gelu) return gelu<T>(x);
  if constexpr (Kind == Activation::gelu_tanh) return gelu_tanh<T>(x);
  if constexpr (Kind == Activation::quick_gelu) return swish<T>(x, 1.702);
  if constexpr (Kind == Activation::silu) return swish<T>(x, 1);
  if constexpr (Kind == Activation::relu6) return min(broadcast(T{6}), relu<T>(x));
  if constexpr (Kind == Activation::hard_swish)
    return x * (activate<Activation::relu6, T>(x + 3) * (T{1} / 6));
}

/// y[i] = Kind(x[i]) for `n` contiguous elements. `y` may be `x`.
template <Activation Kind, Real T>
void map_activation(Index n, const T* x, T* y) {
  Index i = 0;
  for (; i + lanes<T> <= n; i += lanes<T>) store(y + i, activate<Kind, T>(load(x + i)));
  if (i < n) store_first(y + i, activate<Kind, T>(load_first(x + i, n - i)), n - i);
}
