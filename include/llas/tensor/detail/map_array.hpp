/// @file
/// Running a vector kernel of one argument over a tensor, into a new one or in place.
#pragma once

#include "llas/kernels/math/functions.hpp"
#include "llas/tensor/detail/complex_math.hpp"
#include "llas/tensor/detail/result.hpp"

namespace llas::detail {

/// Maps `n` contiguous elements, maybe in place.
template <class T>
using ArrayKernel = void (*)(Index n, const T* x, T* y);

template <class T>
void map_array_into(const Tensor<T>& out, ArrayKernel<T> kernel, const Input<T>& x) {
  const auto map_rows = [&](const OperandTile& tile) {
    for (Index row = 0; row < tile.rows; ++row) {
      T* const to = tile.operands[0].row<T>(row);
      const bool repeats = tile.operands[1].col_stride == 0;
      kernel(repeats ? 1 : tile.cols, tile.operands[1].row<T>(row), to);
      if (repeats) fill_run(to, tile.cols, *to);
    }
  };
  for_each_staged_tile({Input<T>("", out), x}, Takes::long_runs, Threading::math, map_rows);
}

template <Vectorized T, Element From>
Tensor<T> map_array(ArrayKernel<T> kernel, Tensor<From>&& x) {
  const auto fill = [&](const Tensor<T>& out) { map_array_into(out, kernel, Input<T>("", x)); };
  return elementwise_result<T>("", fill, std::move(x));
}

template <MathFunction Function, Vectorized T>
ArrayKernel<T> math_kernel() {
  if constexpr (Complex<T>) {
    return map_complex<Function, T>;
  } else {
    return LLAS_DISPATCH(map_math<Function, T>);
  }
}

template <MathFunction Function, class T>
Tensor<Fractional<T>> mapped(Tensor<T>&& x) {
  return map_array<Fractional<T>>(math_kernel<Function, Fractional<T>>(), std::move(x));
}

template <MathFunction Function, class T>
void map_in_place(const char* operation, Tensor<T>& x) {
  check_writable(operation, loop_operand(x));
  map_array_into(x, math_kernel<Function, T>(), Input<T>(operation, x));
}

}  // namespace llas::detail
