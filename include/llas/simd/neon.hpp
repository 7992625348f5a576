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

}  // namespace llas::detail::neon

#endif
