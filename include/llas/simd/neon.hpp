/// @file
/// The vector wrapper for 64-bit Arm.
#pragma once

#include "llas/cpu/detail/features.hpp"

#ifdef LLAS_NEON_KERNELS

#include <arm_neon.h>

#include <utility>

#include "llas/simd/target.hpp"
#include "llas/simd/vector_type.hpp"

namespace llas::detail::neon {

inline constexpr Index vector_bytes = 16;
inline constexpr bool has_fma = true;
inline constexpr bool has_rounding = true;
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

struct PairDot {
  using Lhs = std::int16_t;
  using Rhs = std::int16_t;
  LLAS_INLINE static Int32s add(Int32s sum, Int32s a, Int32s b) {
    const auto x = bit_cast<int16x8_t>(a);
    const auto y = bit_cast<int16x8_t>(b);
    const Int32s products =
        vpaddq_s32(vmull_s16(vget_low_s16(x), vget_low_s16(y)), vmull_high_s16(x, y));
    return bit_cast<Int32s>(bit_cast<Uint32s>(sum) + bit_cast<Uint32s>(products));
  }
};

// An assembler refuses the names of later instructions unless the whole file targets their
// architecture, so they are given by their encodings. This turns a register's name into its number.
#define LLAS_NEON_INSTRUCTION(encoding)                                                            \
  ".irp n,0,1,2,3,4,5,6,7,8,9,10,11,12,13,14,15,16,17,18,19,20,21,22,23,24,25,26,27,28,29,30,31\n" \
  ".set .Lllas_v\\n, \\n\n"                                                                        \
  ".endr\n"                                                                                        \
  ".inst " encoding " | .Lllas_%0 | (.Lllas_%1 << 5)"
#define LLAS_NEON_PRODUCT(encoding, sum, a, b) \
  __asm__(LLAS_NEON_INSTRUCTION(encoding) " | (.Lllas_%2 << 16)" : "+w"(sum) : "w"(a), "w"(b))

/// SDOT.
struct QuadDot {
  using Lhs = std::int8_t;
  using Rhs = std::int8_t;
  LLAS_INLINE static Int32s add(Int32s sum, Int32s a, Int32s b) {
    LLAS_NEON_PRODUCT("0x4e809400", sum, a, b);
    return sum;
  }
};

/// I8MM's SMMLA: `a` holds eight values of two rows, `b` eight of two columns, and `sum` their 2 ×
/// 2 products, row by row.
struct MatrixDot {
  using Lhs = std::int8_t;
  using Rhs = std::int8_t;
  static constexpr bool multiplies_matrices = true;
  LLAS_INLINE static Int32s add(Int32s sum, Int32s a, Int32s b) {
    LLAS_NEON_PRODUCT("0x4e80a400", sum, a, b);
    return sum;
  }
};

/// BFDOT, and BFCVTN with BFCVTN2.
struct Bf16Dot {
  LLAS_INLINE static Vec<float> add(Vec<float> sum, Int32s a, Int32s b) {
    LLAS_NEON_PRODUCT("0x6e40fc00", sum, a, b);
    return sum;
  }

  LLAS_INLINE static Int32s narrow(Vec<float> first, Vec<float> second) {
    Int32s pairs;
    __asm__(LLAS_NEON_INSTRUCTION("0x0ea16800") : "=w"(pairs) : "w"(first));
    __asm__(LLAS_NEON_INSTRUCTION("0x4ea16800") : "+w"(pairs) : "w"(second));
    return pairs;
  }
};

#undef LLAS_NEON_PRODUCT
#undef LLAS_NEON_INSTRUCTION

#include "llas/simd/complex.inl"
#include "llas/simd/partial.inl"

}  // namespace llas::detail::neon

#endif
