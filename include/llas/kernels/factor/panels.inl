// LU and Cholesky of a few columns. In a panel, each column takes what those before it add in a
// single pass.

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

/// In each lane, the index of its element, for a vector that starts at the index `first`.
template <class T>
LLAS_INLINE Vec<RealOf<T>> indices_from(Index first) {
  using R = RealOf<T>;
  Vec<R> indices{};
  LLAS_UNROLL
  for (int lane = 0; lane < lanes<R>; ++lane)
    indices[lane] = static_cast<R>(lane >> (parts_of<T> - 1));
  return indices + static_cast<R>(first);
}

/// Part of a column of a lower triangle, which starts `offset` rows below the diagonal: zeros, then
/// `diagonal`, and then `values`.
template <class T>
LLAS_INLINE Vec<T> from_diagonal(Index offset, T diagonal, Vec<T> values) {
  const auto below = indices_from<T>(offset);
  const auto rest = below == 0 ? real_lanes(broadcast(diagonal)) : Vec<RealOf<T>>{};
  return bit_cast<Vec<T>>(below > 0 ? real_lanes(values) : rest);
}

/// The element on the diagonal of a Cholesky factor.
template <Real R>
struct CholeskyPivot {
  R square;
  R root = square_root(square);
  /// The next column waits for this, so the division runs beside the root where it can.
  R inverse = square >= std::numeric_limits<R>::min() ? root * (1 / square) : 1 / root;

  LLAS_INLINE static bool accepts(R square) {
    return square > 0 && square <= std::numeric_limits<R>::max();
  }
};

/// Cholesky's factor by rows, of a matrix so small that it is not worth laying out for vectors.
template <class T>
bool cholesky_in_scalars(const MatrixRef<const T>& shared, T* lower, Index ld) {
  using R = RealOf<T>;
  const MatrixRef<const T> a = shared;
  for (Index j = 0; j < a.rows; ++j) {
    T* const own = lower + j * ld;
    R square = real_part(a(j, j));
    for (Index k = 0; k < j; ++k) square -= real_part(times(own[k], conjugate(own[k])));
    if (!CholeskyPivot<R>::accepts(square)) return false;
    const CholeskyPivot<R> pivot{square};
    own[j] = pivot.root;
    for (Index i = j + 1; i < a.rows; ++i) {
      T* const row = lower + i * ld;
      T sum = a.value(i, j);
      for (Index k = 0; k < j; ++k) sum -= times(row[k], conjugate(own[k]));
      row[j] = sum * pivot.inverse;
      own[i] = 0;
    }
  }
  return true;
}

/// Factors the columns `cols` of a padded matrix, from which all earlier ones have been taken, and
/// clears them above the diagonal. It gives false at a pivot that is not positive and finite.
template <class T>
bool cholesky_panel(const MatrixRef<T>& shared, Range cols) {
  using R = RealOf<T>;
  const MatrixRef<T> a = shared;
  const T* const first = a.data + cols.begin * a.col_stride;
  for (Index j = cols.begin; j < cols.end; ++j) {
    T* const column = a.data + j * a.col_stride;
    const Index count = j - cols.begin;
    T factors[most_panel_cols];
    R square = real_part(column[j]);
    for (Index k = 0; k < count; ++k) {
      const T left = first[k * a.col_stride + j];
      factors[k] = -conjugate(left);
      square += real_part(times(left, factors[k]));
    }
    if (!CholeskyPivot<R>::accepts(square)) return false;
    const CholeskyPivot<R> pivot{square};
    const Index top = j & -line_elements<T>;
    for (Index row = 0; row < top; row += lanes<T>) store(column + row, Vec<T>{});
    for (Index row = top; row < a.rows; row += line_elements<T>) {
      const CombinedLine<T> line(column + row, count, factors, first + row, a.col_stride);
      LLAS_UNROLL
      for (Index i = 0; i < line_vectors; ++i) {
        const Index start = row + i * lanes<T>;
        const auto values = bit_cast<Vec<T>>(pivot.inverse * real_lanes(line.values[i]));
        store(column + start,
              row == top ? from_diagonal<T>(start - j, pivot.root, values) : values);
      }
    }
  }
  return true;
}

/// Keeps the first of the largest elements that it is shown, from row `first` on.
template <class T>
class PivotSearch {
  using R = RealOf<T>;

 public:
  LLAS_INLINE PivotSearch(Index first, Index first_shown)
      : first_(broadcast(static_cast<R>(first))), rows_(indices_from<T>(first_shown)) {}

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
  Vec<R> rows_;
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

/// The first of the largest elements that it is shown, and the row that holds it.
template <class T>
struct PivotChoice {
  Index row;
  T value{};
  RealOf<T> size = 0;

  LLAS_INLINE void show(Index place, Vec<T> repeated) {
    T element;
    __builtin_memcpy(static_cast<void*>(&element), &repeated, sizeof element);
    if (taxicab_size(element) > size) *this = {place, element, taxicab_size(element)};
  }
};

/// Gaussian elimination with partial pivoting of the last rows and columns, from `first` on, of a
/// matrix whose rows are padded. Whole rows change places.
template <class T>
void lu_corner(const MatrixRef<T>& shared, Index first, Index* pivots) {
  using R = RealOf<T>;
  const MatrixRef<T> a = shared;
  const Index ld = a.row_stride;
  PivotChoice<T> next{first};
  for (Index i = first; i < a.rows; ++i) next.show(i, broadcast(a.data[i * ld + first]));
  for (Index k = first; k + 1 < a.rows; ++k) {
    const PivotChoice<T> pivot = std::exchange(next, {k + 1});
    pivots[k] = pivot.row;
    T* const own = a.data + k * ld;
    T* const partner = a.data + pivot.row * ld;
    const Index start = k & -lanes<T>;
    const Vec<T> leading = load(partner + start);
    const Vec<T> beside = broadcast(partner[k + 1]);
    for (Index col = 0; col < a.cols; col += lanes<T>) {
      const Vec<T> displaced = load(own + col);
      store(own + col, load(partner + col));
      store(partner + col, displaced);
    }
    const bool is_tiny = pivot.size < std::numeric_limits<R>::min();  // its inverse would overflow
    const T divisor = pivot.size == 0 ? T{1} : pivot.value;
    const Vec<T> inverse = broadcast(quotient(T{-1}, divisor));
    const Vec<R> right = indices_from<T>(start - k);
    T* row = own + ld;
    for (Index i = k + 1; i < a.rows; ++i, row += ld) {
      Vec<T> factor = inverse * broadcast(row[k]);
      if (is_tiny) [[unlikely]]
        factor = broadcast(quotient(-row[k], divisor));
      // The search goes on in registers, as it would wait long for what is stored.
      next.show(i, fma(factor, beside, broadcast(row[k + 1])));
      const Vec<T> old = load(row + start);
      const Vec<R> kept = right == 0 ? -real_lanes(factor) : real_lanes(old);
      store(as_parts(row + start), right > 0 ? real_lanes(fma(factor, leading, old)) : kept);
      for (Index col = start + lanes<T>; col < a.cols; col += lanes<T>)
        store(row + col, fma(factor, load(own + col), load(row + col)));
    }
  }
  if (first < a.rows) pivots[a.rows - 1] = a.rows - 1;
}
