// Binary operations on vectors, tiles, rows and columns.

/// For vectors and single values alike. Integers wrap, and are never divided.
template <BinaryOp Op, class V>
LLAS_INLINE V combine(V a, V b) {
  if constexpr (Op == BinaryOp::minimum) {
    return a != a ? a : min(a, b);
  } else if constexpr (Op == BinaryOp::maximum) {
    return a != a ? a : max(a, b);
  } else if constexpr (Op == BinaryOp::divide) {
    return a / b;
  } else if constexpr (std::integral<V> && !std::same_as<V, std::uint64_t>) {
    return static_cast<V>(combine<Op, std::uint64_t>(a, b));
  } else if constexpr (Op == BinaryOp::add) {
    return a + b;
  } else if constexpr (Op == BinaryOp::subtract) {
    return a - b;
  } else {
    return a * b;
  }
}

/// A row of an output from rows of inputs, each of which is dense or repeats one value.
template <BinaryOp Op, bool RepeatsA, bool RepeatsB, class T>
LLAS_INLINE void combine_row(Index n, const T* a, const T* b, T* out) {
  const Vec<T> first_a = broadcast(*a);
  const Vec<T> first_b = broadcast(*b);
  Index i = 0;
  for (; i + lanes<T> <= n; i += lanes<T>) {
    store(out + i, combine<Op>(RepeatsA ? first_a : load(a + i), RepeatsB ? first_b : load(b + i)));
  }
  if constexpr (Vectorized<T>) {
    if (i == n) return;
    const Vec<T> last = combine<Op>(RepeatsA ? first_a : load_first(a + i, n - i),
                                    RepeatsB ? first_b : load_first(b + i, n - i));
    store_first(out + i, last, n - i);
  }
}

template <BinaryOp Op, class T>
void combine_tile(const OperandTile& shared_tile) {
  const OperandTile tile = shared_tile;  // a local copy cannot alias the output
  const Index out_step = tile.operands[0].col_stride;
  const Index a_step = tile.operands[1].col_stride;
  const Index b_step = tile.operands[2].col_stride;
  for (Index row = 0; row < tile.rows; ++row) {
    T* out = tile.operands[0].row<T>(row);
    const T* a = tile.operands[1].row<T>(row);
    const T* b = tile.operands[2].row<T>(row);
    if (out_step == 1 && a_step == 1 && b_step == 1) {
      combine_row<Op, false, false>(tile.cols, a, b, out);
    } else if (out_step == 1 && a_step == 1 && b_step == 0) {
      combine_row<Op, false, true>(tile.cols, a, b, out);
    } else if (out_step == 1 && a_step == 0 && b_step == 1) {
      combine_row<Op, true, false>(tile.cols, a, b, out);
    } else {
      for (Index i = 0; i < tile.cols; ++i) {
        if constexpr (Complex<T>) {  // in vectors too, as std::complex rounds in another way
          store_first(out + i * out_step,
                      combine<Op>(broadcast(a[i * a_step]), broadcast(b[i * b_step])), 1);
        } else {
          out[i * out_step] = combine<Op>(a[i * a_step], b[i * b_step]);
        }
      }
    }
  }
}

/// Folds each row of a matrix into its element of `out`. Sums of reals go to total_rows instead.
template <BinaryOp Op, class T>
void fold_rows(Index rows, Index cols, const T* x, Index ldx, T* out) {
  for (Index row = 0; row < rows; ++row) {
    const T* run = x + row * ldx;
    T result = out[row];
    Index i = 0;
    if constexpr (Real<T>) {
      if (cols >= 2 * lanes<T>) {  // an extreme does not mind that the last vector overlaps
        Vec<T> best = load(run + cols - lanes<T>);
        for (; i + lanes<T> < cols; i += lanes<T>) best = combine<Op>(load(run + i), best);
        for (int lane = 0; lane < lanes<T>; ++lane) result = combine<Op, T>(result, best[lane]);
        i = cols;
      }
    }
    for (; i < cols; ++i) result = combine<Op>(result, run[i]);
    out[row] = result;
  }
}

/// As many rows as the prefetcher follows well.
inline constexpr Index rows_folded_at_once = 8;

/// Folds each column of a matrix into its element of `out`.
template <BinaryOp Op, class T>
void fold_columns(Index rows, Index cols, const T* x, Index ldx, T* out) {
  for (Index first = 0; first < rows; first += rows_folded_at_once) {
    const Index end = at_most(first + rows_folded_at_once, rows);
    for (Index col = 0; col < cols; col += lanes<T>) {
      const Index count = at_most(cols - col, lanes<T>);
      Vec<T> value = load_first(out + col, count);
      for (Index row = first; row < end; ++row) {
        value = combine<Op>(value, load_first(x + row * ldx + col, count));
      }
      store_first(out + col, value, count);
    }
  }
}

/// Adds the terms of each row to its total. Only a few terms a lane are added as T.
template <Term Kind, Vectorized T>
void total_rows(Index rows, Index cols, const T* x, Index ldx, WithParts<T, double>* totals) {
  constexpr Index most_terms = Index{128} * lanes<T>;
  for (Index row = 0; row < rows; ++row) {
    for (Index first = 0; first < cols; first += most_terms) {
      const T* run = x + row * ldx + first;
      totals[row] += sum_terms<Kind>(at_most(cols - first, most_terms), run, run);
    }
  }
}

template <Term Kind, Real T>
LLAS_INLINE void total_vector(Index rows, Index count, const T* x, Index ldx, double* totals) {
  Vec<T> sum{};
  for (Index row = 0; row < rows; ++row) {
    const Vec<T> value = count == lanes<T> ? load(x + row * ldx) : load_first(x + row * ldx, count);
    sum = add_term<Kind, T>(sum, value, value);
  }
  if (count < lanes<T>) {
    for (Index lane = 0; lane < count; ++lane) totals[lane] += sum[lane];
  } else if constexpr (std::same_as<T, double>) {
    store(totals, load(totals) + sum);
  } else {
    const auto wide = __builtin_convertvector(sum, Vector<double, 2 * vector_bytes>);
    Vec<double> halves[2];
    __builtin_memcpy(halves, &wide, sizeof wide);
    store(totals, load(totals) + halves[0]);
    store(totals + lanes<double>, load(totals + lanes<double>) + halves[1]);
  }
}

/// Adds the terms of each column to its total.
template <Term Kind, Real T>
void total_columns(Index rows, Index cols, const T* x, Index ldx, double* totals) {
  for (Index first = 0; first < rows; first += rows_folded_at_once) {
    const Index height = at_most(rows - first, rows_folded_at_once);
    const T* from = x + first * ldx;
    Index col = 0;
    for (; col + lanes<T> <= cols; col += lanes<T>)
      total_vector<Kind>(height, lanes<T>, from + col, ldx, totals + col);
    if (col < cols) total_vector<Kind>(height, cols - col, from + col, ldx, totals + col);
  }
}
