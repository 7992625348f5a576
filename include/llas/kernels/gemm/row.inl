// A row times a matrix, which is bound by reading the matrix. A few rows are read from end to end
// at a time, as the CPU prefetches best, while C stays in the first-level cache.

template <class T>
void multiply_row(const Product<T>& product) {
  constexpr int depth = register_count < 32 ? row_depth / parts_of<T> : row_depth;
  const Index n = product.n();
  const Index ldb = product.b.row_stride;
  T* const c = product.c.data;
  // B is read as it is stored, and C conjugated meanwhile: a·conj(b) is the conjugate of conj(a)·b.
  const bool flips = product.b.is_conjugated();
  bool adds = product.beta != T{0};
  if (adds && product.beta != T{1}) update_run<Update::scale>(n, c, c, product.beta, T{});
  conjugate_run(c, n, adds && flips);
  for (Index first = 0; first < product.k(); first += depth, adds = true) {
    const T* b = product.b.data + first * ldb;
    Vec<T> a[depth];
    LLAS_UNROLL
    for (int i = 0; i < depth; ++i)
      a[i] = broadcast(conjugate(times(product.alpha, product.a.value(0, first + i)), flips));
    Index col = 0;
    for (; col + lanes<T> <= n; col += lanes<T>) {
      auto sum = ProductSum<T>::from(Vec<T>{});
      LLAS_UNROLL
      for (int i = 0; i < depth; ++i) {
        const Vec<T> terms = load(b + i * ldb + col);
        sum.add(a[i], Complex<T> ? in_register<T>(terms) : terms);
      }
      store(c + col, adds ? static_cast<Vec<T>>(load(c + col) + sum.value()) : sum.value());
    }
    if (const Index rest = n - col; rest > 0) {
      auto sum = ProductSum<T>::from(Vec<T>{});
      LLAS_UNROLL
      for (int i = 0; i < depth; ++i) sum.add(a[i], load_first(b + i * ldb + col, rest));
      store_first(c + col,
                  adds ? static_cast<Vec<T>>(load_first(c + col, rest) + sum.value()) : sum.value(),
                  rest);
    }
  }
  conjugate_run(c, n, flips);
}
