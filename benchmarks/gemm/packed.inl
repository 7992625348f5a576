// The register tile of packed.hpp, compiled once for each instruction set.

template <class T>
inline constexpr Index lesson_cols = Index{2} * lanes<T>;

template <class T>
void add_panel(const bench::Gemm<T>& g, Index first, Index depth, Index col, const T* panel) {
  constexpr int height = 6;
  const Index step = g.trans_a ? g.lda : 1;
  for (Index row = 0; row < g.m; row += height) {
    const T* a[height];
    LLAS_UNROLL
    for (int i = 0; i < height; ++i) a[i] = &g.a_at(at_most(row + i, g.m - 1), first);

    Vec<T> sums[height][2]{};
    for (Index p = 0; p < depth; ++p) {
      LLAS_UNROLL
      for (int i = 0; i < 2 * height; ++i) {
        const Vec<T> b = load(panel + p * lesson_cols<T> + i % 2 * lanes<T>);
        sums[i / 2][i % 2] = fma(broadcast(a[i / 2][p * step]), b, sums[i / 2][i % 2]);
      }
    }

    LLAS_UNROLL
    for (int i = 0; i < 2 * height; ++i) {
      const Index j = col + i % 2 * lanes<T>;
      if (row + i / 2 >= g.m || j >= g.n) continue;
      T* c = &g.c_at(row + i / 2, j);
      const Index count = at_most(g.n - j, lanes<T>);
      store_first(c, load_first(c, count) + sums[i / 2][i % 2], count);
    }
  }
}
