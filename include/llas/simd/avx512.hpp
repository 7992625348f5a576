/// @file
/// The vector wrapper for AVX-512 (F, BW, DQ and VL).
#pragma once

#include "llas/cpu/detail/features.hpp"

#ifdef LLAS_X86_KERNELS

#include <immintrin.h>

#include <utility>

#include "llas/simd/target.hpp"
#include "llas/simd/vector_type.hpp"

LLAS_BEGIN_TARGET(LLAS_AVX512_FEATURES)
namespace llas::detail::avx512 {

inline constexpr Index vector_bytes = 64;
inline constexpr bool has_fma = true;
inline constexpr bool has_rounding = true;
inline constexpr int register_count = 32;

#include "llas/simd/vector.inl"

LLAS_INLINE Vec<float> fma(Vec<float> a, Vec<float> b, Vec<float> c) {
  return _mm512_fmadd_ps(a, b, c);
}
LLAS_INLINE Vec<double> fma(Vec<double> a, Vec<double> b, Vec<double> c) {
  return _mm512_fmadd_pd(a, b, c);
}

// The unmasked forms draw a false "uninitialized" warning from GCC 12's own header.
LLAS_INLINE Vec<float> sqrt(Vec<float> value) { return _mm512_maskz_sqrt_ps(0xffff, value); }
LLAS_INLINE Vec<double> sqrt(Vec<double> value) { return _mm512_maskz_sqrt_pd(0xff, value); }

// GCC turns the generic min and max into a comparison and a blend.
LLAS_INLINE Vec<float> min(Vec<float> a, Vec<float> b) { return _mm512_maskz_min_ps(0xffff, a, b); }
LLAS_INLINE Vec<double> min(Vec<double> a, Vec<double> b) {
  return _mm512_maskz_min_pd(0xff, a, b);
}
LLAS_INLINE Vec<float> max(Vec<float> a, Vec<float> b) { return _mm512_maskz_max_ps(0xffff, a, b); }
LLAS_INLINE Vec<double> max(Vec<double> a, Vec<double> b) {
  return _mm512_maskz_max_pd(0xff, a, b);
}

LLAS_INLINE Vec<float> round_nearest(Vec<float> value) {
  return _mm512_maskz_roundscale_ps(0xffff, value, _MM_FROUND_TO_NEAREST_INT | _MM_FROUND_NO_EXC);
}
LLAS_INLINE Vec<double> round_nearest(Vec<double> value) {
  return _mm512_maskz_roundscale_pd(0xff, value, _MM_FROUND_TO_NEAREST_INT | _MM_FROUND_NO_EXC);
}

LLAS_INLINE Vec<float> scale_any(Vec<float> value, Vec<float> n) {
  return _mm512_maskz_scalef_ps(0xffff, value, n);
}
LLAS_INLINE Vec<double> scale_any(Vec<double> value, Vec<double> n) {
  return _mm512_maskz_scalef_pd(0xff, value, n);
}
template <class V>
LLAS_INLINE V scale_normal(V value, V n) {
  return scale_any(value, n);
}

template <int Times, Real T>
  requires(Times == 2 || Times == 4)
LLAS_INLINE Vec<T> load_repeated(const T* from) {
  const auto* words = reinterpret_cast<const float*>(from);
  return bit_cast<Vec<T>>(Times == 2 ? _mm512_maskz_broadcast_f32x8(0xffff, _mm256_loadu_ps(words))
                                     : _mm512_maskz_broadcast_f32x4(0xffff, _mm_loadu_ps(words)));
}

/// Lane i is lane `which[i]` of `value`, modulo the lanes.
LLAS_INLINE Vec<float> permute(Vec<float> value, Bits<float> which) {
  return _mm512_maskz_permutexvar_ps(0xffff, bit_cast<__m512i>(which), value);
}
LLAS_INLINE Vec<double> permute(Vec<double> value, Bits<double> which) {
  return _mm512_maskz_permutexvar_pd(0xff, bit_cast<__m512i>(which), value);
}

LLAS_INLINE Vec<float> widen_halves(Halves halves) {
  return _mm512_maskz_cvtph_ps(0xffff, bit_cast<__m256i>(halves));
}

LLAS_INLINE Bytes round_to_bytes(const Vec<float> (&values)[4], int offset) {
  __m512i words[2];
  LLAS_UNROLL
  for (int i = 0; i < 4; i += 2) {
    // The conversion makes the lowest integer of all that is too large.
    const Vec<float> most = broadcast(512.0F);
    words[i / 2] = _mm512_adds_epi16(
        _mm512_packs_epi32(_mm512_maskz_cvtps_epi32(0xffff, min(most, values[i])),
                           _mm512_maskz_cvtps_epi32(0xffff, min(most, values[i + 1]))),
        _mm512_set1_epi16(static_cast<short>(offset)));
  }
  const auto groups = bit_cast<Int32s>(_mm512_packus_epi16(words[0], words[1]));
  return bit_cast<Bytes>(__builtin_shufflevector(groups, groups, 0, 4, 8, 12, 1, 5, 9, 13, 2, 6, 10,
                                                 14, 3, 7, 11, 15));
}

struct PairDot {
  using Lhs = std::int16_t;
  using Rhs = std::int16_t;
  LLAS_INLINE static Int32s add(Int32s sum, Int32s a, Int32s b) {
    const __m512i products = _mm512_madd_epi16(bit_cast<__m512i>(a), bit_cast<__m512i>(b));
    __asm__("vpaddd %1, %0, %0"
            : "+v"(sum)
            : "v"(products));  // the compiler would regroup and spill
    return sum;
  }
};

// Instructions that only some CPUs have are written in assembly, so that the compiler is never
// allowed to use their extensions elsewhere.

/// AVX-512 VNNI.
struct QuadDot {
  using Lhs = std::int8_t;
  using Rhs = std::uint8_t;
  LLAS_INLINE static Int32s add(Int32s sum, Int32s a, Int32s b) {
    __asm__("vpdpbusd %2, %1, %0" : "+v"(sum) : "v"(b), "v"(a));
    return sum;
  }
};

/// AVX-512 BF16.
struct Bf16Dot {
  /// `sum` plus, in each lane, the dot product of that lane's two BFloat16 in `a` and in `b`.
  LLAS_INLINE static Vec<float> add(Vec<float> sum, Int32s a, Int32s b) {
    __asm__("vdpbf16ps %2, %1, %0" : "+v"(sum) : "v"(b), "v"(a));
    return sum;
  }

  /// The lanes of `first` and then of `second`, rounded to BFloat16, two to a lane.
  LLAS_INLINE static Int32s narrow(Vec<float> first, Vec<float> second) {
    Int32s pairs;
    __asm__("vcvtne2ps2bf16 %1, %2, %0" : "=v"(pairs) : "v"(first), "v"(second));
    return pairs;
  }
};

LLAS_INLINE unsigned first_lanes(Index count) { return (1U << count) - 1; }

inline constexpr bool has_masked_loads = true;
inline constexpr bool has_masked_stores = true;

LLAS_INLINE Vec<float> load_first(const float* from, Index count) {
  return _mm512_maskz_loadu_ps(static_cast<__mmask16>(first_lanes(count)), from);
}
LLAS_INLINE Vec<double> load_first(const double* from, Index count) {
  return _mm512_maskz_loadu_pd(static_cast<__mmask8>(first_lanes(count)), from);
}

template <Real T>
LLAS_INLINE Group<T> load_group_first(const T* from, Index count) {
  const auto mask = static_cast<__mmask8>(first_lanes(count * (bytes_of<T> / 4)));
  return bit_cast<Group<T>>(_mm_maskz_loadu_ps(mask, from));
}

LLAS_INLINE void store_first(float* to, Vec<float> value, Index count) {
  _mm512_mask_storeu_ps(to, static_cast<__mmask16>(first_lanes(count)), value);
}
LLAS_INLINE void store_first(double* to, Vec<double> value, Index count) {
  _mm512_mask_storeu_pd(to, static_cast<__mmask8>(first_lanes(count)), value);
}

LLAS_INLINE int store_split(Bits<float> keys, Bits<float> pivot, std::int32_t* low,
                            std::int32_t* high_end) {
  const auto all = bit_cast<__m512i>(keys);
  const __mmask16 below = _mm512_cmplt_epi32_mask(all, bit_cast<__m512i>(pivot));
  const int count = __builtin_popcount(below);
  _mm512_storeu_si512(low, _mm512_maskz_compress_epi32(below, all));
  _mm512_mask_storeu_epi32(high_end - 16 + count, static_cast<__mmask16>(0xffffU >> count),
                           _mm512_maskz_compress_epi32(_knot_mask16(below), all));
  return count;
}
template <std::same_as<std::int64_t> Key>
LLAS_INLINE int store_split(Bits<double> keys, Bits<double> pivot, Key* low, Key* high_end) {
  const auto all = bit_cast<__m512i>(keys);
  const __mmask8 below = _mm512_cmplt_epi64_mask(all, bit_cast<__m512i>(pivot));
  const __m512i order =
      _mm512_maskz_cvtepu8_epi64(0xff, _mm_loadu_si64(&split_orders<Key>.words[below]));
  const __m512i split = _mm512_maskz_permutexvar_epi64(0xff, order, all);
  _mm512_storeu_si512(low, split);
  _mm512_storeu_si512(high_end - 8, split);
  return __builtin_popcount(below);
}

#include "llas/simd/complex.inl"
#include "llas/simd/partial.inl"

}  // namespace llas::detail::avx512
LLAS_END_TARGET

#endif
