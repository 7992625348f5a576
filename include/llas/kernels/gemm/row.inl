// A row times a matrix, which is bound by reading the matrix. A few rows are read from end to end
// at a time, as the CPU prefetches best, while C stays in the first-level cache.

/// C = alpha·(`Rows` elements of A from `first`)·(their rows of B) + beta·C.
template <int Rows, class T>
LLAS_INLINE void add_rows(const Product<T>& product, Index first, const T* b, Index ldb, T beta) {
  Vec<T> a[Rows];
  LLAS_UNROLL
  for (int i = 0; i < Rows; ++i) a[i] = broadcast(product.a(0, first + i));
  const Vec<T> alpha = broadcast(product.alpha);
  const Index n = product.n;
  T* const c = product.c;
  Index col = 0;
  for (; col + lanes<T> <= n; col += lanes<T>) {
    Vec<T> sum{};
    LLAS_UNROLL
    for (int i = 0; i < Rows; ++i) sum = fma(a[i], load(b + (first + i) * ldb + col), sum);
    store(c + col,
          fma(alpha, sum, beta == T{0} ? Vec<T>{} : static_cast<Vec<T>>(beta * load(c + col))));
  }
  if (const Index rest = n - col; rest > 0) {
    Vec<T> sum{};
    for (Index p = first; p < first + Rows; ++p) {
      sum = fma(broadcast(product.a(0, p)), load_first(b + p * ldb + col, rest), sum);
    }
    const Vec<T> old =
        beta == T{0} ? Vec<T>{} : static_cast<Vec<T>>(beta * load_first(c + col, rest));
    store_first(c + col, fma(alpha, sum, old), rest);
  }
}

template <class T>
void multiply_row(const Product<T>& product, const T* b, Index ldb) {
  constexpr int rows_at_once = 8;
  Index p = 0;
  for (; p + rows_at_once <= product.k; p += rows_at_once) {
    add_rows<rows_at_once>(product, p, b, ldb, p == 0 ? product.beta : T{1});
  }
  for (; p < product.k; ++p) add_rows<1>(product, p, b, ldb, p == 0 ? product.beta : T{1});
}
