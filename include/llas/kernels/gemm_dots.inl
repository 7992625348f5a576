// Products as dot products: vectors run along k, so a transposed B is read once, where it lies.

inline constexpr int dot_cols = 4;
inline constexpr int dot_rows = register_count == 32 ? 4 : 2;

/// The sum of a vector's 16-byte groups.
template <class V>
LLAS_INLINE auto sum_groups(V value) {
  if constexpr (sizeof(V) == 16) {
    return value;
  } else {
    return sum_groups(half<0>(value) + half<1>(value));
  }
}

/// The sum of each of `dot_cols` vectors' lanes. Transposing first shares the shuffles among them.
template <class T>
LLAS_INLINE void sum_each(Vec<T>* vectors, T* sums) {
  if constexpr (Real<T>) {
    constexpr int group = group_lanes<T>;
    LLAS_UNROLL
    for (int first = 0; first < dot_cols; first += group) {
      transpose_groups<T>(vectors + first);
      Vec<T> total = vectors[first];
      LLAS_UNROLL
      for (int i = 1; i < group; ++i) total += vectors[first + i];
      const auto folded = sum_groups(total);
      __builtin_memcpy(sums + first, &folded, sizeof folded);
    }
  } else {
    for (int i = 0; i < dot_cols; ++i) sums[i] = vectors[i];
  }
}

/// `Rows` rows of A times `dot_cols` columns of B. `ahead` leads from these columns to the next.
template <class T, int Rows>
LLAS_INLINE void dot_tile(Index k, const T* a, Index lda, const T* const* b, Index ahead, T* dots) {
  Vec<T> sums[Rows][dot_cols];
  LLAS_UNROLL
  for (int i = 0; i < Rows; ++i) {
    LLAS_UNROLL
    for (int j = 0; j < dot_cols; ++j) sums[i][j] = Vec<T>{};
  }
  const Index whole = k - k % lanes<T>;
  if (whole < k) {
    LLAS_UNROLL
    for (int j = 0; j < dot_cols; ++j) {
      const Vec<T> column = load_first(b[j] + whole, k - whole);
      LLAS_UNROLL
      for (int i = 0; i < Rows; ++i) {
        sums[i][j] = fma(load_first(a + i * lda + whole, k - whole), column, sums[i][j]);
      }
    }
  }
  for (Index p = 0; p < whole; p += lanes<T>) {
    Vec<T> rows[Rows];
    LLAS_UNROLL
    for (int i = 0; i < Rows; ++i) rows[i] = load(a + i * lda + p);
    LLAS_UNROLL
    for (int j = 0; j < dot_cols; ++j) {
      if (Rows > 1) prefetch(b[j], p + ahead);  // one row leaves no time to spare
      const Vec<T> column = load(b[j] + p);
      LLAS_UNROLL
      for (int i = 0; i < Rows; ++i) sums[i][j] = fma(rows[i], column, sums[i][j]);
    }
  }
  LLAS_UNROLL
  for (int i = 0; i < Rows; ++i) sum_each<T>(sums[i], dots + Index{i} * dot_cols);
}

/// c = alpha·dots + beta·c for `width` elements of C.
template <class T>
LLAS_INLINE void add_dots(T alpha, const T* dots, Index width, T beta, T* c, Index c_col_stride) {
  if constexpr (Real<T>) {
    if (width == dot_cols && c_col_stride == 1) {
      using Dots = typename VectorType<T, dot_cols * sizeof(T)>::Unaligned;
      const Dots terms = alpha * *reinterpret_cast<const Dots*>(dots);
      Dots* to = reinterpret_cast<Dots*>(c);
      *to = beta == T{0} ? terms : terms + beta * *to;
      return;
    }
  }
  for (Index j = 0; j < width; ++j) {
    T& to = c[j * c_col_stride];
    const T term = static_cast<T>(alpha * dots[j]);
    to = beta == T{0} ? term : static_cast<T>(term + beta * to);
  }
}

/// `Rows` rows of C from `row`, in the columns `cols`.
template <class T, int Rows>
void dot_strip(const Product<T>& product, const MatrixView<T>& b, Index c_col_stride, Index row,
               Range cols) {
  for (Index col = cols.begin; col < cols.end; col += dot_cols) {
    const Index width = at_most(cols.end - col, dot_cols);
    const T* columns[dot_cols] = {&b(0, col)};
    LLAS_UNROLL
    for (int j = 1; j < dot_cols; ++j) columns[j] = columns[j - 1] + (j < width ? b.col_stride : 0);

    T dots[Rows * dot_cols];
    dot_tile<T, Rows>(product.k, &product.a(row, 0), product.a.row_stride, columns,
                      dot_cols * b.col_stride, dots);
    for (Index i = 0; i < Rows; ++i) {
      add_dots(product.alpha, dots + i * dot_cols, width, product.beta,
               product.c + (row + i) * product.ldc + col * c_col_stride, c_col_stride);
    }
  }
}

template <class T, int Rows = dot_rows>
LLAS_INLINE auto dot_strip_for(Index height) {
  if constexpr (Rows > 1) {
    if (height < Rows) return dot_strip_for<T, Rows - 1>(height);
  }
  return &dot_strip<T, Rows>;
}

/// With several strips, all take their turn on a few columns of B while those are in the cache.
template <class T>
void multiply_by_dots(const Product<T>& product, const MatrixView<T>& b, Index c_col_stride) {
  constexpr Index cached_elements = 8192 / bytes_of<T>;
  const Index width =
      product.m <= dot_rows ? product.n : round_up(ceil_div(cached_elements, product.k), dot_cols);
  for (Index col = 0; col < product.n; col += width) {
    for (Index row = 0, height = 0; row < product.m; row += height) {
      height = strip_height(product.m - row, dot_rows);
      dot_strip_for<T>(height)(product, b, c_col_stride, row,
                               {col, at_most(col + width, product.n)});
    }
  }
}
