/// @file
/// Polynomials, exp and log on vectors, which the other functions and the layers build on.
#pragma once

#include <limits>

#include "llas/kernels/math/coefficients.hpp"
#include "llas/simd/dispatch.hpp"

namespace llas::detail {

template <Real T>
inline constexpr T infinity = std::numeric_limits<T>::infinity();
template <Real T>
inline constexpr T not_a_number = std::numeric_limits<T>::quiet_NaN();
template <Real T>
inline constexpr T smallest_normal = std::numeric_limits<T>::min();
template <Real T>
inline constexpr T log2_e = static_cast<T>(1.4426950408889634);
template <Real T>
inline constexpr T ln_2 = static_cast<T>(0.6931471805599453);

}  // namespace llas::detail

#define LLAS_KERNEL_SOURCE "llas/kernels/math/math.inl"
#include "llas/simd/for_each_isa.inl"
