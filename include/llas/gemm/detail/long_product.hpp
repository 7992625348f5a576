/// @file
/// Products whose sums are too long to add up in order.
#pragma once

#include "llas/core/detail/memory.hpp"
#include "llas/kernels/gemm/plain.hpp"

namespace llas::detail {

/// The longest run of k that is summed straight into C. The methods for few rows or columns add
/// term by term or update C every few steps, and the others every few hundred.
inline Index longest_plain_sum(Index m, Index n) { return m <= 64 || n <= 64 ? 8192 : 65536; }

template <class T>
using MultiplyPart = FunctionRef<void(const Product<T>&)>;

/// Pairwise summation: the rounding error grows with the logarithm of k. If `multiply` writes only
/// some columns of each row, `cols_of` says which.
template <class T>
[[gnu::noinline, gnu::cold]] void sum_halves(const Product<T>& block, Index longest,
                                             MultiplyPart<T> multiply,
                                             FunctionRef<Range(Index row)> cols_of = {}) {
  if (block.k() <= longest) return multiply(block);
  const Index half = round_up(block.k() / 2, 64);
  sum_halves(block.terms({0, half}), longest, multiply, cols_of);
  const AlignedPtr<T> sums = allocate_aligned<T>(block.m() * block.n());
  Product<T> second = block.terms({half, block.k()});
  second.c = row_major(sums.get(), block.m(), block.n(), block.n());
  second.beta = T{0};
  sum_halves(second, longest, multiply, cols_of);
  for (Index i = 0; i < block.m(); ++i) {
    const Range cols = cols_of ? cols_of(i) : Range{0, block.n()};
    for (Index j = cols.begin; j < cols.end; ++j) block.c(i, j) += second.c(i, j);
  }
}

template <class T>
[[gnu::noinline, gnu::cold]] void multiply_pairwise(const Product<T>& product,
                                                    MultiplyPart<T> multiply) {
  constexpr Index side = 1024;  // of a block of C, which bounds the memory for partial sums
  const Index longest = longest_plain_sum(product.m(), product.n()) / 2;
  for (const Range rows : blocks({0, product.m()}, even_block(product.m(), side, 1))) {
    for (const Range cols : blocks({0, product.n()}, even_block(product.n(), side, 64)))
      sum_halves(product.block(rows, cols), longest, multiply);
  }
}

}  // namespace llas::detail
