// Times one library for compare.py. Each line of input is "ROUTINE TYPE M N K TRANS_A TRANS_B
// SECONDS", and each answer the seconds for one call, or 0 if the library lacks the routine.
#include <iostream>
#include <sstream>
#include <utility>

#include "blas/routines.hpp"
#include PEER_HEADER

namespace {

template <class T>
bench::Workload workload_for(const bench::Spec& spec) {
  using Library = bench::Peer<T>;
  if constexpr (requires { &Library::prepare; }) {
    if (spec.routine == "gemm") return bench::gemm_workload<T>(spec, Library::prepare);
  } else if constexpr (requires { &Library::gemm; }) {
    if (spec.routine == "gemm") {
      return bench::gemm_workload<T>(
          spec, [](const auto& g) { return bench::loop_of([g] { Library::gemm(g); }); });
    }
  }
  if constexpr (requires { &Library::trsm; }) return bench::routine_workload<T, Library>(spec);
  return {};
}

}  // namespace

int main() {
  std::cout << bench::describe_peer() << '\n' << std::flush;
  bench::Spec spec;
  bench::Workload workload;
  std::string prepared;
  for (std::string line; std::getline(std::cin, line);) {
    std::string type;
    double seconds = 0;
    std::istringstream(line) >> spec.routine >> type >> spec.m >> spec.n >> spec.k >>
        spec.trans_a >> spec.trans_b >> seconds;
    if (std::exchange(prepared, line) != line) {
      workload = {};  // frees the last operands first
      workload = type == "f32" ? workload_for<float>(spec) : workload_for<double>(spec);
      // A peer may sum a long vector less accurately than llas; that is no reason not to time it.
      if (spec.m > 1 || spec.k > 1) bench::require_correct(line, workload.error);
    }
    std::cout << (workload.loop ? bench::measure(workload.loop, seconds, 1).median : 0) << '\n'
              << std::flush;
  }
}
