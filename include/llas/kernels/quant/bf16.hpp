/// @file
/// Products of floats that are rounded to BFloat16 as they are packed, on gemm's own tiles.
#pragma once

#include "llas/kernels/gemm/plain.hpp"

namespace llas::detail {

using Bf16Kernel = Kernel<float, MatrixRef<const float>, float>;

}  // namespace llas::detail

#define LLAS_KERNEL_SOURCE "llas/kernels/quant/bf16.inl"
#include "llas/simd/for_each_isa.inl"

namespace llas::detail {

/// None of them may run on this CPU. Only a program that names T compiles them.
template <std::same_as<float> T>
inline constexpr Ranked<Bf16Kernel> bf16_kernels[] = {
#if defined(LLAS_X86_KERNELS)
    {"avx512-bf16", &Features::avx512_bf16, &avx512::bf16_kernel<avx512::Bf16Dot, T>},
#elif defined(LLAS_NEON_KERNELS)
    {"neon-bf16", &Features::neon_bf16, &neon::bf16_kernel<neon::Bf16Dot, T>},
#else
    {"none", &Features::neon_bf16, nullptr},
#endif
};

}  // namespace llas::detail
