/// @file
/// Picks the copy of a kernel that was compiled for the active instruction set.
#pragma once

#include "llas/cpu/isa.hpp"
#include "llas/simd/avx2.hpp"
#include "llas/simd/avx512.hpp"
#include "llas/simd/neon.hpp"
#include "llas/simd/portable.hpp"

/// The named kernel or constant for the active instruction set: `LLAS_DISPATCH(dot<T>)(n, x, y)`.
/// Only what a program names is instantiated, so it pays compile time for nothing else.
#if defined(__x86_64__)
#define LLAS_DISPATCH(...)                                                                       \
  (::llas::detail::active_isa() == ::llas::detail::Isa::avx2 ? ::llas::detail::avx2::__VA_ARGS__ \
   : ::llas::detail::active_isa() == ::llas::detail::Isa::avx512                                 \
       ? ::llas::detail::avx512::__VA_ARGS__                                                     \
       : ::llas::detail::portable::__VA_ARGS__)
#elif defined(__aarch64__)
#define LLAS_DISPATCH(...)                                   \
  (::llas::detail::active_isa() == ::llas::detail::Isa::neon \
       ? ::llas::detail::neon::__VA_ARGS__                   \
       : ::llas::detail::portable::__VA_ARGS__)
#else
#define LLAS_DISPATCH(...) (::llas::detail::portable::__VA_ARGS__)
#endif

/// LLAS_DISPATCH for a kernel that also serves types without vectors, through its portable copy.
#define LLAS_DISPATCH_FOR(T, ...)                     \
  ([] {                                               \
    if constexpr (::llas::Real<T>) {                  \
      return LLAS_DISPATCH(__VA_ARGS__);              \
    } else {                                          \
      return (::llas::detail::portable::__VA_ARGS__); \
    }                                                 \
  }())
