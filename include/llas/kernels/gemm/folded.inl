// A product with very few columns, whose C has no gaps between its rows. A tile would use a few
// lanes of each vector; here a vector holds several whole rows of C, one after another.

/// `Count` vectors of C, each of `rows` rows. `which` has, for each lane, where its row lies in a
/// load from A, and `b` has each row of B repeated to match.
template <int Count, Real T>
LLAS_INLINE void multiply_folds(const Product<T>& product, Index first, Index rows, Bits<T> which,
                                const Vec<T>* b) {
  const Index row_stride = product.a.row_stride;
  const Index loaded = (rows - 1) * row_stride + 1;
  const Index stored = rows * product.n();
  const T* a = product.a.data + first * row_stride;
  Vec<T> sums[Count];
  LLAS_UNROLL
  for (int i = 0; i < Count; ++i) sums[i] = Vec<T>{};
  for (Index p = 0; p < product.k(); ++p, a += product.a.col_stride) {
    LLAS_UNROLL
    for (int i = 0; i < Count; ++i)
      sums[i] = fma(permute(load_first(a + i * rows * row_stride, loaded), which), b[p], sums[i]);
  }
  T* const c = product.c.data + first * product.n();
  LLAS_UNROLL
  for (int i = 0; i < Count; ++i) {
    sums[i] *= product.alpha;
    if (product.beta != 0)
      sums[i] = fma(broadcast(product.beta), load_first(c + i * stored, stored), sums[i]);
  }
  LLAS_UNROLL
  for (int i = 0; i < Count; ++i) {
    // Without masks, a whole vector is quicker, and the next one mends what it spoils.
    if (!has_masked_stores && (Count - i) * stored >= lanes<T>) {
      store(c + i * stored, sums[i]);
    } else {
      store_first(c + i * stored, sums[i], stored);
    }
  }
}

template <class T>
void multiply_folded([[maybe_unused]] const Product<T>& shared, [[maybe_unused]] Index rows) {
  if constexpr (Real<T> && has_masked_loads) {
    const Product<T> product{
        {shared.a.data, shared.m(), shared.k(), shared.a.row_stride, shared.a.col_stride},
        {},
        {shared.c.data, shared.m(), shared.n(), 0, 0},
        shared.alpha,
        shared.beta};
    Vec<T> lane{};
    LLAS_UNROLL
    for (int i = 0; i < lanes<T>; ++i) lane[i] = static_cast<T>(i);
    const auto n = static_cast<T>(product.n());
    const Vec<T> row = round_nearest((lane - (n - 1) / 2) / n);
    const auto as_index = bit_cast<Bits<T>>(broadcast(integer_shifter<T>));
    const auto col = bit_cast<Bits<T>>(as_rounded(lane - row * n) + integer_shifter<T>) - as_index;
    const auto which = bit_cast<Bits<T>>(as_rounded(row * static_cast<T>(product.a.row_stride)) +
                                         integer_shifter<T>) -
                       as_index;

    Vec<T> b[most_folded_depth];
    for (Index p = 0; p < product.k(); ++p) {
      b[p] = permute(load_first(&shared.b(p, 0), product.n()), col);
    }
    constexpr int together = 4;
    Index first = 0;
    for (; first + together * rows <= product.m(); first += together * rows)
      multiply_folds<together>(product, first, rows, which, b);
    for (; first < product.m(); first += rows)
      multiply_folds<1>(product, first, at_most(product.m() - first, rows), which, b);
  }
}
