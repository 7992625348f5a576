/// @file
/// The backward pass of layer and RMS normalisation.
#pragma once

#include <array>

#include "llas/kernels/train/norms.hpp"
#include "llas/nn/detail/training/partial_sums.hpp"
#include "llas/nn/layer_norm.hpp"

namespace llas::detail {

/// The gradients of `x`, the weight and the bias. That of `x` overwrites the dense `upstream`.
template <Real T>
std::array<Tensor<T>, 3> row_norm_backward(const RowNorm<T>& norm, const Tensor<T>& x,
                                           const RowScale<T>* scales, Tensor<T> upstream) {
  constexpr Index task_rows = 32;
  const Index width = norm.weight.size();
  const Index padded = round_up(width, line_elements<T>);
  const Index count = x.empty() ? 0 : x.size() / width;
  const Rows<T> rows(x);
  const auto backward = LLAS_DISPATCH(normalize_row_backward<T>);
  const int threads = threads_for(static_cast<double>(x.size()), tuning().grain.costly_elements);
  const Tensor<T> sums = sum_over_tasks<T>(
      ceil_div(count, task_rows), 2 * padded, threads, [&](Index task, T* to, bool is_first) {
        if (is_first) fill_run(to, 2 * padded, T{0});
        for (Index row = task * task_rows; row < at_most((task + 1) * task_rows, count); ++row) {
          T* const gradient = upstream.data() + row * width;
          backward(width, rows.tensor.data() + row * rows.stride, norm.weight.data(), scales[row],
                   norm.centres, gradient, gradient, to, to + padded);
        }
      });
  return {std::move(upstream), sums.slice(0, 0, width), sums.slice(0, padded, padded + width)};
}

}  // namespace llas::detail
