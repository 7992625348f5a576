// LU and Cholesky of a few columns. Each column takes what those before it add in a single pass.

inline constexpr int line_vectors = cache_line_bytes / vector_bytes;

/// The largest real or imaginary part in each column of a padded matrix, or NaN if one is not
/// finite.
template <Real R>
void find_largest(Index rows, Index cols, const R* a, Index lda, R* largest) {
  for (Index col = 0; col < cols; ++col, a += lda) {
    Vec<R> best{};
    Vec<R> poison{};
    for (Index row = 0; row < rows; row += line_elements<R>) {
      Vec<R> line = abs<R>(load(a + row));
      Vec<R> zeros = line * 0;
      LLAS_UNROLL
      for (Index j = lanes<R>; j < line_elements<R>; j += lanes<R>) {
        const Vec<R> size = abs<R>(load(a + row + j));
        line = max(line, size);
        zeros = fma(size, Vec<R>{}, zeros);
      }
      best = max(best, line);
      poison += zeros;
    }
    largest[col] = max_lane<R>(best) + sum_lanes<R>(poison);
  }
}

/// One cache line of a column, plus multiples of the same line of `count` others.
template <class T>
struct CombinedLine {
  Vec<T> values[line_vectors];

  LLAS_INLINE CombinedLine(const T* own, Index count, const T* factors, const T* others, Index ld) {
    ProductSum<T> sums[line_vectors];
    LLAS_UNROLL
    for (Index j = 0; j < line_vectors; ++j)
      sums[j] = ProductSum<T>::from(load(own + j * lanes<T>));
    for (Index k = 0; k < count; ++k, others += ld) {
      const Vec<T> factor = broadcast(factors[k]);
      LLAS_UNROLL
      for (Index j = 0; j < line_vectors; ++j) sums[j].add(factor, load(others + j * lanes<T>));
    }
    LLAS_UNROLL
    for (Index j = 0; j < line_vectors; ++j) values[j] = sums[j].value();
  }
};

/// Factors the columns `cols` of a padded matrix, from which all earlier ones have been taken.
/// It leaves rubbish above the diagonal, and gives false at a pivot that is not positive.
template <class T>
bool cholesky_panel(const MatrixRef<T>& shared, Range cols) {
  const MatrixRef<T> a = shared;
  const T* const first = a.data + cols.begin * a.col_stride;
  for (Index j = cols.begin; j < cols.end; ++j) {
    T* const column = a.data + j * a.col_stride;
    const Index count = j - cols.begin;
    T factors[most_panel_cols];
    RealOf<T> square = real_part(column[j]);
    for (Index k = 0; k < count; ++k) {
      const T left = first[k * a.col_stride + j];
      factors[k] = -conjugate(left);
      square += real_part(times(left, factors[k]));
    }
    if (!(square > 0)) return false;
    const RealOf<T> root = sqrt(broadcast(square))[0];
    const RealOf<T> inverse = 1 / root;
    for (Index row = (j + 1) & -line_elements<T>; row < a.rows; row += line_elements<T>) {
      const CombinedLine<T> line(column + row, count, factors, first + row, a.col_stride);
      LLAS_UNROLL
      for (Index i = 0; i < line_vectors; ++i)
        store(as_parts(column + row + i * lanes<T>), inverse * real_lanes(line.values[i]));
    }
    column[j] = root;
  }
  return true;
}

/// Keeps the first of the largest elements that it is shown, from row `first` on.
template <class T>
class PivotSearch {
  using R = RealOf<T>;

 public:
  LLAS_INLINE PivotSearch(Index first, Index first_shown)
      : first_(broadcast(static_cast<R>(first))) {
    LLAS_UNROLL
    for (int lane = 0; lane < lanes<R>; ++lane)
      rows_[lane] = static_cast<R>(lane >> (parts_of<T> - 1));
    rows_ += static_cast<R>(first_shown);
  }

  LLAS_INLINE void show(Vec<T> values) {
    Vec<R> size = abs<R>(real_lanes(values));
    if constexpr (Complex<T>) size += swap_parts(size);
    size = rows_ >= first_ ? size : Vec<R>{};
    where_ = size > best_ ? rows_ : where_;
    best_ = max(size, best_);
    rows_ += static_cast<R>(lanes<T>);
  }

  [[nodiscard]] LLAS_INLINE Index row() const {
    const Vec<R> never = broadcast(std::numeric_limits<R>::lowest());
    return static_cast<Index>(-max_lane<R>(best_ == max_lane<R>(best_) ? -where_ : never));
  }

 private:
  Vec<R> first_;
  Vec<R> rows_{};
  Vec<R> best_{};
  Vec<R> where_ = first_;
};

/// Crout's LU of a padded matrix of a few columns, with partial pivoting. Row j changes places with
/// row `pivots[j]`. A column with no pivot is left as it is.
template <class T>
void lu_panel(const MatrixRef<T>& shared, Index* pivots) {
  const MatrixRef<T> a = shared;
  const Index ld = a.col_stride;
  for (Index j = 0; j < a.cols; ++j) {
    T* const column = a.data + j * ld;
    T factors[most_panel_cols];
    for (Index k = 0; k < j; ++k) factors[k] = -column[k];
    const Index top = j & -line_elements<T>;
    PivotSearch<T> search(j, top);
    for (Index row = top; row < a.rows; row += line_elements<T>) {
      const CombinedLine<T> line(column + row, j, factors, a.data + row, ld);
      LLAS_UNROLL
      for (Index i = 0; i < line_vectors; ++i) {
        store(column + row + i * lanes<T>, line.values[i]);
        search.show(line.values[i]);
      }
    }
    const Index chosen = pivots[j] = search.row();
    const T pivot = column[chosen];
    const T displaced = column[j];
    if (taxicab_size(pivot) >= std::numeric_limits<RealOf<T>>::min()) {
      const T inverse = quotient(T{1}, pivot);
      for (Index row = j & -lanes<T>; row < a.rows; row += lanes<T>)
        store(column + row, inverse * load(column + row));
      column[chosen] = times(inverse, displaced);
    } else if (pivot != T{0}) {  // its inverse would overflow
      column[chosen] = displaced;
      for (Index row = j + 1; row < a.rows; ++row) column[row] = quotient(column[row], pivot);
    }
    column[j] = pivot;
    for (Index k = top; k < j; ++k) column[k] = -factors[k];

    // The exchange in the other columns, which makes row j of U known.
    for (Index k = 0; k < j; ++k) {
      T* const left = a.data + k * ld;
      factors[k] = left[chosen];
      left[chosen] = left[j];
      left[j] = factors[k];
    }
    for (T* right = column + ld; right < a.data + a.cols * ld; right += ld) {
      T value = right[chosen];
      right[chosen] = right[j];
      for (Index k = 0; k < j; ++k) value -= times(factors[k], right[k]);
      right[j] = value;
    }
  }
}
