// The library with B packed beforehand, as a layer does with its weights.
#pragma once

#include "blas/workload.hpp"
#include "llas/gemm/packed_matrix.hpp"

namespace bench {

template <class T>
Loop prepacked(const Gemm<T>& g) {
  const llas::PackedMatrix<T> b(g.trans_b, g.k, g.n, g.b, g.ldb);
  return loop_of([g, b] { llas::gemm(g.trans_a, g.m, 1, g.a, g.lda, b, 0, g.c, g.ldc); });
}

}  // namespace bench
