/// @file
/// The vector wrapper for any CPU: 16-byte vectors, which the compiler maps to what it has.
#pragma once

#include <utility>

#include "llas/simd/target.hpp"
#include "llas/simd/vector_type.hpp"

// Tests widen it, to run the tile shapes of instruction sets that their CPU lacks.
#ifndef LLAS_PORTABLE_VECTOR_BYTES
#define LLAS_PORTABLE_VECTOR_BYTES 16
#endif

namespace llas::detail::portable {

inline constexpr Index vector_bytes = LLAS_PORTABLE_VECTOR_BYTES;
inline constexpr int register_count = vector_bytes == 64 ? 32 : 16;

#include "llas/simd/vector.inl"

#include "llas/simd/unmasked.inl"

/// a·b + c. Rounded once on the other instruction sets, and maybe twice here.
template <class V>
LLAS_INLINE V fma(V a, V b, V c) {
  return static_cast<V>(a * b + c);
}

LLAS_INLINE Vec<float> sqrt(Vec<float> value) {
  for (int i = 0; i < lanes<float>; ++i) value[i] = __builtin_sqrtf(value[i]);
  return value;
}
LLAS_INLINE Vec<double> sqrt(Vec<double> value) {
  for (int i = 0; i < lanes<double>; ++i) value[i] = __builtin_sqrt(value[i]);
  return value;
}

/// The nearest whole numbers, for magnitudes below 2^22.
template <class V>
LLAS_INLINE V round_nearest(V value) {
  using T = std::remove_cvref_t<decltype(value[0])>;
  // The sum is positive; abs only stops -ffast-math from cancelling the two steps.
  return abs<T>(value + integer_shifter<T>) - integer_shifter<T>;
}

#include "llas/simd/exponent.inl"

}  // namespace llas::detail::portable
