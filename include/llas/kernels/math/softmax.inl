// Softmax. As in PyTorch, a run that holds NaN or +∞, or nothing but -∞, gives NaN throughout.

/// The largest of `n` elements, NaN aside, or -∞.
template <Real T>
LLAS_INLINE T largest_of(Index n, const T* x) {
  Vec<T> even = broadcast(-infinity<T>);
  Vec<T> odd = even;  // a second chain hides the latency
  Index i = 0;
  for (; i + 2 * lanes<T> <= n; i += 2 * lanes<T>) {
    even = max(load(x + i), even);
    odd = max(load(x + i + lanes<T>), odd);
  }
  for (; i < n; i += lanes<T>) {
    const Index count = at_most(n - i, lanes<T>);
    even = max(keep_first<T>(load_first(x + i, count), count, -infinity<T>), even);
  }
  return max_lane<T>(max(even, odd));
}

/// Kahan's summation, whose error does not grow with the number of terms.
template <Real T>
struct CompensatedSum {
  Vec<T> sum;
  Vec<T> excess;
};

template <Real T>
LLAS_INLINE void accumulate(CompensatedSum<T>& total, Vec<T> term) {
  term -= total.excess;
  const Vec<T> sum = total.sum + term;
  const Vec<T> excess = as_rounded(as_rounded(sum) - total.sum) - term;
  total.excess =
      abs<T>(excess) < infinity<T> ? excess : Vec<T>{};  // an infinite sum must not turn into NaN
  total.sum = sum;
}

/// The result, from what the first pass stored and from `normalizer` of the sum.
template <bool Logarithm, Real T>
LLAS_INLINE Vec<T> normalized(Vec<T> stored, Vec<T> normalizer) {
  return Logarithm ? stored - normalizer : stored * normalizer;
}

template <bool Logarithm, Real T>
LLAS_INLINE Vec<T> normalizer(Vec<T> sum) {
  if constexpr (Logarithm) return log<T>(sum);
  return 1 / sum;
}

/// Each row of `y` becomes the softmax of that row of `x`, or its logarithm. `y` may be `x`.
template <Real T, bool Logarithm = false>
void softmax_rows(Index rows, Index cols, const T* x, Index ldx, T* y, Index ldy) {
  constexpr Index block = 16 * lanes<T>;  // few enough terms a lane to add up plainly
  const Index whole = cols - cols % lanes<T>;
  const Index rest = cols - whole;
  for (Index row = 0; row < rows; ++row) {
    const T* from = x + row * ldx;
    T* to = y + row * ldy;
    const T largest = largest_of(cols, from);
    CompensatedSum<T> total{};
    for (Index start = 0; start < whole; start += block) {
      Vec<T> sum{};
      for (Index j = start; j < at_most(start + block, whole); j += lanes<T>) {
        const Vec<T> shifted = load(from + j) - largest;
        const Vec<T> power = exp<T>(shifted);
        store(to + j, Logarithm ? shifted : power);
        sum += power;
      }
      accumulate<T>(total, sum);
    }
    Vec<T> shifted{};
    Vec<T> last{};
    if (rest > 0) {
      shifted = keep_first<T>(load_first(from + whole, rest) - largest, rest, -infinity<T>);
      last = exp<T>(shifted);
    }
    const Vec<T> factor = normalizer<Logarithm, T>(broadcast(sum_lanes<T>(total.sum + last)));
    for (Index j = 0; j < whole; j += lanes<T>)
      store(to + j, normalized<Logarithm, T>(load(to + j), factor));
    if (rest > 0)
      store_first(to + whole, normalized<Logarithm, T>(Logarithm ? shifted : last, factor), rest);
  }
}

/// The same down each column.
template <Real T, bool Logarithm = false>
void softmax_columns(Index rows, Index cols, const T* x, Index ldx, T* y, Index ldy) {
  constexpr Index strip_vectors = 512 / vector_bytes;  // long enough runs for the prefetcher
  constexpr Index strip = strip_vectors * lanes<T>;
  for (Index first = 0; first < cols; first += strip) {
    const Index width = at_most(cols - first, strip);
    const Index vectors = ceil_div(width, lanes<T>);
    Index counts[strip_vectors];
    Vec<T> largest[strip_vectors];
    CompensatedSum<T> totals[strip_vectors];
    for (Index v = 0; v < vectors; ++v) {
      counts[v] = at_most(width - v * lanes<T>, lanes<T>);
      largest[v] = broadcast(-infinity<T>);
      totals[v] = CompensatedSum<T>{};
    }
    for (Index row = 0; row < rows; ++row) {
      const T* from = x + row * ldx + first;
      for (Index v = 0; v < vectors; ++v) {
        largest[v] = max(load_first(from + v * lanes<T>, counts[v]), largest[v]);
      }
    }
    for (Index row = 0; row < rows; ++row) {
      const T* from = x + row * ldx + first;
      for (Index v = 0; v < vectors; ++v) {
        const Vec<T> shifted = load_first(from + v * lanes<T>, counts[v]) - largest[v];
        const Vec<T> power = exp<T>(shifted);
        store_first(y + row * ldy + first + v * lanes<T>, Logarithm ? shifted : power, counts[v]);
        accumulate<T>(totals[v], power);
      }
    }
    Vec<T> factors[strip_vectors];
    for (Index v = 0; v < vectors; ++v) factors[v] = normalizer<Logarithm, T>(totals[v].sum);
    for (Index row = 0; row < rows; ++row) {
      for (Index v = 0; v < vectors; ++v) {
        T* to = y + row * ldy + first + v * lanes<T>;
        store_first(to, normalized<Logarithm, T>(load_first(to, counts[v]), factors[v]), counts[v]);
      }
    }
  }
}
