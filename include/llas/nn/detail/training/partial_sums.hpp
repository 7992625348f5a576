/// @file
/// A parameter's gradient as a sum over a batch, in an order that the shapes alone fix.
#pragma once

#include "llas/kernels/train/window.hpp"
#include "llas/tensor/tensor.hpp"

namespace llas::detail {

/// `threads` if so many tasks keep them evenly busy. Otherwise 1, so that they share each task.
inline int threads_for_tasks(Index tasks, int threads) {
  return tasks >= Index{3} * threads || tasks % threads == 0 ? threads : 1;
}

/// The sum over `tasks` of arrays of `size` elements. `add(task, sums, is_first)` adds a task's
/// terms, or writes them if it is the first. Runs of tasks have arrays of their own, up to a
/// bounded total.
template <Real T>
Tensor<T> sum_over_tasks(Index tasks, Index size, int threads,
                         FunctionRef<void(Index, T*, bool)> add) {
  if (tasks == 0) return Tensor<T>(size);
  constexpr Index most_parts = 16;
  const Index fitting = 2 * megabyte / bytes_of<T> / at_least(size, 1);
  Index parts = 1;
  while (2 * parts <= at_most(at_most(tasks, most_parts), fitting)) parts *= 2;
  Tensor<T> total = empty<T>({size});
  Tensor<T> others = empty<T>({parts - 1, size});
  parallel_for(parts, threads_for_tasks(parts, threads), [&](Index part) {
    const Range share = split_range(tasks, 1, parts, part);
    T* const sums = part == 0 ? total.data() : others.data() + (part - 1) * size;
    for (Index task = share.begin; task < share.end; ++task) add(task, sums, task == share.begin);
  });
  LLAS_DISPATCH(add_rows<T>)(row_major(others.data(), parts - 1, size, size), total.data(), 0);
  return total;
}

}  // namespace llas::detail
