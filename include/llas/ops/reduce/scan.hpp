/// @file
/// Cumulative sums.
#pragma once

#include "llas/ops/detail/runs.hpp"
#include "llas/ops/reduce/reduce.hpp"

namespace llas {

/// The running sums along `axis`. Floats are carried in double, and integers in 64 bits.
template <Element T>
Tensor<detail::SumOf<T>> cumsum(const Tensor<T>& x, Index axis) {
  using Sum = detail::SumOf<T>;
  using Carry =
      std::conditional_t<!std::integral<Sum>, detail::WithParts<Sum, double>, std::uint64_t>;
  Tensor<Sum> runs = detail::with_axis_last<Sum>("cumsum", x, axis);
  const Index length = runs.shape(-1);
  detail::for_each_run(runs, [&](Index row) {
    Carry total = 0;
    for (Sum& value : std::span(runs.data() + row * length, length)) {
      value = static_cast<Sum>(total += static_cast<Carry>(value));
    }
  });
  return runs.transpose(axis, -1).contiguous();
}

/// The running sums of the flattened tensor.
template <Element T>
Tensor<detail::SumOf<T>> cumsum(const Tensor<T>& x) {
  return cumsum(x.flatten(), 0);
}

}  // namespace llas
