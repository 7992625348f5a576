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
void dot_tile(Index k, const T* a, Index lda, const T* const* b, Index ahead, T* dots) {
  Vec<T> sums[Rows][dot_cols];
  LLAS_UNROLL
  for (int i = 0; i < Rows; ++i) {
    LLAS_UNROLL
    for (int j = 0; j < dot_cols; ++j) sums[i][j] = Vec<T>{};
  }
  // One row leaves no time to spare; long columns are then better left to the CPU.
  const bool prefetches = Rows > 1 || k * bytes_of<T> <= 4096;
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
      if (prefetches) prefetch<Rows == 1 ? Cache::first : Cache::second>(b[j], p + ahead);
      const Vec<T> column = load(b[j] + p);
      LLAS_UNROLL
      for (int i = 0; i < Rows; ++i) sums[i][j] = fma(rows[i], column, sums[i][j]);
    }
  }
  LLAS_UNROLL
  for (int i = 0; i < Rows; ++i) sum_each<T>(sums[i], dots + Index{i} * dot_cols);
}

template <class T, int Rows = dot_rows>
LLAS_INLINE void dot_tile_of(Index height, Index k, const T* a, Index lda, const T* const* b,
                             Index ahead, T* dots) {
  if constexpr (Rows > 1) {
    if (height < Rows) return dot_tile_of<T, Rows - 1>(height, k, a, lda, b, ahead, dots);
  }
  dot_tile<T, Rows>(k, a, lda, b, ahead, dots);
}

template <class T>
void multiply_by_dots(const Product<T>& shared, const MatrixView<T>& b, Index c_col_stride) {
  const Product<T> product = shared;  // so that stores to C cannot force it to be read again
  for (Index col = 0; col < product.n; col += dot_cols) {
    const Index width = at_most(product.n - col, dot_cols);
    const T* columns[dot_cols];
    LLAS_UNROLL
    for (int j = 0; j < dot_cols; ++j) columns[j] = &b(0, col + at_most(j, width - 1));

    for (Index row = 0, height = 0; row < product.m; row += height) {
      height = strip_height(product.m - row, dot_rows);
      T dots[dot_rows * dot_cols];
      dot_tile_of(height, product.k, &product.a(row, 0), product.a.row_stride, columns,
                  dot_cols * b.col_stride, dots);
      for (Index i = 0; i < height; ++i) {
        for (Index j = 0; j < width; ++j) {
          T& c = product.c[(row + i) * product.ldc + (col + j) * c_col_stride];
          const T term = static_cast<T>(product.alpha * dots[i * dot_cols + j]);
          c = product.beta == T{0} ? term : static_cast<T>(term + product.beta * c);
        }
      }
    }
  }
}
