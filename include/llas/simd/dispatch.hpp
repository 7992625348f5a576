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
#if defined(LLAS_X86_KERNELS)
#define LLAS_DISPATCH(...)                                                 \
  (::llas::detail::features().avx512 ? ::llas::detail::avx512::__VA_ARGS__ \
   : ::llas::detail::features().avx2 ? ::llas::detail::avx2::__VA_ARGS__   \
                                     : ::llas::detail::portable::__VA_ARGS__)
#elif defined(LLAS_NEON_KERNELS)
#define LLAS_DISPATCH(...)                                             \
  (::llas::detail::features().neon ? ::llas::detail::neon::__VA_ARGS__ \
                                   : ::llas::detail::portable::__VA_ARGS__)
#else
#define LLAS_DISPATCH(...) (::llas::detail::portable::__VA_ARGS__)
#endif

/// LLAS_DISPATCH for a kernel that also serves types without vectors, through its portable copy.
#if !defined(LLAS_X86_KERNELS) && !defined(LLAS_NEON_KERNELS)
#define LLAS_DISPATCH_FOR(T, ...) LLAS_DISPATCH(__VA_ARGS__)
#else
#define LLAS_DISPATCH_FOR(T, ...)                     \
  ([] {                                               \
    if constexpr (::llas::detail::Vectorized<T>) {    \
      return LLAS_DISPATCH(__VA_ARGS__);              \
    } else {                                          \
      return (::llas::detail::portable::__VA_ARGS__); \
    }                                                 \
  }())
#endif

namespace llas::detail {

/// An entry in a list of kernels for one job, the fastest first.
template <class Kernel>
struct Ranked {
  const char* name;
  bool Features::* needs;  ///< Null for a kernel that runs anywhere.
  const Kernel* kernel;

  [[nodiscard]] bool runs_here() const { return needs == nullptr || features().*needs; }
};

/// The first kernel of the list that the CPU runs, or null.
template <class Kernel, std::size_t Count>
const Kernel* best_of(const Ranked<Kernel> (&list)[Count]) {
  for (const Ranked<Kernel>& entry : list) {
    if (entry.runs_here()) return entry.kernel;
  }
  return nullptr;
}

}  // namespace llas::detail
