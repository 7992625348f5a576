/// @file
/// The vector wrapper for any CPU: 16-byte vectors, which the compiler maps to what it has.
#pragma once

#include <utility>

#include "llas/core/half.hpp"
#include "llas/simd/target.hpp"
#include "llas/simd/vector_type.hpp"

namespace llas::detail::portable {

inline constexpr Index vector_bytes = 16;
inline constexpr bool has_fma = false;
inline constexpr bool has_rounding = false;
inline constexpr int register_count = 16;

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
  return as_rounded(as_rounded(value + integer_shifter<T>) - integer_shifter<T>);
}

#include "llas/simd/exponent.inl"

LLAS_INLINE Vec<float> widen_halves(Halves halves) {
  Vec<float> value{};
  for (int i = 0; i < lanes<float>; ++i) value[i] = Float16::from_bits(halves[i]);
  return value;
}

/// A way to multiply narrow integers. `add` gives `sum` plus, in each 32-bit lane, the dot product
/// of that lane's `Lhs` values in `a` and its `Rhs` values in `b`. Sums wrap around.
struct PairDot {
  using Lhs = std::int16_t;
  using Rhs = std::int16_t;
  LLAS_INLINE static Int32s add(Int32s sum, Int32s a, Int32s b) {
    const Int32s low = (bit_cast<Int32s>(bit_cast<Uint32s>(a) << 16) >> 16) *
                       (bit_cast<Int32s>(bit_cast<Uint32s>(b) << 16) >> 16);
    return bit_cast<Int32s>(bit_cast<Uint32s>(sum) +
                            bit_cast<Uint32s>(low + (a >> 16) * (b >> 16)));
  }
};

#include "llas/simd/complex.inl"
#include "llas/simd/partial.inl"

}  // namespace llas::detail::portable
