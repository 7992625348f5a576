/// @file
/// Elementary functions on vectors and arrays.
#pragma once

#include <limits>

#include "llas/kernels/math/coefficients.hpp"
#include "llas/simd/dispatch.hpp"

namespace llas::detail {

/// What the kernel `map_math<Function, T>(n, x, y)` applies.
enum class MathFunction { abs, negate, sqrt, exp, log, tanh, erf, sin, cos };

template <Real T>
inline constexpr T infinity = std::numeric_limits<T>::infinity();
template <Real T>
inline constexpr T not_a_number = std::numeric_limits<T>::quiet_NaN();
template <Real T>
inline constexpr T smallest_normal = std::numeric_limits<T>::min();
template <Real T>
inline constexpr T log2_e = static_cast<T>(1.4426950408889634);

/// libm's sine or cosine, for the rare argument that needs hundreds of digits of π.
template <bool Cosine, Real T>
T scalar_sin_or_cos(T x) {
  if constexpr (std::same_as<T, float>) {
    return Cosine ? __builtin_cosf(x) : __builtin_sinf(x);
  } else {
    return Cosine ? __builtin_cos(x) : __builtin_sin(x);
  }
}

}  // namespace llas::detail

#define LLAS_KERNEL_SOURCE "llas/kernels/math/math.inl"
#include "llas/simd/for_each_isa.inl"
