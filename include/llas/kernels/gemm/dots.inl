// Products as dot products: vectors run along k, so a transposed B is read once, where it lies.
//
// Each dot product ends in a sum across lanes. To keep that short, a vector stacks pieces of
// several rows of A, and meets a piece of a column of B that is repeated for each.

inline constexpr int dot_cols = 4;

/// The most rows in a strip. Strips of each lower power of two take the rest.
template <class T>
inline constexpr int dot_rows = Complex<T> && register_count < 32 ? 1
                                : !Real<T> || tile_rows < 6       ? 2
                                : vector_bytes == 64              ? 8
                                                                  : 4;

/// The rows in one vector: as many as leave a tile eight sums, to hide the FMA's latency.
template <class T, int Rows>
inline constexpr int stacked_rows = Real<T> && Rows > 2 ? at_most(Rows / 2, vector_bytes / 16) : 1;

/// The steps along k that a vector holds of each of its rows.
template <class T, int Rows>
inline constexpr int piece_lanes = lanes<T> / stacked_rows<T, Rows>;

/// Copies a strip of A piece by piece, the last padded with zeros. A missing row repeats the last.
template <class T, int Rows>
void stack_strip(const MatrixRef<const T>& shared, T* to) {
  constexpr Index piece = piece_lanes<T, Rows>;
  const MatrixRef<const T> a = shared;  // so that the stores cannot force it to be read again
  const Index whole = a.cols & -piece;
  if constexpr (Vectorized<T>) {
    if (whole < a.cols) {
      LLAS_UNROLL
      for (Index i = 0; i < Rows * piece; i += lanes<T>) store(to + whole * Rows + i, Vec<T>{});
    }
  }
  for (Index i = 0; i < Rows; ++i) {
    const T* from = &a(at_most(i, a.rows - 1), 0);
    T* into = to + i * piece;
    if (a.col_stride == 1) {
      for (Index p = 0; p < whole; p += piece)
        __builtin_memcpy(static_cast<void*>(into + p * Rows), from + p, piece * sizeof(T));
    } else if constexpr (Real<T>) {
      for (Index p = 0; p < whole; p += group_lanes<T>) {
        Group<T> group{};
        LLAS_UNROLL
        for (Index q = 0; q < group_lanes<T>; ++q) group[q] = from[(p + q) * a.col_stride];
        __builtin_memcpy(into + (p & -piece) * Rows + (p & (piece - 1)), &group, sizeof group);
      }
    } else {
      for (Index p = 0; p < whole; ++p)
        into[(p & -piece) * Rows + (p & (piece - 1))] = from[p * a.col_stride];
    }
    for (Index p = whole; p < a.cols; ++p) into[whole * (Rows - 1) + p] = from[p * a.col_stride];
  }
}

/// Adds up the 16-byte groups of each of a vector's rows, and stores them `stride` apart.
template <int Stacked, class T, class V>
LLAS_INLINE void store_group_sums(T* to, Index stride, V value) {
  if constexpr (Stacked > 1) {
    store_group_sums<Stacked / 2>(to, stride, half<0>(value));
    store_group_sums<Stacked / 2>(to + Stacked / 2 * stride, stride, half<1>(value));
  } else if constexpr (sizeof(V) > 16) {
    store_group_sums<1>(to, stride, half<0>(value) + half<1>(value));
  } else {
    __builtin_memcpy(to, &value, sizeof value);
  }
}

/// Finishes the dot products of `dot_cols` vectors. Transposing first shares the shuffles among
/// them.
template <int Stacked, class T>
LLAS_INLINE void store_dots(T* to, Index stride, const ProductSum<T>* products) {
  Vec<T> sums[dot_cols];
  LLAS_UNROLL
  for (int i = 0; i < dot_cols; ++i) sums[i] = products[i].value();
  if constexpr (Real<T>) {
    constexpr int group = group_lanes<T>;
    LLAS_UNROLL
    for (int first = 0; first < dot_cols; first += group) {
      transpose_groups<T>(sums + first);
      Vec<T> total = sums[first];
      LLAS_UNROLL
      for (int i = 1; i < group; ++i) total += sums[first + i];
      store_group_sums<Stacked>(to + first, stride, total);
    }
  } else {
    LLAS_UNROLL
    for (int i = 0; i < dot_cols; ++i) to[i] = sum_lanes<T>(sums[i]);
  }
}

/// The first `Count` lanes, over and over.
template <int Count, class V, int... Lane>
LLAS_INLINE V repeat_first(V value, std::integer_sequence<int, Lane...> /*lanes*/) {
  if constexpr (Count == sizeof...(Lane)) {
    return value;
  } else {
    return __builtin_shufflevector(value, value, (Lane % Count)...);
  }
}

/// The most columns whose dot products are held before they go to C.
inline constexpr Index held_cols = 64;

/// The dot products of a stacked strip and `cols` columns of B, in rows of `held_cols`.
template <class T, int Rows>
void dot_strip(Index k, const T* a, const T* b, Index ldb, Index cols, bool prefetches, T* dots) {
  constexpr int stacked = stacked_rows<T, Rows>;
  constexpr int piece = piece_lanes<T, Rows>;
  constexpr int vectors = Rows / stacked;
  const Index whole = k & -piece;
  for (Index col = 0; col < cols; col += dot_cols) {
    const T* columns[dot_cols] = {b + col * ldb};
    LLAS_UNROLL
    for (int j = 1; j < dot_cols; ++j) columns[j] = columns[j - 1] + (col + j < cols ? ldb : 0);

    ProductSum<T> sums[vectors][dot_cols];
    LLAS_UNROLL
    for (int i = 0; i < vectors * dot_cols; ++i)
      sums[i / dot_cols][i % dot_cols] = ProductSum<T>::from(Vec<T>{});
    if (whole < k) {
      LLAS_UNROLL
      for (int j = 0; j < dot_cols; ++j) {
        const Vec<T> column = repeat_first<piece>(load_first(columns[j] + whole, k - whole),
                                                  std::make_integer_sequence<int, lanes<T>>{});
        LLAS_UNROLL
        for (Index i = 0; i < vectors; ++i) {
          const T* rows = a + whole * Rows + i * lanes<T>;
          sums[i][j].add(Rows == 1 ? load_first(rows, k - whole) : load(rows), column);
        }
      }
    }
    for (Index p = 0; p < whole; p += piece) {
      if (Rows > 1 && prefetches) {  // one row leaves no time to spare
        // A line lasts `stacked` steps, so the next columns take turns.
        const Index turn = static_cast<std::size_t>(p) / piece % stacked;
        LLAS_UNROLL
        for (Index j = 0; j < dot_cols; j += stacked)
          Prefetcher::line(columns[0], ((dot_cols + j + turn) * ldb + p) * bytes_of<T>);
      }
      Vec<T> rows[vectors];
      LLAS_UNROLL
      for (Index i = 0; i < vectors; ++i) rows[i] = load(a + p * Rows + i * lanes<T>);
      LLAS_UNROLL
      for (int j = 0; j < dot_cols; ++j) {
        Vec<T> column = load_repeated<stacked>(columns[j] + p);
        if (vectors * parts_of<T> > 1) column = in_register<T>(column);
        LLAS_UNROLL
        for (int i = 0; i < vectors; ++i) sums[i][j].add(rows[i], column);
      }
    }
    LLAS_UNROLL
    for (Index i = 0; i < vectors; ++i)
      store_dots<stacked>(dots + i * stacked * held_cols + col, held_cols, sums[i]);
  }
}

/// C = alpha·dots + beta·C.
template <class T>
[[gnu::noinline]] void add_dots(T alpha, T* dots, T beta, const MatrixRef<T>& shared) {
  const MatrixRef<T> c = shared;
  // Also for a block of one column, or the cut among threads would change its bits.
  const bool in_place = c.col_stride != 1 && c.has_dense_cols();
  for (Index i = 0; i < c.rows && (!in_place || alpha != T{1}); ++i) {
    T* from = dots + i * held_cols;
    T* to = in_place ? from : c.data + i * c.row_stride;
    for (Index j = 0; j < c.cols; j += lanes<T>) {
      const Index count = at_most(c.cols - j, lanes<T>);
      update_partial(in_place ? T{0} : beta, to + j, count,
                     static_cast<Vec<T>>(alpha * load_first(from + j, count)));
    }
  }
  if (in_place) portable::add_transposed(dots, held_cols, beta, shared);
}

/// The kernels for strips of one height.
template <class T>
struct DotStrip {
  Index rows;
  decltype(&stack_strip<T, 1>) stack;
  decltype(&dot_strip<T, 1>) multiply;
};

/// The highest strip that wastes at most one of four rows.
template <class T, int Rows = dot_rows<T>>
LLAS_INLINE DotStrip<T> next_dot_strip(Index rows_left) {
  if constexpr (Rows > 1) {
    if (rows_left < Rows - (Rows > 2)) return next_dot_strip<T, Rows / 2>(rows_left);
  }
  return {Rows, stack_strip<T, Rows>, dot_strip<T, Rows>};
}

/// All strips take their turn on a few columns of B while those are in the cache.
template <class T>
void multiply_by_dots(const Product<T>& product, T* scratch) {
  const Index m = product.m();
  const Index n = product.n();
  const Index k = product.k();
  const Index padded_k = (k + lanes<T> - 1) & -lanes<T>;
  // B is read as it is stored: a·conj(b) is the conjugate of conj(a)·b.
  const bool conjugates_sums = product.b.is_conjugated();
  const bool conjugates_a = product.a.is_conjugated() != conjugates_sums;
  const bool is_stacked = m == 1 && product.a.has_dense_rows() && !conjugates_a;
  const T* a = is_stacked ? product.a.data : scratch;
  for (Index row = 0; !is_stacked && row < m;) {
    const DotStrip<T> strip = next_dot_strip<T>(m - row);
    strip.stack(product.a.row_block({row, m}), scratch + row * padded_k);
    conjugate_run(scratch + row * padded_k, strip.rows * padded_k, conjugates_a);
    row += strip.rows;
  }

  const Index cached_elements = 32 * kilobyte / bytes_of<T>;
  const bool looks_ahead = m > 1 && n * k * bytes_of<T> > 2 * megabyte &&
                           n * k * bytes_of<T> > tuning().self_prefetched_bytes;
  Index width = held_cols;
  while (next_dot_strip<T>(m).rows < m && width > dot_cols && width * k > cached_elements)
    width /= 2;
  alignas(cache_line_bytes) std::byte held[dot_rows<T> * held_cols * sizeof(T)];
  T* const dots = reinterpret_cast<T*>(held);  // an array of std::complex would be zeroed
  for (Index col = 0; col < n; col += width) {
    const Index cols = at_most(n - col, width);
    for (Index row = 0; row < m;) {
      const DotStrip<T> strip = next_dot_strip<T>(m - row);
      strip.multiply(k, a + row * padded_k, &product.b(0, col), product.b.col_stride, cols,
                     looks_ahead && row == 0, dots);
      for (Index i = 0; conjugates_sums && i < strip.rows; ++i)
        conjugate_run(dots + i * held_cols, cols, true);
      add_dots(product.alpha, dots, product.beta,
               product.c.block({row, at_most(row + strip.rows, m)}, {col, col + cols}));
      row += strip.rows;
    }
  }
}
