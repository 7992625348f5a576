// Goto's scheme in outline. A panel of B is copied into the order of its use, and a tile of C stays
// in vector registers while a whole block of k passes: 12 multiply-adds for every 8 loads.
#pragma once

#include "gemm/reordered.hpp"
#include "llas/core/detail/memory.hpp"
#include "llas/simd/dispatch.hpp"

#define LLAS_KERNEL_SOURCE "gemm/packed.inl"
#include "llas/simd/for_each_isa.inl"

namespace bench {

template <class T>
void packed(const Gemm<T>& g) {
  constexpr Index most_depth = 256;
  const Index width = LLAS_DISPATCH(lesson_cols<T>);
  const auto panel = llas::detail::allocate_aligned<T>(most_depth * width);
  clear(g);
  for (Index first = 0; first < g.k; first += most_depth) {
    const Index depth = std::min(most_depth, g.k - first);
    for (Index col = 0; col < g.n; col += width) {
      T* to = panel.get();
      for (Index p = first; p < first + depth; ++p) {
        for (Index j = col; j < col + width; ++j) *to++ = j < g.n ? g.b_at(p, j) : 0;
      }
      LLAS_DISPATCH(add_panel<T>)(g, first, depth, col, panel.get());
    }
  }
}

}  // namespace bench
