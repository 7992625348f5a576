/// @file
/// The one description of the processor that all of llas consults.
#pragma once

#include <unistd.h>

#include <cstdlib>
#include <string_view>

#include "llas/core/error.hpp"
#include "llas/cpu/detail/features.hpp"
#include "llas/cpu/detail/tuning.hpp"

namespace llas::detail {

struct Cpu {
  Features features;
  Tuning tuning;
};

/// `features` without those beyond the instruction set that `cap` names.
inline Features capped(const Features& features, std::string_view cap) {
  if (cap.empty() || cap == "avx512") return features;
  if (cap == "portable") return {};
  if (cap == "neon") return features.neon ? features : Features{};
  if (cap != "avx2") fail("LLAS_ISA is \"", cap, "\"; it must be portable, avx2, avx512 or neon");
  return features.neon ? features : Features{.avx2 = features.avx2, .avx_vnni = features.avx_vnni};
}

inline Tuning detect_tuning(const Features& features) {
  constexpr unsigned zen5_family = 0x1a;
  const unsigned family = amd_family();
  Tuning tuning = family == 0             ? generic_tuning
                  : family >= zen5_family ? zen5_tuning
                  : features.avx512       ? zen4_tuning  // which shares its family with Zen 3
                                          : zen3_tuning;
#ifdef _SC_LEVEL2_CACHE_SIZE
  // A smaller figure is a hypervisor's guess, and a larger cache is shared among cores.
  const Index reported = sysconf(_SC_LEVEL2_CACHE_SIZE);
  if (reported >= 256 * kilobyte) tuning.level2_bytes = at_most(reported, 2 * megabyte);
#endif
  return tuning;
}

/// Throws for a bad LLAS_ISA.
[[gnu::noinline, gnu::cold]] inline Cpu detect_cpu() {
  const char* cap = std::getenv("LLAS_ISA");
#ifdef LLAS_PORTABLE_ONLY
  const Features features;
#else
  const Features features = detect_features();
#endif
  return {capped(features, cap == nullptr ? "" : cap), detect_tuning(features)};
}

/// Detected once. A test may assign to it between calls, to reach other kernels and tunings.
inline Cpu& cpu() {
  static Cpu detected = detect_cpu();
  return detected;
}

inline const Features& features() { return cpu().features; }
inline const Tuning& tuning() { return cpu().tuning; }

}  // namespace llas::detail
