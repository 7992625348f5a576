// Reflections and rotations of the columns of a matrix.

/// `leading` stands for the first vector of v.
template <int Cols, class T>
LLAS_INLINE void reflect_group(Vec<T> leading, const T* v, T tau, Range rows, T* a, Index lda) {
  ProductSum<T> dots[Cols];
  LLAS_UNROLL
  for (int j = 0; j < Cols; ++j)
    dots[j] = ProductSum<T>::from(conjugate(leading) * load(a + j * lda + rows.begin));
  for (Index row = rows.begin + lanes<T>; row < rows.end; row += lanes<T>) {
    const Vec<T> vs = conjugate(load(v + row));
    LLAS_UNROLL
    for (Index j = 0; j < Cols; ++j) dots[j].add(vs, load(a + j * lda + row));
  }
  Vec<T> factors[Cols];
  LLAS_UNROLL
  for (int j = 0; j < Cols; ++j) factors[j] = broadcast(times(-tau, sum_lanes<T>(dots[j].value())));
  for (Index row = rows.begin; row < rows.end; row += lanes<T>) {
    const Vec<T> vs = in_register<T>(row == rows.begin ? leading : load(v + row));
    LLAS_UNROLL
    for (Index j = 0; j < Cols; ++j)
      store(a + j * lda + row, fma(factors[j], vs, load(a + j * lda + row)));
  }
}

/// A = (I - tau·v·vᴴ)·A for a padded A. v is 0 above row `head` and 1 there. The rest of it is
/// that of the padded column `tail`.
template <class T>
void reflect_columns(const T* tail, T tau, Index head, const MatrixRef<T>& shared) {
  const MatrixRef<T> a = shared;
  const Range rows{head & -lanes<T>, a.rows};
  const Vec<T> leading = from_diagonal<T>(rows.begin - head, T{1}, load(tail + rows.begin));
  constexpr int wide = Complex<T> ? 4 : 8;
  Index col = 0;
  for (; col + wide <= a.cols; col += wide)
    reflect_group<wide>(leading, tail, tau, rows, &a(0, col), a.col_stride);
  for (; col + 2 <= a.cols; col += 2)
    reflect_group<2>(leading, tail, tau, rows, &a(0, col), a.col_stride);
  if (col < a.cols) reflect_group<1>(leading, tail, tau, rows, &a(0, col), a.col_stride);
}

/// A = A·(I - tau·v·vᴴ) for a padded A, from about row `first` on. v[0] counts as 1.
template <class T>
void reflect_rows(const T* v, T tau, Index first, const MatrixRef<T>& shared) {
  const MatrixRef<T> a = shared;
  const Index ld = a.col_stride;
  for (T* x = a.data + (first & -lanes<T>); x < a.data + a.rows; x += lanes<T>) {
    Vec<T> even = load(x);
    Vec<T> odd{};
    Index col = 1;
    for (; col + 1 < a.cols; col += 2) {
      odd = fma(broadcast(v[col]), load(x + col * ld), odd);
      even = fma(broadcast(v[col + 1]), load(x + (col + 1) * ld), even);
    }
    if (col < a.cols) odd = fma(broadcast(v[col]), load(x + col * ld), odd);
    const Vec<T> change = -tau * (even + odd);
    store(x, load(x) + change);
    for (col = 1; col < a.cols; ++col)
      store(x + col * ld, fma(change, broadcast(conjugate(v[col])), load(x + col * ld)));
  }
}

template <int Vectors, Real R>
LLAS_INLINE void rotate_strip(const Rotation<R>* rotations, Index count, R* a, Index lda,
                              Index rows) {
  Vec<R> carried[Vectors];
  LLAS_UNROLL
  for (Index i = 0; i < Vectors; ++i)
    carried[i] = Vectors == 1 ? load_first(a, rows) : load(a + i * lanes<R>);
  for (Index k = 0; k < count; ++k, a += lda) {
    const Vec<R> c = broadcast(rotations[k].c);
    const Vec<R> s = broadcast(rotations[k].s);
    LLAS_UNROLL
    for (Index i = 0; i < Vectors; ++i) {
      const Vec<R> next = Vectors == 1 ? load_first(a + lda, rows) : load(a + lda + i * lanes<R>);
      const Vec<R> done = fma(c, carried[i], s * next);
      Vectors == 1 ? store_first(a, done, rows) : store(a + i * lanes<R>, done);
      carried[i] = fma(-s, carried[i], c * next);
    }
  }
  LLAS_UNROLL
  for (Index i = 0; i < Vectors; ++i)
    Vectors == 1 ? store_first(a, carried[i], rows) : store(a + i * lanes<R>, carried[i]);
}

/// Rotates each column of A with the next, in turn. A need not be padded.
template <Real R>
void rotate_neighbours(const Rotation<R>* rotations, const MatrixRef<R>& shared) {
  const MatrixRef<R> a = shared;
  Index row = 0;
  for (; row + 2 * lanes<R> <= a.rows; row += 2 * lanes<R>)
    rotate_strip<2>(rotations, a.cols - 1, a.data + row, a.col_stride, 0);
  for (; row < a.rows; row += lanes<R>)
    rotate_strip<1>(rotations, a.cols - 1, a.data + row, a.col_stride,
                    at_most(a.rows - row, lanes<R>));
}

/// x = x - factors·(weightsᵀ·x) for `Size` numbers, or vectors of them, that lie `stride` apart.
/// The first weight is 1.
template <int Size, class V, class T>
struct Reflected {
  V x[Size];

  LLAS_INLINE Reflected(const T* from, Index stride, const T* weights, const T* factors) {
    LLAS_UNROLL
    for (Index i = 0; i < Size; ++i) {
      if constexpr (std::same_as<V, T>) {
        x[i] = from[i * stride];
      } else {
        x[i] = load(from + i * stride);
      }
    }
    V sum = x[0];
    LLAS_UNROLL
    for (int i = 1; i < Size; ++i) sum = scaled_plus(weights[i], x[i], sum);
    LLAS_UNROLL
    for (int i = 0; i < Size; ++i) x[i] = scaled_plus(-factors[i], sum, x[i]);
  }

  LLAS_INLINE void write(T* to, Index stride) const {
    LLAS_UNROLL
    for (Index i = 0; i < Size; ++i) {
      if constexpr (std::same_as<V, T>) {
        to[i * stride] = x[i];
      } else {
        store(to + i * stride, x[i]);
      }
    }
  }
};

template <int Size, class T>
LLAS_INLINE void reflect_short_rows(const T* weights, const T* factors, const MatrixRef<T>& a) {
  using Vectors = Reflected<Size, Vec<T>, T>;
  const Index ld = a.col_stride;
  if (a.rows < lanes<T>) {
    for (T* x = a.data; x < a.data + a.rows; ++x)
      Reflected<Size, T, T>(x, ld, weights, factors).write(x, ld);
    return;
  }
  T* const last = a.data + a.rows - lanes<T>;  // this vector overlaps the one before
  const Vectors tail(last, ld, weights, factors);
  for (T* x = a.data; x < last; x += lanes<T>) Vectors(x, ld, weights, factors).write(x, ld);
  tail.write(last, ld);
}

/// With a reflector H of order `Size`: rows = Hᴴ·rows, cols = cols·H and basis = basis·H. The
/// matrices have dense columns, and need not be padded.
template <int Size, class T>
void reflect_both_sides(const ShortReflector<T>& h, MatrixRef<T> rows, MatrixRef<T> cols,
                        MatrixRef<T> basis) {
  const T v[] = {T{1}, h.tail[0], h.tail[1]};
  const T v_conjugate[] = {T{1}, conjugate(v[1]), conjugate(v[2])};
  const T right[] = {h.tau, times(h.tau, v_conjugate[1]), times(h.tau, v_conjugate[2])};
  const T left[] = {conjugate(right[0]), conjugate(right[1]), conjugate(right[2])};
  T* x = rows.data;
  for (Index col = 0; col < rows.cols; ++col, x += rows.col_stride)
    Reflected<Size, T, T>(x, 1, v_conjugate, left).write(x, 1);
  reflect_short_rows<Size>(v, right, cols);
  reflect_short_rows<Size>(v, right, basis);
}
