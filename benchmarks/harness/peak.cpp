#include "harness/peak.hpp"

#include <atomic>

#include "harness/timing.hpp"
#include "llas/cpu/threads.hpp"
#include "llas/simd/dispatch.hpp"

#define LLAS_KERNEL_SOURCE "harness/peak.inl"
#include "llas/simd/for_each_isa.inl"

namespace bench {

template <llas::Real T>
double measure_peak(int threads) {
  constexpr Index rounds = 1 << 17;
  std::atomic<double> operations = 0;
  const Loop loop = loop_of([&] {
    llas::detail::parallel_for(threads, threads, [&](Index /*thread*/) {
      T sink = 0;
      operations = LLAS_DISPATCH(run_multiply_adds<T>)(rounds, T{0.5}, &sink);
      keep(sink);
    });
  });
  const double seconds = measure(loop, 0.2, 5).fastest;
  return threads * operations / seconds;
}

template double measure_peak<float>(int threads);
template double measure_peak<double>(int threads);

}  // namespace bench
