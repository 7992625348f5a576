// The reordered loops on one block of B at a time, which stays in the second-level cache while all
// of A's rows pass. It pays once B is too large for the caches.
#pragma once

#include "gemm/reordered.hpp"

namespace bench {

template <class T>
void blocked(const Gemm<T>& g) {
  constexpr Index depth = 64;
  constexpr Index width = 4096 / sizeof(T);  // 256 KB a block
  clear(g);
  for (Index j = 0; j < g.n; j += width) {
    for (Index p = 0; p < g.k; p += depth) {
      add_rows<T>({g.trans_a, g.trans_b, g.m, std::min(width, g.n - j), std::min(depth, g.k - p),
                   &g.a_at(0, p), g.lda, &g.b_at(p, j), g.ldb, &g.c_at(0, j), g.ldc});
    }
  }
}

}  // namespace bench
