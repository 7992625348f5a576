// A smooth activation's slopes at x and -x add up to 1. The smaller is computed, without
// cancellation.

/// The slope at -a of x·F(x), where the logit of F has the derivative `steepness`, and F(-a) the
/// odds 2^`log_odds`.
template <Real T>
LLAS_INLINE Vec<T> logistic_slope(Vec<T> a, Vec<T> log_odds, Vec<T> steepness) {
  const Vec<T> odds = exp2_normal<T>(log_odds);
  const Vec<T> upper = 1 / (odds + 1);
  return odds * upper * fma(-a * steepness, upper, broadcast(T{1}));
}

template <Activation Kind, Real T>
LLAS_INLINE Vec<T> smooth_slope(Vec<T> x) {
  constexpr T steepness = Kind == Activation::quick_gelu ? static_cast<T>(1.702) : T{1};
  constexpr T limit = Kind == Activation::gelu        ? MathTables<T>::gelu_limit
                      : Kind == Activation::gelu_tanh ? 8
                                                      : 80 / steepness;
  const Bits<T> is_flat = abs<T>(x) >= limit;
  const Vec<T> a = is_flat ? Vec<T>{} : abs<T>(x);
  Vec<T> lower;
  if constexpr (Kind == Activation::gelu) {
    constexpr auto peak = static_cast<T>(0.3989422804014327);  // 1/√(2π)
    lower = fma(a * -peak, exp2_normal<T>(a * a * (-log2_e<T> / 2)),
                exp2_normal<T>(polynomial<T>(a, MathTables<T>::normal_tail)));
  } else if constexpr (Kind == Activation::gelu_tanh) {
    constexpr auto linear = static_cast<T>(2 * 0.7978845608028654);
    constexpr T cubic = static_cast<T>(0.044715) * linear;
    lower = logistic_slope<T>(a, a * (a * a * cubic + linear) * -log2_e<T>,
                              a * a * (3 * cubic) + linear);
  } else {
    lower = logistic_slope<T>(a, a * (-steepness * log2_e<T>), broadcast(steepness));
  }
  lower = is_flat ? Vec<T>{} : lower;
  return x < 0 ? lower : 1 - lower;
}

/// `gradient` times the activation's slope at `x`. At a kink, the slope is PyTorch's.
template <Activation Kind, Real T>
LLAS_INLINE Vec<T> times_slope(Vec<T> gradient, Vec<T> x) {
  if constexpr (Kind == Activation::none) {
    return gradient;
  } else if constexpr (Kind == Activation::relu) {
    return x <= 0 ? Vec<T>{} : gradient;
  } else if constexpr (Kind == Activation::relu6) {
    return x >= 6 ? Vec<T>{} : times_slope<Activation::relu, T>(gradient, x);
  } else if constexpr (Kind == Activation::hard_swish) {
    return x <= -3 ? Vec<T>{} : x >= 3 ? gradient : gradient * (x * (T{1} / 3) + T{0.5});
  } else {
    return gradient * smooth_slope<Kind, T>(x);
  }
}

/// `out` may be `gradients`.
template <Activation Kind, Real T>
void multiply_by_slopes(Index n, const T* gradients, const T* x, T* out) {
  Index i = 0;
  for (; i + lanes<T> <= n; i += lanes<T>)
    store(out + i, times_slope<Kind, T>(load(gradients + i), load(x + i)));
  if (const Index rest = n - i; rest > 0)
    store_first(out + i,
                times_slope<Kind, T>(load_first(gradients + i, rest), load_first(x + i, rest)),
                rest);
}

/// The dot product of each row of `a` with that of `b`.
template <Real T>
void row_dots(MatrixRef<const T> a, MatrixRef<const T> b, T* dots) {
  for (Index row = 0; row < a.rows; ++row) {
    Vec<T> sum{};
    for (Index col = 0; col < a.cols; col += lanes<T>) {
      const Index count = at_most(a.cols - col, lanes<T>);
      sum = fma(load_up_to(&a(row, 0) + col, count), load_up_to(&b(row, 0) + col, count), sum);
    }
    dots[row] = sum_lanes<T>(sum);
  }
}

/// Replaces one query's base-2 scores by its weights, and the weights' gradients by the scores',
/// times `scale`. `mean` is the weighted mean of the former. Rows are padded to whole vectors.
template <Real T>
void score_gradients(Index n, T* scores, T* gradients, const RunningSoftmax<T>& softmax, T mean,
                     T scale) {
  const T largest = softmax.largest == -infinity<T> ? 0 : softmax.largest;
  const T factor = softmax.reciprocal();
  for (Index j = 0; j < n; j += lanes<T>) {
    const Index count = at_most(n - j, lanes<T>);
    const Vec<T> weight =
        weight_of<T>(min(Vec<T>{}, load_first(scores + j, count) - largest)) * factor;
    store(scores + j, weight);
    store(gradients + j,
          weight == 0 ? weight : weight * scale * (load_first(gradients + j, count) - mean));
  }
}
