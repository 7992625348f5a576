/// @file
/// Long sums that stay accurate, and give the same bits at any thread count.
#pragma once

#include "llas/cpu/threads.hpp"
#include "llas/kernels/vector/level1.hpp"

namespace llas::detail {

/// The type in which sums of T are carried from block to block.
template <class T>
using Total = std::conditional_t<std::same_as<RealOf<T>, float>, WithParts<T, double>, T>;

/// Few enough terms for a float's sum to stay accurate when spread over a kernel's lanes.
inline constexpr Index sum_block = 2048;

/// Adds up `block_sum` over the blocks of `n` elements, in an order that depends on n alone.
template <class Sum>
[[gnu::noinline]] Sum sum_blocks(Index n, Index element_bytes, FunctionRef<Sum(Range)> block_sum) {
  constexpr Index most_segments = 256;
  const Index segments = at_most(ceil_div(n, sum_block), most_segments);
  Sum sums[most_segments];
  parallel_for(segments, threads_for_bytes(n * element_bytes), [&](Index segment) {
    Sum sum{};
    for (const Range block : blocks(split_range(n, sum_block, segments, segment), sum_block)) {
      sum = static_cast<Sum>(sum + block_sum(block));
    }
    sums[segment] = sum;
  });
  Sum total{};
  for (Index segment = 0; segment < segments; ++segment) {
    total = static_cast<Sum>(total + sums[segment]);
  }
  return total;
}

/// The sum of `term(i)` over a range, in four chains to hide the additions' latency.
template <class Sum, std::invocable<Index> TermAt>
Sum sum_one_by_one(Range range, const TermAt& term) {
  Sum sums[4]{};
  Index i = range.begin;
  for (; i + 4 <= range.end; i += 4) {
    LLAS_UNROLL
    for (Index j = 0; j < 4; ++j) sums[j] = static_cast<Sum>(sums[j] + term(i + j));
  }
  for (; i < range.end; ++i) sums[0] = static_cast<Sum>(sums[0] + term(i));
  return static_cast<Sum>((sums[0] + sums[1]) + (sums[2] + sums[3]));
}

/// The sum of `n` terms. `x` and `y` point at element 0, and only a product reads `y`.
template <Term Kind, Scalar T>
Total<T> sum_vector(Index n, const T* x, Index incx, const T* y, Index incy) {
  const auto block_sum = [&](Range block) -> Total<T> {
    if (incx == 1 && incy == 1) {
      return LLAS_DISPATCH_FOR(T, sum_terms<Kind, T>)(block.size(), x + block.begin,
                                                      y + block.begin);
    }
    return sum_one_by_one<Total<T>>(block, [&](Index i) {
      const Total<T> value = x[i * incx];
      if constexpr (Kind == Term::value) return value;
      if constexpr (Kind == Term::magnitude) return magnitude(value);
      if constexpr (Kind == Term::square) return value * value;
      if constexpr (reads_y(Kind))
        return times<Total<T>>(conjugate(value, Kind == Term::conjugate_product), y[i * incy]);
    });
  };
  if (n <= sum_block) return block_sum({0, n});
  return sum_blocks<Total<T>>(n, (reads_y(Kind) ? 2 : 1) * bytes_of<T>, block_sum);
}

/// The sum of the magnitudes or the squares of all real and imaginary parts.
template <Term Kind, Scalar T>
Total<RealOf<T>> sum_parts(Index n, const T* x, Index incx) {
  constexpr Index parts = parts_of<T>;
  const auto sum = [](Index count, const RealOf<T>* first, Index step) {
    return sum_vector<Kind>(count, first, step, first, step);
  };
  if (parts == 1 || incx == 1) return sum(parts * n, as_parts(x), incx);
  return sum(n, as_parts(x), parts * incx) + sum(n, as_parts(x) + 1, parts * incx);
}

}  // namespace llas::detail
