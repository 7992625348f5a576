// A row times a matrix, which is bound by reading the matrix. A few rows are read from end to end
// at a time, as the CPU prefetches best, while C stays in the first-level cache.

template <class T>
void multiply_row(const Product<T>& product) {
  const Index n = product.n();
  const Index ldb = product.b.row_stride;
  const Vec<T> alpha = broadcast(product.alpha);
  T* const c = product.c.data;
  // B is read as it is stored: a·conj(b) is the conjugate of conj(a)·b.
  const bool flips = product.b.is_conjugated();
  const MatrixRef<const T> row = product.a.conjugated(flips);
  T beta = product.beta;
  for (Index first = 0; first < product.k(); first += row_depth, beta = T{1}) {
    const T* b = product.b.data + first * ldb;
    Vec<T> a[row_depth];
    LLAS_UNROLL
    for (int i = 0; i < row_depth; ++i) a[i] = broadcast(row.value(0, first + i));
    Index col = 0;
    for (; col + lanes<T> <= n; col += lanes<T>) {
      Vec<T> sum{};
      LLAS_UNROLL
      for (int i = 0; i < row_depth; ++i) sum = fma(a[i], load(b + i * ldb + col), sum);
      store(c + col, fma(alpha, conjugate(sum, flips),
                         beta == T{0} ? Vec<T>{} : static_cast<Vec<T>>(beta * load(c + col))));
    }
    if (const Index rest = n - col; rest > 0) {
      Vec<T> sum{};
      for (Index i = 0; i < row_depth; ++i)
        sum = fma(broadcast(row.value(0, first + i)), load_first(b + i * ldb + col, rest), sum);
      const Vec<T> old =
          beta == T{0} ? Vec<T>{} : static_cast<Vec<T>>(beta * load_first(c + col, rest));
      store_first(c + col, fma(alpha, conjugate(sum, flips), old), rest);
    }
  }
}
