// Normalisation in training.

/// `count` normalised elements, and then zeros.
template <Real T>
LLAS_INLINE Vec<T> load_units(const T* x, Index count, const RowScale<T>& scale) {
  const Vec<T> units =
      (as_rounded(load_up_to(x, count) - scale.centre) - scale.shift) * scale.factor;
  return count == lanes<T> ? units : keep_first<T>(units, count, 0);
}

/// The gradient `dx` of normalize_row() from that of its result, which it may overwrite. The
/// parameters' gradients are added to rows that are padded to whole vectors.
template <Real T>
void normalize_row_backward(Index n, const T* x, const T* weight, RowScale<T> scale, bool centres,
                            const T* dy, T* dx, T* dweight, T* dbias) {
  Vec<T> sums{};
  Vec<T> dots{};
  for (Index i = 0; i < n; i += lanes<T>) {
    const Index count = at_most(n - i, lanes<T>);
    const Vec<T> gradient = load_up_to(dy + i, count);
    const Vec<T> product = gradient * load_units(x + i, count, scale);
    const Vec<T> weights = load_up_to(weight + i, count);
    store(dweight + i, load(dweight + i) + product);
    store(dbias + i, load(dbias + i) + gradient);
    sums = fma(gradient, weights, sums);
    dots = fma(product, weights, dots);
  }
  const T mean = centres ? sum_lanes<T>(sums) / static_cast<T>(n) : 0;
  const T along = sum_lanes<T>(dots) / static_cast<T>(n);
  for (Index i = 0; i < n; i += lanes<T>) {
    const Index count = at_most(n - i, lanes<T>);
    const Vec<T> centred = load_up_to(dy + i, count) * load_up_to(weight + i, count) - mean;
    store_up_to(dx + i, (centred - load_units(x + i, count, scale) * along) * scale.factor, count);
  }
}

/// The rows that stay in the first-level cache while their columns are taken in turn.
inline constexpr Index column_run = 8;

/// One vector of a ReluGate.
template <Real T>
struct GateVector {
  Vec<T> scale{};
  Vec<T> shift;

  LLAS_INLINE GateVector(ReluGate<T> gate, Index col, Index count) : shift(broadcast(T{1})) {
    if (gate.scale == nullptr) return;
    scale = load_up_to(gate.scale + col, count);
    shift = load_up_to(gate.shift + col, count);
  }

  [[nodiscard]] LLAS_INLINE Vec<T> pass(Vec<T> gradient, Vec<T> offset) const {
    return fma(offset, scale, shift) <= 0 ? Vec<T>{} : gradient;
  }
};

/// Columns go down a run of rows in turn, an order that the processor's prefetcher cannot follow.
template <Real T>
LLAS_INLINE void prefetch_in_column(const T* from, Index cols) {
  Prefetcher::line(from, at_least(2 * column_run * cols * bytes_of<T>, prefetch_bytes));
}

template <Real T>
LLAS_INLINE Vec<T> load_in_column(const T* from, Index count, Index cols) {
  prefetch_in_column(from, cols);
  return load_up_to(from, count);
}

/// For each column of a dense matrix, adds the sums of y and of y·(x - centre). Without `y`, it is
/// x - centre.
template <Real T>
void add_column_moments(Index rows, Index cols, const T* x, const T* centre, const T* y,
                        ReluGate<T> gate, T* sums, T* dots) {
  for (Index first = 0; first < rows; first += column_run) {
    const Index end = at_most(first + column_run, rows) * cols;
    for (Index col = 0; col < cols; col += lanes<T>) {
      const Index count = at_most(cols - col, lanes<T>);
      const Vec<T> centres = load_up_to(centre + col, count);
      const GateVector<T> gates(gate, col, count);
      Vec<T> sum{};
      Vec<T> dot{};
      for (Index i = first * cols + col; i < end; i += cols) {
        const Vec<T> offset = as_rounded(load_in_column(x + i, count, cols) - centres);
        const Vec<T> term =
            y != nullptr ? gates.pass(load_in_column(y + i, count, cols), offset) : offset;
        sum += term;
        dot = fma(term, offset, dot);
      }
      store_up_to(sums + col, load_up_to(sums + col, count) + sum, count);
      store_up_to(dots + col, load_up_to(dots + col, count) + dot, count);
    }
  }
}

/// Applies `affine` to a dense matrix, and raises the results to `least`. `other` goes through the
/// gate; it may be null, or `out`.
template <Real T>
void map_columns(Index rows, Index cols, const T* x, ColumnAffine<T> affine, const T* other,
                 ReluGate<T> gate, T least, T* out) {
  const Vec<T> floor = broadcast(least);
  for (Index first = 0; first < rows; first += column_run) {
    const Index end = at_most(first + column_run, rows) * cols;
    for (Index col = 0; col < cols; col += lanes<T>) {
      const Index count = at_most(cols - col, lanes<T>);
      const Vec<T> centre = load_up_to(affine.centre + col, count);
      const Vec<T> scale = load_up_to(affine.scale + col, count);
      const Vec<T> shift = load_up_to(affine.shift + col, count);
      const Vec<T> other_scale = load_up_to(affine.other_scale + col, count);
      const GateVector<T> gates(gate, col, count);
      for (Index i = first * cols + col; i < end; i += cols) {
        prefetch_in_column(out + i, cols);
        const Vec<T> offset = as_rounded(load_in_column(x + i, count, cols) - centre);
        Vec<T> value = fma(offset, scale, shift);
        if (other != nullptr)
          value =
              fma(gates.pass(load_in_column(other + i, count, cols), offset), other_scale, value);
        store_up_to(out + i, max(floor, value), count);  // this order keeps NaN
      }
    }
  }
}
