/// @file
/// Running a vector kernel of one argument over a tensor, into a new one or in place.
#pragma once

#include "llas/kernels/math/math.hpp"
#include "llas/tensor/detail/overlap.hpp"
#include "llas/tensor/detail/promotion.hpp"

namespace llas::detail {

/// Maps `n` contiguous elements, maybe in place.
template <class T>
using ArrayKernel = void (*)(Index n, const T* x, T* y);

template <class T>
void run_array_kernel(ArrayKernel<T> kernel, Index n, const T* x, T* y) {
  parallel_ranges(n, 1024, threads_for(static_cast<double>(n), tuning().grain.math_elements),
                  [&](Range part) { kernel(part.size(), x + part.begin, y + part.begin); });
}

/// The standard library's functions, which are found through their argument.
template <MathFunction Function, class T>
void map_complex(Index n, const T* x, T* y) {
  static_assert(Function != MathFunction::abs && Function != MathFunction::erf);
  for (Index i = 0; i < n; ++i) {
    if constexpr (Function == MathFunction::negate) y[i] = -x[i];
    if constexpr (Function == MathFunction::sqrt) y[i] = sqrt(x[i]);
    if constexpr (Function == MathFunction::exp) y[i] = exp(x[i]);
    if constexpr (Function == MathFunction::log) y[i] = log(x[i]);
    if constexpr (Function == MathFunction::tanh) y[i] = tanh(x[i]);
    if constexpr (Function == MathFunction::sin) y[i] = sin(x[i]);
    if constexpr (Function == MathFunction::cos) y[i] = cos(x[i]);
  }
}

template <MathFunction Function, Vectorized T>
ArrayKernel<T> math_kernel() {
  if constexpr (Complex<T>) {
    return map_complex<Function, T>;
  } else {
    return LLAS_DISPATCH(map_math<Function, T>);
  }
}

template <Vectorized T, class From>
Tensor<T> map_array(ArrayKernel<T> kernel, const Tensor<From>& x) {
  Tensor<T> result = empty<T>(x.shape());
  if constexpr (std::same_as<T, From>) {
    if (x.is_contiguous()) {
      run_array_kernel(kernel, x.size(), x.data(), result.data());
      return result;
    }
  }
  result.copy_(x);
  run_array_kernel(kernel, x.size(), result.data(), result.data());
  return result;
}

template <MathFunction Function, class T>
Tensor<Fractional<T>> mapped(const Tensor<T>& x) {
  return map_array<Fractional<T>>(math_kernel<Function, Fractional<T>>(), x);
}

template <MathFunction Function, class T>
void map_in_place(const char* operation, Tensor<T>& x) {
  check_writable(operation, *loop_operand(x).layout);
  if (x.is_contiguous()) {
    run_array_kernel<T>(math_kernel<Function, T>(), x.size(), x.data(), x.data());
  } else {
    x.copy_(mapped<Function>(x));
  }
}

}  // namespace llas::detail
