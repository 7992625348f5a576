// Binary operations on vectors, tiles, rows and columns.

/// For vectors and single values alike. Integers wrap, and are never divided.
template <BinaryOp Op, class V>
LLAS_INLINE V combine(V a, V b) {
  if constexpr (Op == BinaryOp::minimum) {
    return a != a ? a : min(a, b);
  } else if constexpr (Op == BinaryOp::maximum) {
    return a != a ? a : max(a, b);
  } else if constexpr (Op == BinaryOp::fmin) {
    return b != b ? a : min(a, b);
  } else if constexpr (Op == BinaryOp::fmax) {
    return b != b ? a : max(a, b);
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
#pragma GCC unroll 4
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

template <BinaryOp Op, class T, class V>
LLAS_INLINE T fold_lanes(V value) {
  if constexpr (sizeof(V) == 2 * sizeof(T)) {
    return combine<Op, T>(value[0], value[1]);
  } else {
    return fold_lanes<Op, T>(combine<Op>(half<0>(value), half<1>(value)));
  }
}

/// The extreme of at least a vector of elements. It does not mind that the last vectors overlap.
template <BinaryOp Op, Real T>
LLAS_INLINE T extreme_of(Index n, const T* x) {
  constexpr Index chains = 4;
  Vec<T> best[chains];
  LLAS_UNROLL
  for (Vec<T>& chain : best) chain = load(x);
  Index i = 0;
  for (; i + chains * lanes<T> <= n; i += chains * lanes<T>) {
    LLAS_UNROLL
    for (Index line = 0; line < chains * vector_bytes; line += cache_line_bytes) {
      __builtin_prefetch(x + i +
                         (prefetch_bytes + line) / bytes_of<T>);  // which goes on between calls
    }
    LLAS_UNROLL
    for (Index j = 0; j < chains; ++j)
      best[j] = combine<Op>(in_register<T>(load(x + i + j * lanes<T>)), best[j]);
  }
  if (i > 0) best[0] = combine<Op>(combine<Op>(best[0], best[1]), combine<Op>(best[2], best[3]));
  for (; i + lanes<T> < n; i += lanes<T>) best[0] = combine<Op>(load(x + i), best[0]);
  return fold_lanes<Op, T>(combine<Op>(load(x + n - lanes<T>), best[0]));
}

/// Folds each row of a matrix into its element of `out`. Sums of reals go to total_rows instead.
template <BinaryOp Op, class T, class In>
void fold_rows(Index rows, Index cols, const In* x, Index ldx, T* out) {
  for (Index row = 0; row < rows; ++row) {
    const auto* run = reinterpret_cast<const BoolAsByte<In>*>(x) + row * ldx;
    T result = out[row];
    Index i = 0;
    if constexpr (Real<T>) {
      if (cols >= lanes<T>) result = combine<Op>(result, extreme_of<Op>(i = cols, run));
    } else {
      for (; i + integer_fold_run <= cols; i += integer_fold_run) {
        using Partial = PartialFold<Op, In>;
        Partial part = Op == BinaryOp::add ? Partial{0} : static_cast<Partial>(run[i]);
        for (Index j = 0; j < integer_fold_run; ++j) {
          // NOLINTNEXTLINE(bugprone-signed-char-misuse): an int8 is a number
          const auto next = static_cast<Partial>(run[i + j]);
          part = Op == BinaryOp::add ? static_cast<Partial>(part + next) : combine<Op>(part, next);
        }
        result = combine<Op>(result, static_cast<T>(part));
      }
    }
    for (; i < cols; ++i) result = combine<Op>(result, static_cast<T>(run[i]));
    out[row] = result;
  }
}

/// The position of the first element that is `value` or NaN, of which there must be one. It takes
/// a branch only for each piece, as the place of an extreme cannot be predicted.
template <class T>
Index find_value_or_nan(Index n, const T* x, T value) {
  using Lane = BoolAsByte<T>;
  using Values = typename VectorType<Lane, vector_bytes>::Unaligned;
  using Places = decltype(Values{} == Values{});
  using Place = std::remove_cvref_t<decltype(Places{}[0])>;
  constexpr Index width = vector_bytes / bytes_of<T>;
  constexpr Index piece = sizeof(T) == 1 ? 64 : 32 * width;
  constexpr auto none = static_cast<Place>(piece);
  Places in_order{};
  LLAS_UNROLL
  for (Index lane = 0; lane < width; ++lane) in_order[lane] = static_cast<Place>(lane);
  Index first = 0;
  for (; n >= width && value == value; first = at_most(first + piece, n - width)) {
    Places earliest = Places{} + none;
    const Index last = at_most(piece, n - first) - width;
    Places places = in_order;
    for (Index i = 0; i < last; i += width, places += static_cast<Place>(width)) {
      const auto hit = *reinterpret_cast<const Values*>(x + first + i) == static_cast<Lane>(value);
      earliest = hit ? min(earliest, places) : earliest;
    }
    const auto hit = *reinterpret_cast<const Values*>(x + first + last) == static_cast<Lane>(value);
    earliest = hit ? min(earliest, in_order + static_cast<Place>(last)) : earliest;
    if (const Place place = fold_lanes<BinaryOp::minimum, Place>(earliest); place != none)
      return first + place;
  }
  while (x[first] != value && x[first] == x[first]) ++first;
  return first;
}

/// As many rows as the prefetcher follows well.
inline constexpr Index rows_folded_at_once = 8;

/// Folds each column of a matrix into its element of `out`.
template <BinaryOp Op, Real T, class In>
void fold_columns(Index rows, Index cols, const In* x, Index ldx, T* out) {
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

template <BinaryOp Op, std::integral T, class In>
void fold_columns(Index rows, Index cols, const In* x, Index ldx, T* out) {
  using State = BoolAsByte<T>;
  auto* states = reinterpret_cast<State*>(out);
  for (Index row = 0; row < rows; ++row) {
    const auto* run = reinterpret_cast<const BoolAsByte<In>*>(x) + row * ldx;
    Index i = 0;
    for (; i + chunk_elements <= cols; i += chunk_elements) {
      State next[chunk_elements];  // which no operand can alias
      for (Index j = 0; j < chunk_elements; ++j)
        next[j] = combine<Op>(states[i + j], static_cast<State>(run[i + j]));
      __builtin_memcpy(states + i, next, sizeof next);
    }
    for (; i < cols; ++i) states[i] = combine<Op>(states[i], static_cast<State>(run[i]));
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

/// Adds the first `count` lanes of `sum` to their totals.
template <Real T>
LLAS_INLINE void add_to_totals(Vec<T> sum, Index count, double* totals) {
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

/// Adds the terms of each column to its total. A row has at most `most_columns_bytes`. It reads one
/// row after another, as memory delivers a single stream twice as fast as several that lie close
/// together.
template <Term Kind, Real T>
void total_columns(Index rows, Index cols, const T* x, Index ldx, double* totals) {
  constexpr Index rows_summed_as_t = 16;
  const Index whole = cols / lanes<T>;
  const Index rest = cols % lanes<T>;
  Vec<T> sums[most_columns_bytes / vector_bytes];
  for (Index v = 0; v < whole; ++v) sums[v] = Vec<T>{};
  for (Index first = 0; first < rows; first += rows_summed_as_t) {
    Vec<T> last{};
    for (Index row = first; row < at_most(first + rows_summed_as_t, rows); ++row) {
      const T* const run = x + row * ldx;
#pragma GCC unroll 4
      for (Index v = 0; v < whole; ++v) {
        __builtin_prefetch(run + v * lanes<T> + prefetch_bytes / bytes_of<T>);
        const Vec<T> value = load(run + v * lanes<T>);
        sums[v] = add_term<Kind, T>(sums[v], value, value);
      }
      if (rest == 0) continue;
      const Vec<T> value = load_first(run + cols - rest, rest);
      last = add_term<Kind, T>(last, value, value);
    }
    for (Index v = 0; v < whole; ++v) {
      add_to_totals<T>(sums[v], lanes<T>, totals + v * lanes<T>);
      sums[v] = Vec<T>{};
    }
    add_to_totals<T>(last, rest, totals + cols - rest);
  }
}
