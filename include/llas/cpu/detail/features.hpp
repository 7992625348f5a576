/// @file
/// What the processor and the operating system can run.
#pragma once

#include <cstdint>

#if defined(__x86_64__)
#include <cpuid.h>
#elif defined(__aarch64__) && defined(__linux__)
#include <sys/auxv.h>
#endif

// GCC for Windows spills AVX registers with aligned moves to a stack that is aligned to only 16
// bytes. Only an option of the assembler mends that, and the second macro vouches that it is given.
#if defined(_WIN32) && !defined(__clang__) && !defined(LLAS_UNALIGNED_VECTOR_MOVES) && \
    !defined(LLAS_PORTABLE_ONLY)
#define LLAS_PORTABLE_ONLY
#endif

// The kernels that are compiled beside the portable ones.
#if defined(__x86_64__) && !defined(LLAS_PORTABLE_ONLY)
#define LLAS_X86_KERNELS
#elif defined(__aarch64__) && !defined(LLAS_PORTABLE_ONLY)
#define LLAS_NEON_KERNELS
#endif

namespace llas::detail {

/// Each set includes whatever the compiler may use along with it.
struct Features {
  bool avx2 = false;  ///< With FMA and F16C.
  bool avx_vnni = false;
  bool avx512 = false;  ///< F, BW, DQ and VL.
  bool avx512_vnni = false;
  bool avx512_bf16 = false;
  bool neon = false;
  bool neon_dot = false;
  bool neon_i8mm = false;
  bool neon_bf16 = false;
};

#if defined(__x86_64__)

struct CpuidLeaf {
  unsigned eax = 0;
  unsigned ebx = 0;
  unsigned ecx = 0;
  unsigned edx = 0;

  /// All zeros if the processor has no such leaf.
  explicit CpuidLeaf(unsigned leaf, unsigned subleaf = 0) {
    __get_cpuid_count(leaf, subleaf, &eax, &ebx, &ecx, &edx);
  }
};

/// The register files that the operating system saves, as XCR0's bits.
inline unsigned saved_registers() {
  if ((CpuidLeaf(1).ecx & bit_OSXSAVE) == 0) return 0;
  unsigned low = 0;
  __asm__ volatile("xgetbv" : "=a"(low) : "c"(0) : "edx");
  return low;
}

// GCC 12's __builtin_cpu_supports finds nothing on a processor whose vendor it does not know.
[[gnu::noinline]] inline Features detect_features() {
  const auto has = [](unsigned bits, unsigned wanted) { return (bits & wanted) == wanted; };
  constexpr unsigned ymm_state = 0x06;
  constexpr unsigned zmm_state = 0xe6;
  constexpr unsigned avx_vnni_bit = 1 << 4;
  const CpuidLeaf basic(1);
  const CpuidLeaf extended(7);
  const unsigned latest = extended.eax >= 1 ? CpuidLeaf(7, 1).eax : 0;
  const unsigned saved = saved_registers();
  Features cpu;
  cpu.avx2 = has(saved, ymm_state) && has(extended.ebx, bit_AVX2) &&
             has(basic.ecx, bit_SSE3 | bit_SSSE3 | bit_SSE4_1 | bit_SSE4_2 | bit_POPCNT | bit_AVX |
                                bit_FMA | bit_F16C);
  cpu.avx512 = cpu.avx2 && has(saved, zmm_state) &&
               has(extended.ebx, bit_AVX512F | bit_AVX512BW | bit_AVX512DQ | bit_AVX512VL);
  cpu.avx512_vnni = cpu.avx512 && has(extended.ecx, bit_AVX512VNNI);
  cpu.avx512_bf16 = cpu.avx512 && has(latest, bit_AVX512BF16);
  cpu.avx_vnni = cpu.avx2 && has(latest, avx_vnni_bit);
  return cpu;
}

/// CPUID's family for AMD's and Hygon's cores, and 0 for others.
inline unsigned amd_family() {
  constexpr unsigned hygon = 0x6f677948;  // "Hygo"
  const unsigned vendor = CpuidLeaf(0).ebx;
  const unsigned version = CpuidLeaf(1).eax;
  if (vendor != signature_AMD_ebx && vendor != hygon) return 0;
  return (version >> 8 & 0xf) + (version >> 20 & 0xff);
}

#else

inline unsigned amd_family() { return 0; }

inline Features detect_features() {
  Features cpu;
#if defined(__aarch64__) && defined(__linux__)
  constexpr unsigned long i8mm_bit = 1 << 13;  // of AT_HWCAP2; older headers lack both names
  constexpr unsigned long bf16_bit = 1 << 14;
  cpu.neon_dot = (getauxval(AT_HWCAP) & HWCAP_ASIMDDP) != 0;
  cpu.neon_i8mm = (getauxval(AT_HWCAP2) & i8mm_bit) != 0;
  cpu.neon_bf16 = (getauxval(AT_HWCAP2) & bf16_bit) != 0;
#elif defined(__aarch64__) && defined(__ARM_FEATURE_DOTPROD)
  cpu.neon_dot = true;
#endif
#ifdef __aarch64__
  cpu.neon = true;
#endif
  return cpu;
}

#endif

}  // namespace llas::detail
