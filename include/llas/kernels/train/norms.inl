// Normalisation in training.

/// `count` normalised elements, and then zeros.
template <Real T>
LLAS_INLINE Vec<T> load_units(const T* x, Index count, const RowScale<T>& scale) {
  const Vec<T> units =
      (as_rounded(load_first(x, count) - scale.centre) - scale.shift) * scale.factor;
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
    const Vec<T> gradient = load_first(dy + i, count);
    const Vec<T> product = gradient * load_units(x + i, count, scale);
    const Vec<T> weights = load_first(weight + i, count);
    store(dweight + i, load(dweight + i) + product);
    store(dbias + i, load(dbias + i) + gradient);
    sums = fma(gradient, weights, sums);
    dots = fma(product, weights, dots);
  }
  const T mean = centres ? sum_lanes<T>(sums) / static_cast<T>(n) : 0;
  const T along = sum_lanes<T>(dots) / static_cast<T>(n);
  for (Index i = 0; i < n; i += lanes<T>) {
    const Index count = at_most(n - i, lanes<T>);
    const Vec<T> centred = load_first(dy + i, count) * load_first(weight + i, count) - mean;
    store_first(dx + i, (centred - load_units(x + i, count, scale) * along) * scale.factor, count);
  }
}

/// The rows that stay in the first-level cache while their columns are taken in turn.
inline constexpr Index column_run = 16;

/// For each column of a dense matrix, adds the sums of y and of y·(x - centre). Without `y`, it is
/// x - centre.
template <Real T>
void add_column_moments(Index rows, Index cols, const T* x, const T* centre, const T* y, T* sums,
                        T* dots) {
  for (Index first = 0; first < rows; first += column_run) {
    const Index end = at_most(first + column_run, rows) * cols;
    for (Index col = 0; col < cols; col += lanes<T>) {
      const Index count = at_most(cols - col, lanes<T>);
      const Vec<T> centres = load_first(centre + col, count);
      Vec<T> sum{};
      Vec<T> dot{};
      for (Index i = first * cols + col; i < end; i += cols) {
        const Vec<T> offset = as_rounded(load_first(x + i, count) - centres);
        const Vec<T> term = y != nullptr ? load_first(y + i, count) : offset;
        sum += term;
        dot = fma(term, offset, dot);
      }
      store_first(sums + col, load_first(sums + col, count) + sum, count);
      store_first(dots + col, load_first(dots + col, count) + dot, count);
    }
  }
}

/// Applies `affine` to a dense matrix, and raises the results to `least`. `other` may be null or
/// `out`.
template <Real T>
void map_columns(Index rows, Index cols, const T* x, ColumnAffine<T> affine, const T* other,
                 T least, T* out) {
  const Vec<T> floor = broadcast(least);
  for (Index first = 0; first < rows * cols; first += cols) {
    for (Index col = 0; col < cols; col += lanes<T>) {
      const Index count = at_most(cols - col, lanes<T>);
      const Vec<T> offset =
          as_rounded(load_first(x + first + col, count) - load_first(affine.centre + col, count));
      Vec<T> value =
          fma(offset, load_first(affine.scale + col, count), load_first(affine.shift + col, count));
      if (other != nullptr)
        value = fma(load_first(other + first + col, count),
                    load_first(affine.other_scale + col, count), value);
      store_first(out + first + col, max(floor, value), count);  // this order keeps NaN
    }
  }
}
