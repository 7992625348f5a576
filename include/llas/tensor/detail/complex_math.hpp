/// @file
/// Elementary functions of complex numbers. Most are the standard library's, which are found
/// through their argument.
#pragma once

#include "llas/kernels/math/functions.hpp"

namespace llas::detail {

template <ComplexOfReal T>
T complex_expm1(T z) {
  const double x = z.real();
  const double y = z.imag();
  if (!(magnitude(x) < 1)) return exp(z) - T{1};
  const double half_sine = __builtin_sin(y / 2);
  return T(
      static_cast<RealOf<T>>(__builtin_expm1(x) * __builtin_cos(y) - 2 * half_sine * half_sine),
      static_cast<RealOf<T>>(__builtin_exp(x) * __builtin_sin(y)));
}

template <ComplexOfReal T>
T complex_log1p(T z) {
  const double x = z.real();
  const double y = z.imag();
  if (!(taxicab_size(z) < 0.5)) return log(z + RealOf<T>{1});
  return T(static_cast<RealOf<T>>(__builtin_log1p(x * (2 + x) + y * y) / 2),
           static_cast<RealOf<T>>(__builtin_atan2(y, 1 + x)));
}

template <MathFunction Function, ComplexOfReal T>
T evaluate_complex(T z) {
  if constexpr (Function == MathFunction::negate) return -z;
  if constexpr (Function == MathFunction::sqrt) return sqrt(z);
  if constexpr (Function == MathFunction::exp) return exp(z);
  if constexpr (Function == MathFunction::exp2) return exp(z * ln_2<RealOf<T>>);
  if constexpr (Function == MathFunction::expm1) return complex_expm1(z);
  if constexpr (Function == MathFunction::log) return log(z);
  if constexpr (Function == MathFunction::log2) return log(z) * log2_e<RealOf<T>>;
  if constexpr (Function == MathFunction::log10) return log10(z);
  if constexpr (Function == MathFunction::log1p) return complex_log1p(z);
  if constexpr (Function == MathFunction::sin) return sin(z);
  if constexpr (Function == MathFunction::cos) return cos(z);
  if constexpr (Function == MathFunction::tan) return tan(z);
  if constexpr (Function == MathFunction::asin) return asin(z);
  if constexpr (Function == MathFunction::acos) return acos(z);
  if constexpr (Function == MathFunction::atan) return atan(z);
  if constexpr (Function == MathFunction::sinh) return sinh(z);
  if constexpr (Function == MathFunction::cosh) return cosh(z);
  if constexpr (Function == MathFunction::tanh) return tanh(z);
  if constexpr (Function == MathFunction::asinh) return asinh(z);
  if constexpr (Function == MathFunction::acosh) return acosh(z);
  if constexpr (Function == MathFunction::atanh) return atanh(z);
}

template <MathFunction Function, ComplexOfReal T>
void map_complex(Index n, const T* x, T* y) {
  for (Index i = 0; i < n; ++i) y[i] = evaluate_complex<Function>(x[i]);
}

}  // namespace llas::detail
