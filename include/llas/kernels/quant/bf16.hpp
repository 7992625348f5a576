/// @file
/// gemm's tiles on pairs of BFloat16, which travel in the bits of floats. Only AVX-512 has them.
#pragma once

#include "llas/kernels/gemm/kernels.hpp"

#ifdef __x86_64__
LLAS_BEGIN_TARGET(LLAS_AVX512_FEATURES)
namespace llas::detail::avx512 {

struct DotBf16 {
  LLAS_INLINE static Vec<float> spread(const float* pair) {
    std::int32_t bits = 0;  // as a float, a pair might be a signalling NaN
    __builtin_memcpy(&bits, pair, sizeof bits);
    return bit_cast<Vec<float>>(Words{} + bits);
  }
  LLAS_INLINE static Vec<float> step(Vec<float> sum, Vec<float> a, Vec<float> b) {
    return dot_bf16(sum, a, b);
  }
};

template <std::same_as<float> T>
void round_to_pairs(Index count, const T* from, T* pairs) {
  constexpr Index width = lanes<T>;
  Index i = 0;
  for (; i + 2 * width <= count; i += 2 * width) {
    store(pairs + i / 2, narrow_to_bf16(load(from + i), load(from + i + width)));
  }
  if (const Index rest = count - i; rest > 0) {
    const Vec<T> second = rest > width ? load_first(from + i + width, rest - width) : Vec<T>{};
    store_first(pairs + i / 2, narrow_to_bf16(load_first(from + i, at_most(rest, width)), second),
                ceil_div(rest, 2));
  }
}

}  // namespace llas::detail::avx512
LLAS_END_TARGET
#endif

namespace llas::detail {

template <std::same_as<float> T>
struct Bf16Kernels {
  /// Rounds `count` floats to pairs; an odd count ends in a zero.
  void (*round_to_pairs)(Index count, const T* from, T* pairs);
  decltype(GemmKernels<T>::multiply_block) multiply_block;
};

/// To be called only if `cpu_has_bf16_dot`.
template <std::same_as<float> T>
Bf16Kernels<T> bf16_kernels() {
#ifdef __x86_64__
  return {avx512::round_to_pairs<T>, avx512::multiply_block<T, avx512::DotBf16>};
#else
  fail("this CPU has no bf16 dot products");
#endif
}

}  // namespace llas::detail
