/// @file
/// Which instruction set the kernels use on this CPU.
#pragma once

#include <cstdlib>
#include <string_view>

#include "llas/core/error.hpp"
#include "llas/core/types.hpp"
#include "llas/cpu/detail/features.hpp"

namespace llas {
namespace detail {

/// In rising order within each architecture.
enum class Isa { portable, neon, avx2, avx512 };

constexpr const char* name_of(Isa isa) {
  switch (isa) {
    case Isa::neon:
      return "neon";
    case Isa::avx2:
      return "avx2";
    case Isa::avx512:
      return "avx512";
    default:
      return "portable";
  }
}

inline bool cpu_runs(Isa isa) {
  const CpuFeatures& cpu = cpu_features();
  return isa == Isa::avx512 ? cpu.avx512
         : isa == Isa::avx2 ? cpu.avx2
                            : isa != Isa::neon || cpu.neon;
}

/// The best set that the CPU runs, up to the one named by `cap` (no cap if null or empty).
[[gnu::noinline]] inline Isa choose_isa(const char* cap) {
  const std::string_view cap_name = cap == nullptr ? "" : cap;
  Isa best = Isa::portable;
  for (const Isa isa : {Isa::portable, Isa::neon, Isa::avx2, Isa::avx512}) {
    if (cpu_runs(isa)) best = isa;
    if (cap_name == name_of(isa)) return best;
  }
  if (!cap_name.empty()) {
    fail("LLAS_ISA is \"", cap_name, "\"; it must be portable, avx2, avx512 or neon");
  }
  return best;
}

/// Chosen once, so that packed operands stay valid. Throws for a bad LLAS_ISA.
inline Isa active_isa() {
  static const Isa isa = choose_isa(std::getenv("LLAS_ISA"));
  return isa;
}

/// Whether the active set comes with dot products of four bytes: AVX-512 VNNI, or Arm's SDOT.
inline bool cpu_has_byte_dot() {
  return (active_isa() == Isa::avx512 && cpu_features().avx512_vnni) ||
         (active_isa() == Isa::neon && cpu_features().neon_dot);
}

/// Whether the active set comes with dot products of BFloat16 pairs.
inline bool cpu_has_bf16_dot() { return active_isa() == Isa::avx512 && cpu_features().avx512_bf16; }

/// AMD's cores take other block sizes than the rest: their third-level cache feeds them several
/// times as fast, and their prefetchers follow fewer rows at once.
inline bool cpu_is_amd() { return cpu_features().zen_family != 0; }

/// The size of an operand up to which a kernel leaves the prefetching to the CPU. From Zen 5 on,
/// that is faster for all that the third level holds.
inline Index self_prefetched_bytes() {
  constexpr int zen5 = 0x1a;
  return cpu_features().zen_family >= zen5 ? Index{12} << 20 : Index{1} << 19;
}

}  // namespace detail

/// The instruction set in use: "portable", "avx2", "avx512" or "neon". The environment variable
/// LLAS_ISA caps it, and is read once.
inline const char* isa_name() { return detail::name_of(detail::active_isa()); }

}  // namespace llas
