/// @file
/// The vector wrapper for 64-bit Arm.
#pragma once
#ifdef __aarch64__

#include <arm_neon.h>

#include <utility>

#include "llas/simd/target.hpp"
#include "llas/simd/vector_type.hpp"

namespace llas::detail::neon {

inline constexpr Index vector_bytes = 16;
inline constexpr int register_count = 32;

#include "llas/simd/vector.inl"

#include "llas/simd/unmasked.inl"

LLAS_INLINE Vec<float> fma(Vec<float> a, Vec<float> b, Vec<float> c) { return vfmaq_f32(c, a, b); }
LLAS_INLINE Vec<double> fma(Vec<double> a, Vec<double> b, Vec<double> c) {
  return vfmaq_f64(c, a, b);
}

LLAS_INLINE Vec<float> sqrt(Vec<float> value) { return vsqrtq_f32(value); }
LLAS_INLINE Vec<double> sqrt(Vec<double> value) { return vsqrtq_f64(value); }

LLAS_INLINE Vec<float> round_nearest(Vec<float> value) { return vrndnq_f32(value); }
LLAS_INLINE Vec<double> round_nearest(Vec<double> value) { return vrndnq_f64(value); }

#include "llas/simd/exponent.inl"

LLAS_INLINE Vec<float> widen_halves(Halves halves) {
  return vcvt_f32_f16(bit_cast<float16x4_t>(halves));
}

LLAS_INLINE Words dot_pairs(Words sum, Words a, Words b) {
  const auto x = bit_cast<int16x8_t>(a);
  const auto y = bit_cast<int16x8_t>(b);
  const Words products =
      vpaddq_s32(vmull_s16(vget_low_s16(x), vget_low_s16(y)), vmull_high_s16(x, y));
  return bit_cast<Words>(bit_cast<UnsignedBits<float>>(sum) +
                         bit_cast<UnsignedBits<float>>(products));
}

// SDOT is spelled out, as an assembler refuses its name unless the whole file targets Armv8.2.
LLAS_INLINE Words dot_quads(Words sum, Words a, Words b) {
  __asm__(
      ".irp "
      "n,0,1,2,3,4,5,6,7,8,9,10,11,12,13,14,15,16,17,18,19,20,21,22,23,24,25,26,27,28,29,30,31\n"
      ".set .Lllas_v\\n, \\n\n"
      ".endr\n"
      ".inst 0x4e809400 | .Lllas_%0 | (.Lllas_%1 << 5) | (.Lllas_%2 << 16)"
      : "+w"(sum)
      : "w"(a), "w"(b));
  return sum;
}
inline constexpr int quad_offset = 0;

}  // namespace llas::detail::neon

#endif
