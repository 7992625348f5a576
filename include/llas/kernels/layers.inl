// Layer normalisation and attention weights, a row at a time.

template <Real T>
LLAS_INLINE Vec<T> centred(Vec<T> x, T first, T shift) {
  return as_rounded(x - first) - shift;
}

/// The mean of the centred values, or of their squares.
template <bool Squared, Real T>
LLAS_INLINE T moment(Index n, const T* x, T first, T shift) {
  constexpr int chains = 4;
  constexpr Index step = Index{chains} * lanes<T>;
  Vec<T> sums[chains]{};
  Index i = 0;
  for (; i + step <= n; i += step) {
    LLAS_UNROLL
    for (Index j = 0; j < chains; ++j) {
      const Vec<T> value = centred(load(x + i + j * lanes<T>), first, shift);
      sums[j] = Squared ? fma(value, value, sums[j]) : sums[j] + value;
    }
  }
  for (; i < n; i += lanes<T>) {
    const Index count = at_most(n - i, lanes<T>);
    const Vec<T> value = keep_first<T>(centred(load_first(x + i, count), first, shift), count, 0);
    sums[0] = Squared ? fma(value, value, sums[0]) : sums[0] + value;
  }
  return sum_lanes<T>((sums[0] + sums[1]) + (sums[2] + sums[3])) / static_cast<T>(n);
}

/// y = (x - mean) / √(variance + epsilon) · weight + bias, where `y` may be `x`. Measuring from the
/// first element keeps a large offset from costing digits, and makes a constant row exact.
template <Real T>
void normalize_row(Index n, const T* x, const T* weight, const T* bias, T epsilon, T* y) {
  const T first = x[0];
  const T shift = moment<false>(n, x, first, T{0});
  const Vec<T> factor = 1 / sqrt(broadcast(moment<true>(n, x, first, shift) + epsilon));
  Index i = 0;
  for (; i + lanes<T> <= n; i += lanes<T>) {
    store(y + i,
          fma(centred(load(x + i), first, shift) * factor, load(weight + i), load(bias + i)));
  }
  if (const Index rest = n - i; rest > 0) {
    const Vec<T> unit = centred(load_first(x + i, rest), first, shift) * factor;
    store_first(y + i, fma(unit, load_first(weight + i, rest), load_first(bias + i, rest)), rest);
  }
}

/// Replaces base-2 scores by their powers relative to the largest in the row, and gives the factor
/// that would make each row add up to 1, or 0 if all its scores are -∞. Rows are padded to whole
/// vectors.
template <Real T>
void weigh_scores(Index rows, Index cols, T* scores, Index ld, T* factors) {
  constexpr T negligible = -100;  // dropped, as the products with it could be subnormal and slow
  const Index last = (cols - 1) / lanes<T> * lanes<T>;
  for (Index row = 0; row < rows; ++row) {
    T* x = scores + row * ld;
    store(x + last, keep_first<T>(load(x + last), cols - last, -infinity<T>));
    const T largest = largest_of(last + lanes<T>, x);
    factors[row] = largest == -infinity<T> ? 0 : largest;
  }
  for (Index row = 0; row < rows; ++row) {
    T* x = scores + row * ld;
    const T largest = factors[row];
    Vec<T> sums{};
    for (Index j = 0; j <= last; j += lanes<T>) {
      const Vec<T> exponent = load(x + j) - largest;
      const Vec<T> power =
          exponent < negligible ? Vec<T>{} : exp2_normal<T>(max(broadcast(negligible), exponent));
      store(x + j, power);
      sums += power;
    }
    const T sum = sum_lanes<T>(sums);
    factors[row] = sum == 0 ? 0 : 1 / sum;
  }
}

/// Multiplies each row of `x` by its factor, into `y`.
template <Real T>
void scale_rows(Index rows, Index cols, const T* x, Index ldx, const T* factors, T* y, Index ldy) {
  for (Index row = 0; row < rows; ++row) {
    for (Index j = 0; j < cols; j += lanes<T>) {
      const Index count = at_most(cols - j, lanes<T>);
      store_first(y + row * ldy + j, load_first(x + row * ldx + j, count) * factors[row], count);
    }
  }
}
