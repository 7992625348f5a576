// The same loops with j innermost. B and C are now read along their rows and the additions are
// independent, so the compiler can use the baseline's vectors.
#pragma once

#include "blas/workload.hpp"

namespace bench {

template <class T>
void clear(const Gemm<T>& g) {
  for (Index i = 0; i < g.m; ++i) std::fill_n(&g.c_at(i, 0), g.n, T{0});
}

/// C += op(A)·op(B).
template <class T>
void add_rows(const Gemm<T>& g) {
  const Index step = g.trans_b ? g.ldb : 1;
  for (Index i = 0; i < g.m; ++i) {
    for (Index p = 0; p < g.k; ++p) {
      const T a = g.a_at(i, p);
      const T* b = &g.b_at(p, 0);
      T* c = &g.c_at(i, 0);
      if (step == 1) {
#pragma omp simd
        for (Index j = 0; j < g.n; ++j) c[j] += a * b[j];
      } else {
        for (Index j = 0; j < g.n; ++j) c[j] += a * b[j * step];
      }
    }
  }
}

template <class T>
void reordered(const Gemm<T>& g) {
  clear(g);
  add_rows(g);
}

}  // namespace bench
