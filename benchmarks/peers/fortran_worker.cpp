// Times the BLAS that LD_PRELOAD names, for drop_in.py. Each line of input is "PREFIX ROUTINE
// OPTIONS M N K SECONDS", and each answer the seconds for one call and a checksum of its result.
#include <dlfcn.h>

#include <iostream>
#include <sstream>
#include <utility>

#include "blas/workload.hpp"

namespace {

using bench::Index;

struct Request {
  std::string prefix;
  std::string routine;
  std::string options;
  int m = 0;
  int n = 0;
  int k = 0;
};

struct Job {
  bench::Loop loop;
  double checksum = 0;
};

/// The calls of a routine, whose arguments must outlive them.
template <class... Arguments>
bench::Loop calls_of(const std::string& name, Arguments*... arguments) {
  void* const address = dlsym(RTLD_DEFAULT, (name + '_').c_str());
  if (address == nullptr) throw std::runtime_error("the library has no " + name);
  return bench::loop_of([=] { reinterpret_cast<void (*)(Arguments*...)>(address)(arguments...); });
}

/// Every routine but gemm has square matrices. `result` is the operand that a routine writes.
template <class Real, int Parts>
Job prepare(const Request& request) {
  static constexpr Real one[2] = {1};
  static constexpr Real zero[2] = {};
  static constexpr int step = 1;
  const auto& [prefix, routine, options, m, n, k] = request;
  const bool writes_matrix =
      routine == "gemm" || routine == "ger" || routine == "syrk" || routine == "trsm";
  const Index size = Index{Parts} * m * (writes_matrix ? n : 1);
  const bench::Operand<Real> a(Index{Parts} * m * k, 1);
  const bench::Operand<Real> b(Index{Parts} * k * (routine == "gemm" ? n : 1), 2);
  const bench::Operand<Real> result(size, 3);
  const auto approach_identity = [&](Real factor) {
    for (Index i = 0; routine.starts_with("tr") && i < Index{Parts} * n * n; ++i)
      a[i] = i % (Index{Parts} * (n + 1)) == 0 ? 1 : a[i] * factor;
  };
  const char* const option = options.c_str();
  const bool complex = Parts == 2;
  bench::Loop loop;
  if (routine == "gemm") {
    loop = calls_of(prefix + routine, option, option + 1, &m, &n, &k, one, a.data(),
                    option[0] == 'N' ? &m : &k, b.data(), option[1] == 'N' ? &k : &n, zero,
                    result.data(), &m);
  } else if (routine == "gemv") {
    loop = calls_of(prefix + routine, option, &n, &n, one, a.data(), &n, b.data(), &step, zero,
                    result.data(), &step);
  } else if (routine == "ger") {
    loop = calls_of(prefix + (complex ? "gerc" : "ger"), &n, &n, one, a.data(), &step, b.data(),
                    &step, result.data(), &n);
  } else if (routine == "symv") {
    loop = calls_of(prefix + (complex ? "hemv" : "symv"), option, &n, one, a.data(), &n, b.data(),
                    &step, zero, result.data(), &step);
  } else if (routine == "syrk") {
    loop = calls_of(prefix + (complex ? "herk" : "syrk"), option, option + 1, &n, &n, one, a.data(),
                    &n, zero, result.data(), &n);
  } else if (routine == "trsm") {
    loop = calls_of(prefix + routine, option, option + 1, option + 2, option + 3, &n, &n, one,
                    a.data(), &n, result.data(), &n);
  } else {
    loop = calls_of(prefix + routine, option, option + 1, option + 2, &n, a.data(), &n,
                    result.data(), &step);
  }
  approach_identity(Real{1} / static_cast<Real>(n));
  loop(1);
  approach_identity(1e-6);  // so that calls in place, one after another, do not overflow
  double checksum = 0;
  for (Index i = 0; i < size; ++i)
    checksum += static_cast<double>(1 + i % 7) * result[i] * result[i];
  return {[loop, a, b, result](Index calls) { loop(calls); }, checksum};
}

}  // namespace

int main() {
  Dl_info library{};
  if (dladdr(dlsym(RTLD_DEFAULT, "dgemm_"), &library) == 0) return 1;
  std::cout.precision(17);
  std::cout << library.dli_fname << '\n' << std::flush;
  Request request;
  Job job;
  double seconds = 0;
  std::string prepared;
  for (std::string line; std::getline(std::cin, line);) {
    if (std::exchange(prepared, line) != line) {
      job = {};  // frees the last operands first
      auto& [prefix, routine, options, m, n, k] = request;
      std::istringstream(line) >> prefix >> routine >> options >> m >> n >> k >> seconds;
      job = prefix == "s"   ? prepare<float, 1>(request)
            : prefix == "d" ? prepare<double, 1>(request)
            : prefix == "c" ? prepare<float, 2>(request)
                            : prepare<double, 2>(request);
    }
    std::cout << bench::measure(job.loop, seconds, 1).median << ' ' << job.checksum << '\n'
              << std::flush;
  }
}
