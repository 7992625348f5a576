/// @file
/// The vector wrapper for AVX2 with FMA.
#pragma once

#include "llas/cpu/detail/features.hpp"

#ifdef LLAS_X86_KERNELS

#include <immintrin.h>

#include <utility>

#include "llas/simd/target.hpp"
#include "llas/simd/vector_type.hpp"

LLAS_BEGIN_TARGET(LLAS_AVX2_FEATURES)
namespace llas::detail::avx2 {

inline constexpr Index vector_bytes = 32;
inline constexpr bool has_fma = true;
inline constexpr bool has_rounding = true;
inline constexpr int register_count = 16;

#include "llas/simd/vector.inl"

LLAS_INLINE Vec<float> fma(Vec<float> a, Vec<float> b, Vec<float> c) {
  return _mm256_fmadd_ps(a, b, c);
}
LLAS_INLINE Vec<double> fma(Vec<double> a, Vec<double> b, Vec<double> c) {
  return _mm256_fmadd_pd(a, b, c);
}

LLAS_INLINE Vec<float> sqrt(Vec<float> value) { return _mm256_sqrt_ps(value); }
LLAS_INLINE Vec<double> sqrt(Vec<double> value) { return _mm256_sqrt_pd(value); }

// GCC turns the generic min and max into a comparison and a blend.
LLAS_INLINE Vec<float> min(Vec<float> a, Vec<float> b) { return _mm256_min_ps(a, b); }
LLAS_INLINE Vec<double> min(Vec<double> a, Vec<double> b) { return _mm256_min_pd(a, b); }
LLAS_INLINE Vec<float> max(Vec<float> a, Vec<float> b) { return _mm256_max_ps(a, b); }
LLAS_INLINE Vec<double> max(Vec<double> a, Vec<double> b) { return _mm256_max_pd(a, b); }

LLAS_INLINE Vec<float> round_nearest(Vec<float> value) {
  return _mm256_round_ps(value, _MM_FROUND_TO_NEAREST_INT | _MM_FROUND_NO_EXC);
}
LLAS_INLINE Vec<double> round_nearest(Vec<double> value) {
  return _mm256_round_pd(value, _MM_FROUND_TO_NEAREST_INT | _MM_FROUND_NO_EXC);
}

#include "llas/simd/exponent.inl"

template <int Times, Real T>
  requires(Times == 2)
LLAS_INLINE Vec<T> load_repeated(const T* from) {
  return bit_cast<Vec<T>>(_mm256_broadcast_ps(reinterpret_cast<const __m128*>(from)));
}

LLAS_INLINE Vec<float> permute(Vec<float> value, Bits<float> which) {
  return _mm256_permutevar8x32_ps(value, bit_cast<__m256i>(which));
}
LLAS_INLINE Vec<double> permute(Vec<double> value, Bits<double> which) {
  const Bits<double> halves = (which << 1) | (which << 33) | (Index{1} << 32);
  return bit_cast<Vec<double>>(permute(bit_cast<Vec<float>>(value), bit_cast<Int32s>(halves)));
}

LLAS_INLINE Vec<float> widen_halves(Halves halves) {
  return _mm256_cvtph_ps(bit_cast<__m128i>(halves));
}

LLAS_INLINE Bytes round_to_bytes(const Vec<float> (&values)[4], int offset) {
  __m256i words[2];
  LLAS_UNROLL
  for (int i = 0; i < 4; i += 2) {
    // The conversion makes the lowest integer of all that is too large.
    const Vec<float> most = broadcast(512.0F);
    words[i / 2] =
        _mm256_adds_epi16(_mm256_packs_epi32(_mm256_cvtps_epi32(min(most, values[i])),
                                             _mm256_cvtps_epi32(min(most, values[i + 1]))),
                          _mm256_set1_epi16(static_cast<short>(offset)));
  }
  const auto groups = bit_cast<Int32s>(_mm256_packus_epi16(words[0], words[1]));
  return bit_cast<Bytes>(__builtin_shufflevector(groups, groups, 0, 4, 1, 5, 2, 6, 3, 7));
}

/// Pairs of 16 bits take as many instructions as pmaddubsw's bytes would, and cannot saturate.
struct PairDot {
  using Lhs = std::int16_t;
  using Rhs = std::int16_t;
  LLAS_INLINE static Int32s add(Int32s sum, Int32s a, Int32s b) {
    const __m256i products = _mm256_madd_epi16(bit_cast<__m256i>(a), bit_cast<__m256i>(b));
    __asm__("vpaddd %1, %0, %0"
            : "+x"(sum)
            : "x"(products));  // the compiler would regroup and spill
    return sum;
  }
};

/// AVX-VNNI. AVX-512 has the same instruction in another encoding, through which a CPU that has
/// only that can test the kernel.
template <bool EncodedForAvx512 = false>
struct QuadDot {
  using Lhs = std::int8_t;
  using Rhs = std::uint8_t;
  LLAS_INLINE static Int32s add(Int32s sum, Int32s a, Int32s b) {
    if constexpr (EncodedForAvx512) {
      __asm__("%{evex%} vpdpbusd %2, %1, %0" : "+x"(sum) : "x"(b), "x"(a));
    } else {
      __asm__("%{vex%} vpdpbusd %2, %1, %0" : "+x"(sum) : "x"(b), "x"(a));
    }
    return sum;
  }
};

LLAS_INLINE __m256i first_words(Index count) {
  return _mm256_cmpgt_epi32(_mm256_set1_epi32(static_cast<int>(count)),
                            _mm256_setr_epi32(0, 1, 2, 3, 4, 5, 6, 7));
}

inline constexpr bool has_masked_loads = true;
inline constexpr bool has_masked_stores = false;  // none that is fast

LLAS_INLINE Vec<float> load_first(const float* from, Index count) {
  return _mm256_maskload_ps(from, first_words(count));
}
LLAS_INLINE Vec<double> load_first(const double* from, Index count) {
  return _mm256_maskload_pd(from, first_words(2 * count));
}

template <Real T>
LLAS_INLINE Group<T> load_group_first(const T* from, Index count) {
  const __m128i mask = _mm256_castsi256_si128(first_words(count * (bytes_of<T> / 4)));
  return bit_cast<Group<T>>(_mm_maskload_ps(reinterpret_cast<const float*>(from), mask));
}

// A masked store takes some twenty cycles on AMD's cores; plain stores of pieces take a few.
template <Real T>
LLAS_INLINE void store_first(T* to, Vec<T> value, Index count) {
  if (count == lanes<T>) {
    store(to, value);
  } else {
    store_in_pieces(to, value, count);
  }
}

template <class V, class Key>
LLAS_INLINE int store_split(V keys, V pivot, Key* low, Key* high_end) {
  constexpr int words = sizeof(Key) / 4;
  const int below = _mm256_movemask_ps(bit_cast<__m256>(keys < pivot));
  const __m256i order = _mm256_cvtepu8_epi32(_mm_loadu_si64(&split_orders<Key>.words[below]));
  const __m256i split = _mm256_permutevar8x32_epi32(bit_cast<__m256i>(keys), order);
  __builtin_memcpy(low, &split, sizeof split);
  __builtin_memcpy(high_end - 8 / words, &split, sizeof split);
  return __builtin_popcount(below) / words;
}

#include "llas/simd/complex.inl"
#include "llas/simd/partial.inl"

}  // namespace llas::detail::avx2
LLAS_END_TARGET

#endif
