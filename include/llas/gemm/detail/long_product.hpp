/// @file
/// Products whose sums are too long to add up in order.
#pragma once

#include "llas/gemm/detail/driver.hpp"

namespace llas::detail {

/// The longest run of k that is summed straight into C. The paths for few rows or columns update C
/// every few steps, and the others every few hundred.
inline Index longest_plain_sum(Index m, Index n) { return m <= 64 || n <= 64 ? 8192 : 65536; }

/// Multiplies a block of A, whose product is `part`, by the block of B at `depth` and `cols`.
template <class T>
using MultiplyPart = FunctionRef<void(const Product<T>& part, Range depth, Range cols)>;

/// Pairwise summation: the rounding error grows with the logarithm of k.
template <class T>
void sum_halves(const Product<T>& block, Range depth, Range cols, Index longest,
                MultiplyPart<T> multiply) {
  if (depth.size() <= longest) return multiply(block, depth, cols);
  const Index half = round_up(depth.size() / 2, 64);
  Product<T> part = block;
  part.k = half;
  sum_halves(part, {depth.begin, depth.begin + half}, cols, longest, multiply);
  const AlignedPtr<T> second = allocate_aligned<T>(block.m * block.n);
  sum_halves<T>({block.m, block.n, block.k - half, block.alpha, block.a.from(0, half), T{0},
                 second.get(), block.n},
                {depth.begin + half, depth.end}, cols, longest, multiply);
  for (Index i = 0; i < block.m; ++i) {
    for (Index j = 0; j < block.n; ++j) block.c[i * block.ldc + j] += second.get()[i * block.n + j];
  }
}

template <class T>
[[gnu::noinline]] void multiply_pairwise(const Product<T>& product, MultiplyPart<T> multiply) {
  constexpr Index side = 1024;  // of a block of C, which bounds the memory for partial sums
  const Index longest = longest_plain_sum(product.m, product.n) / 2;
  for (const Range rows : blocks({0, product.m}, even_block(product.m, side, 1))) {
    for (const Range cols : blocks({0, product.n}, even_block(product.n, side, 64))) {
      sum_halves(block_of(product, rows, cols, {0, product.k}), {0, product.k}, cols, longest,
                 multiply);
    }
  }
}

}  // namespace llas::detail
