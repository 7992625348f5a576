// The definition: one dot product for each element. It walks down B's columns, so every step lands
// on a new cache line, and each addition waits for the one before.
#pragma once

#include "blas/workload.hpp"

namespace bench {

template <class T>
void naive(const Gemm<T>& g) {
  for (Index i = 0; i < g.m; ++i) {
    for (Index j = 0; j < g.n; ++j) {
      T sum = 0;
      for (Index p = 0; p < g.k; ++p) sum += g.a_at(i, p) * g.b_at(p, j);
      g.c_at(i, j) = sum;
    }
  }
}

}  // namespace bench
