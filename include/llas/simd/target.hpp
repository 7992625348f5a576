/// @file
/// Macros that compile a region of code for an instruction set, whatever the -march flag.
///
/// Keep standard headers, lambdas, standard algorithms and OpenMP out of such a region: they would
/// either miss its instruction set or leak it into code that every CPU runs.
#pragma once

#define LLAS_PRAGMA(text) _Pragma(#text)

// clang-format off
#ifdef __clang__
#define LLAS_BEGIN_TARGET(features) \
  LLAS_PRAGMA(clang attribute push(__attribute__((target(features))), apply_to = function))
#define LLAS_END_TARGET LLAS_PRAGMA(clang attribute pop)
#define LLAS_BEGIN_KERNELS
#define LLAS_END_KERNELS
#define LLAS_UNROLL LLAS_PRAGMA(unroll)
#else
#ifdef __OPTIMIZE__
#define LLAS_OPTIMIZE
#else
// Kernels are optimised even in a debug build, which would otherwise run them 40 times slower.
#define LLAS_OPTIMIZE LLAS_PRAGMA(GCC optimize("O2"))
#endif
#define LLAS_BEGIN_KERNELS LLAS_PRAGMA(GCC push_options) LLAS_OPTIMIZE
#define LLAS_END_KERNELS LLAS_PRAGMA(GCC pop_options)
// In the other order, GCC 16 warns that vectors are returned without AVX.
#define LLAS_BEGIN_TARGET(features) \
  LLAS_PRAGMA(GCC push_options) LLAS_PRAGMA(GCC target(features)) LLAS_OPTIMIZE
#define LLAS_END_TARGET LLAS_END_KERNELS
/// Unrolls the next loop whole, so that the arrays it indexes live in registers even at -O2.
#define LLAS_UNROLL LLAS_PRAGMA(GCC unroll 32)
#endif
// clang-format on

// detect_features() checks each of these, and those that they imply.
#define LLAS_AVX2_FEATURES "avx2,fma,f16c"
#define LLAS_AVX512_FEATURES "avx2,fma,f16c,avx512f,avx512bw,avx512dq,avx512vl"

#if defined(__x86_64__)
#define LLAS_IN_VECTOR_REGISTER "+v"
#elif defined(__aarch64__)
#define LLAS_IN_VECTOR_REGISTER "+w"
#else
#define LLAS_IN_VECTOR_REGISTER "+m"
#endif
