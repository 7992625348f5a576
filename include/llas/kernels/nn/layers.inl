// Layer normalisation, rotary positions and attention weights, a row at a time.

/// The sums of x - centre, and of its squares.
struct Moments {
  double sum;
  double squares;
};

template <bool WithSquares, Real T>
LLAS_INLINE Moments moments_about(Index n, const T* x, T centre) {
  constexpr int chains = 4;
  constexpr Index step = Index{chains} * lanes<T>;
  Moments total{};
  for (Index i = 0; i < n;) {
    const Index end = at_most(i + 32 * step, n);  // few enough terms a lane to add up as T
    Vec<T> sums[chains]{};
    Vec<T> squares[chains]{};
    for (; i + step <= end; i += step) {
      LLAS_UNROLL
      for (Index j = 0; j < chains; ++j) {
        const Vec<T> value = as_rounded(load(x + i + j * lanes<T>) - centre);
        sums[j] += value;
        if constexpr (WithSquares) squares[j] = fma(value, value, squares[j]);
      }
    }
    for (; i < end; i += lanes<T>) {
      const Index count = at_most(end - i, lanes<T>);
      const Vec<T> value = keep_first<T>(as_rounded(load_first(x + i, count) - centre), count, 0);
      sums[0] += value;
      if constexpr (WithSquares) squares[0] = fma(value, value, squares[0]);
    }
    total.sum += sum_lanes<T>((sums[0] + sums[1]) + (sums[2] + sums[3]));
    if constexpr (WithSquares)
      total.squares += sum_lanes<T>((squares[0] + squares[1]) + (squares[2] + squares[3]));
  }
  return total;
}

/// normalize_row for a row whose squares leave the range of T: in double, and scaled to about 1.
template <Real T>
[[gnu::cold]] RowScale<T> normalize_extreme_row(Index n, const T* x, const T* weight, const T* bias,
                                                T epsilon, bool centres, T* y) {
  double largest = 0;
  for (Index i = 0; i < n; ++i) largest = max(__builtin_fabs(x[i]), largest);
  int exponent = 0;
  static_cast<void>(__builtin_frexp(largest, &exponent));
  const double centre = centres ? __builtin_ldexp(x[0], -exponent) : 0;
  const auto offset = [&](Index i) { return __builtin_ldexp(x[i], -exponent) - centre; };
  double shift = 0;
  for (Index i = 0; centres && i < n; ++i) shift += offset(i);
  shift /= static_cast<double>(n);
  double squares = 0;
  for (Index i = 0; i < n; ++i) squares += (offset(i) - shift) * (offset(i) - shift);
  const double spread =
      __builtin_sqrt(squares / static_cast<double>(n) + __builtin_ldexp(epsilon, -2 * exponent));
  for (Index i = 0; i < n; ++i)
    y[i] = static_cast<T>((offset(i) - shift) / spread * weight[i] + bias[i]);
  return {centres ? x[0] : 0, static_cast<T>(__builtin_ldexp(shift, exponent)),
          static_cast<T>(__builtin_ldexp(1 / spread, -exponent))};
}

/// y = (x - mean) / √(variance + epsilon) · weight + bias, where `y` may be `x`. The mean is a
/// rough centre and a small shift from it, so a large offset costs no digits and a constant row is
/// exact. Unless it `centres`, the mean counts as 0, which is RMS normalisation.
template <Real T>
RowScale<T> normalize_row(Index n, const T* x, const T* weight, const T* bias, T epsilon,
                          bool centres, T* y) {
  const double share = 1 / static_cast<double>(n);
  const T centre =
      centres ? static_cast<T>(x[0] + moments_about<false>(n, x, x[0]).sum * share) : 0;
  Moments moments = moments_about<true>(n, x, centre);
  if (!centres) moments.sum = 0;
  const auto shift = static_cast<T>(moments.sum * share);
  const auto variance =
      static_cast<T>((moments.squares - moments.sum * moments.sum * share) * share);
  constexpr T least = std::numeric_limits<T>::min() / std::numeric_limits<T>::epsilon();
  if (!__builtin_isfinite(variance + epsilon) || variance + epsilon < least)
    return normalize_extreme_row(n, x, weight, bias, epsilon, centres, y);
  const Vec<T> factor = 1 / sqrt(max(Vec<T>{}, broadcast(variance)) + epsilon);
  Index i = 0;
  for (; i + lanes<T> <= n; i += lanes<T>) {
    const Vec<T> unit = (as_rounded(load(x + i) - centre) - shift) * factor;
    store(y + i, fma(unit, load(weight + i), load(bias + i)));
  }
  if (const Index rest = n - i; rest > 0) {
    const Vec<T> unit = (as_rounded(load_first(x + i, rest) - centre) - shift) * factor;
    store_first(y + i, fma(unit, load_first(weight + i, rest), load_first(bias + i, rest)), rest);
  }
  return {centre, shift, factor[0]};
}

/// Turns each of `n` pairs, whose members lie `n` apart or else are neighbours, by its own angle.
template <Real T>
void rotate_pairs(Index n, bool interleaved, const T* x, const T* cosines, const T* sines, T* y) {
  for (Index i = 0; interleaved && i < n; ++i) {
    y[2 * i] = x[2 * i] * cosines[i] - x[2 * i + 1] * sines[i];
    y[2 * i + 1] = x[2 * i + 1] * cosines[i] + x[2 * i] * sines[i];
  }
  for (Index i = 0; !interleaved && i < n; i += lanes<T>) {
    const Index count = at_most(n - i, lanes<T>);
    const Vec<T> first = load_first(x + i, count);
    const Vec<T> second = load_first(x + n + i, count);
    const Vec<T> cosine = load_first(cosines + i, count);
    const Vec<T> sine = load_first(sines + i, count);
    store_first(y + i, first * cosine - second * sine, count);
    store_first(y + n + i, second * cosine + first * sine, count);
  }
}

/// 2^exponent for exponents up to 0, and 0 where products with it could be subnormal and slow.
template <Real T>
LLAS_INLINE Vec<T> weight_of(Vec<T> exponent) {
  constexpr T negligible = sizeof(T) == 4 ? -100 : -900;
  return exponent < negligible ? Vec<T>{} : exp2_normal<T>(max(broadcast(negligible), exponent));
}

/// Adds a bias to base-2 scores. -∞ hides even a NaN.
template <Real T>
void add_score_bias(Index n, const T* bias, T* scores) {
  for (Index j = 0; j < n; j += lanes<T>) {
    const Index count = at_most(n - j, lanes<T>);
    const Vec<T> term = load_up_to(bias + j, count);
    // The lowest finite number, a common mask, must not overflow.
    const Vec<T> scaled =
        abs<T>(term) > std::numeric_limits<T>::max() / 2 ? term : term * log2_e<T>;
    store_up_to(scores + j, term == -infinity<T> ? term : load_up_to(scores + j, count) + scaled,
                count);
  }
}

/// Replaces base-2 scores by their powers relative to each row's largest so far, and adds them to
/// its `running` softmax. `factors` get what the row's earlier powers shrink by. Rows are padded to
/// whole vectors.
template <Real T>
void weigh_scores(Index rows, Index cols, T* scores, Index ld, RunningSoftmax<T>* running,
                  T* factors) {
  const Index last = (cols - 1) / lanes<T> * lanes<T>;
  for (Index row = 0; row < rows; ++row) {
    T* x = scores + row * ld;
    store(x + last, keep_first<T>(load(x + last), cols - last, -infinity<T>));
    const T before = running[row].largest;
    running[row].largest = max(largest_of(last + lanes<T>, x), before);
    factors[row] =
        before == -infinity<T> ? 1 : weight_of<T>(broadcast(before - running[row].largest))[0];
  }
  for (Index row = 0; row < rows; ++row) {
    T* x = scores + row * ld;
    const T largest = running[row].largest == -infinity<T> ? 0 : running[row].largest;
    Vec<T> sums{};
    for (Index j = 0; j <= last; j += lanes<T>) {
      const Vec<T> power = weight_of<T>(load(x + j) - largest);
      store(x + j, power);
      sums += power;
    }
    running[row].sum = running[row].sum * factors[row] + sum_lanes<T>(sums);
  }
}

/// Replaces all of a query's base-2 scores by their softmax.
template <Real T>
void scores_to_weights(Index n, T* scores, const RunningSoftmax<T>& softmax) {
  const T largest = softmax.largest == -infinity<T> ? 0 : softmax.largest;
  const T factor = softmax.reciprocal();
  for (Index j = 0; j < n; j += lanes<T>) {
    const Index count = at_most(n - j, lanes<T>);
    store_first(scores + j, weight_of<T>(load_first(scores + j, count) - largest) * factor, count);
  }
}

/// Multiplies each row by its factor.
template <Real T>
void scale_rows(Index rows, Index cols, const T* factors, T* x, Index ldx) {
  for (Index row = 0; row < rows; ++row) {
    for (Index j = 0; j < cols; j += lanes<T>) {
      const Index count = at_most(cols - j, lanes<T>);
      store_first(x + row * ldx + j, load_first(x + row * ldx + j, count) * factors[row], count);
    }
  }
}
