// Blocking, for the cache and for registers. One block of B at a time stays in the second-level
// cache while all of A's rows pass, and each element of C takes four terms between its load and its
// store.
#pragma once

#include "gemm/reordered.hpp"

namespace bench {

/// C += op(A)·op(B), four rows of B at a time.
template <class T>
void add_rows_in_fours(const Gemm<T>& g) {
  const Index whole = g.trans_b ? 0 : g.k - g.k % 4;
  for (Index i = 0; i < g.m; ++i) {
    T* c = &g.c_at(i, 0);
    for (Index p = 0; p < whole; p += 4) {
      const T a[] = {g.a_at(i, p), g.a_at(i, p + 1), g.a_at(i, p + 2), g.a_at(i, p + 3)};
      const T* b = &g.b_at(p, 0);
#pragma omp simd
      for (Index j = 0; j < g.n; ++j)
        c[j] += (a[0] * b[j] + a[1] * b[g.ldb + j]) +
                (a[2] * b[2 * g.ldb + j] + a[3] * b[3 * g.ldb + j]);
    }
  }
  if (whole == g.k) return;
  add_rows<T>({g.trans_a, g.trans_b, g.m, g.n, g.k - whole, &g.a_at(0, whole), g.lda,
               &g.b_at(whole, 0), g.ldb, g.c, g.ldc});
}

template <class T>
void blocked(const Gemm<T>& g) {
  constexpr Index depth = 64;
  constexpr Index width = 4096 / sizeof(T);  // 256 KB a block
  clear(g);
  for (Index j = 0; j < g.n; j += width) {
    for (Index p = 0; p < g.k; p += depth) {
      add_rows_in_fours<T>({g.trans_a, g.trans_b, g.m, std::min(width, g.n - j),
                            std::min(depth, g.k - p), &g.a_at(0, p), g.lda, &g.b_at(p, j), g.ldb,
                            &g.c_at(0, j), g.ldc});
    }
  }
}

}  // namespace bench
