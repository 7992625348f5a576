/// @file
/// Working on each run of elements along one axis.
#pragma once

#include "llas/tensor/tensor.hpp"

namespace llas::detail {

/// A dense copy of `x` as T, with `axis` swapped to the end.
template <Element T, Element From>
Tensor<T> with_axis_last(const char* operation, const Tensor<From>& x, Index axis) {
  return x.transpose(checked_axis(operation, axis, x.rank()), -1).template astype<T>();
}

/// Calls `visit(row)` for each run along the last axis, maybe on several threads.
template <Element T>
void for_each_run(const Tensor<T>& x, const std::invocable<Index> auto& visit) {
  if (x.empty()) return;
  const int threads = threads_for(static_cast<double>(x.size()), tuning().grain.scalar_elements);
  parallel_for(x.size() / x.shape(-1), threads, visit);
}

}  // namespace llas::detail
