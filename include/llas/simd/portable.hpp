/// @file
/// The vector wrapper for any CPU: 16-byte vectors, which the compiler maps to what it has.
#pragma once

#include <utility>

#include "llas/core/half.hpp"
#include "llas/simd/target.hpp"
#include "llas/simd/vector_type.hpp"

namespace llas::detail::portable {

inline constexpr Index vector_bytes = 16;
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

/// Adds to each lane of `sum` the dot product of that lane's two 16-bit integers in `a` and `b`.
LLAS_INLINE Words dot_pairs(Words sum, Words a, Words b) {
  using Unsigned = UnsignedBits<float>;
  const Words low = (bit_cast<Words>(bit_cast<Unsigned>(a) << 16) >> 16) *
                    (bit_cast<Words>(bit_cast<Unsigned>(b) << 16) >> 16);
  return bit_cast<Words>(bit_cast<Unsigned>(sum) + bit_cast<Unsigned>(low + (a >> 16) * (b >> 16)));
}

/// The same for four signed bytes of `a` and four of `b`, to which `quad_offset` was added.
/// Only some CPUs have it: see `cpu_has_byte_dot`.
template <class V>
V dot_quads(V sum, V a, V b) = delete;
inline constexpr int quad_offset = 0;

}  // namespace llas::detail::portable
