// Binary operations on vectors, tiles, rows and columns.

/// For vectors and single values alike. Integers wrap; their divisor must not be 0.
template <BinaryOp Op, class V>
LLAS_INLINE V combine(V a, V b) {
  if constexpr (Op == BinaryOp::minimum) {
    return a != a ? a : min(a, b);
  } else if constexpr (Op == BinaryOp::maximum) {
    return a != a ? a : max(a, b);
  } else if constexpr (Op == BinaryOp::divide) {
    if constexpr (std::signed_integral<V>) {
      if (b == -1) return combine<BinaryOp::subtract>(V{0}, a);  // the least integer would trap
    }
    return static_cast<V>(a / b);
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
  if constexpr (Real<T>) {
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
        out[i * out_step] = combine<Op>(a[i * a_step], b[i * b_step]);
      }
    }
  }
}

/// The fold of `n` elements, of which there must be some.
template <BinaryOp Op, class T>
LLAS_INLINE T fold_run(Index n, const T* x) {
  if constexpr (Op == BinaryOp::add && Real<T>) {
    return sum_terms<Term::value>(n, x, x);
  } else {
    T result = x[0];
    Index i = 1;
    if constexpr (Real<T>) {
      if (n >= 2 * lanes<T>) {  // an extreme does not mind that the last vector overlaps
        Vec<T> best = load(x + n - lanes<T>);
        for (i = 0; i + lanes<T> < n; i += lanes<T>) best = combine<Op>(load(x + i), best);
        for (int lane = 0; lane < lanes<T>; ++lane) result = combine<Op, T>(result, best[lane]);
        return result;
      }
    }
    for (; i < n; ++i) result = combine<Op>(result, x[i]);
    return result;
  }
}

/// Folds each row of a dense matrix.
template <BinaryOp Op, class T>
void fold_rows(Index rows, Index cols, const T* x, T* out) {
  for (Index row = 0; row < rows; ++row) out[row] = fold_run<Op>(cols, x + row * cols);
}

/// Folds each column of a matrix with at least one row.
template <BinaryOp Op, class T>
void fold_columns(Index rows, Index cols, const T* x, Index ldx, T* out) {
  constexpr Index rows_at_once = 8;  // as many streams as the prefetcher follows well
  const T* so_far = x;
  Index first = 1;
  do {
    const Index end = at_most(first + rows_at_once, rows);
    for (Index col = 0; col < cols; col += lanes<T>) {
      const Index count = at_most(cols - col, lanes<T>);
      Vec<T> value = load_first(so_far + col, count);
      for (Index row = first; row < end; ++row) {
        value = combine<Op>(value, load_first(x + row * ldx + col, count));
      }
      store_first(out + col, value, count);
    }
    so_far = out;
    first = end;
  } while (first < rows);
}
