/// @file
/// Which instruction set the kernels use on this CPU.
#pragma once

#include "llas/cpu/detail/cpu.hpp"

namespace llas {

/// The instruction set in use: "portable", "avx2", "avx512" or "neon". The environment variable
/// LLAS_ISA caps it, and is read once.
inline const char* isa_name() {
  const detail::Features& features = detail::features();
  return features.avx512 ? "avx512" : features.avx2 ? "avx2" : features.neon ? "neon" : "portable";
}

}  // namespace llas
