// The reduced-precision kernel that a run of the tests is to use.
#pragma once

#include <cstdlib>
#include <iostream>
#include <string_view>

#include "llas/quant/all.hpp"

namespace testing {

/// Empty unless LLAS_TEST_KERNEL names one.
inline std::string_view forced_kernel() {
  const char* name = std::getenv("LLAS_TEST_KERNEL");
  return name == nullptr ? "" : name;
}

/// The forced kernel if it is in `list`, and otherwise the best one. Ends the run as skipped if the
/// CPU lacks the forced one.
template <class Kernel, std::size_t Count>
const Kernel* kernel_to_test(const llas::detail::Ranked<Kernel> (&list)[Count]) {
  for (const auto& entry : list) {
    if (entry.name != forced_kernel()) continue;
    if (entry.runs_here()) return entry.kernel;
    std::cout << "skipped: this CPU does not run " << entry.name << '\n';
    constexpr int skip_status = 77;
    std::exit(skip_status);
  }
  return llas::detail::best_of(list);
}

template <class Kind>
const Kind& integer_kernel_to_test() {
#ifdef __x86_64__
  namespace avx2 = llas::detail::avx2;
  static constexpr llas::detail::Ranked<Kind> other_encoding[] = {
      {"avx-vnni-as-avx512", &llas::detail::Features::avx512_vnni,
       &avx2::IntegerKernel<Kind, avx2::QuadDot<true>>::value}};
  if (forced_kernel() == other_encoding[0].name) return *kernel_to_test(other_encoding);
#endif
  return *kernel_to_test(llas::detail::integer_kernels<Kind>);
}

}  // namespace testing
