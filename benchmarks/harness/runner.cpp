#include "harness/runner.hpp"

#include <unistd.h>

#include <algorithm>
#include <cstdio>

#include "harness/peak.hpp"
#include "llas/cpu/threads.hpp"

namespace bench {

void Runner::time(const Case& subject, const Loop& loop, const MemoryMeter* meter) {
  // A terminal shows one line that is rewritten; a log gets a line for each case.
  const bool terminal = isatty(STDERR_FILENO) != 0;
  if (show_progress_) {
    const std::size_t number = results_.size() + 1;
    std::fprintf(stderr, "[%zu/%zu] %s %s %s %s%s", number, std::max(number, expected_),
                 subject.routine.c_str(), subject.type.c_str(), subject.size.c_str(),
                 subject.variant.c_str(), terminal ? "" : "\n");
  }

  constexpr int least_samples = 3;
  llas::set_num_threads(subject.threads);
  wait_for_idle_threads();
  results_.push_back({subject, measure(loop, seconds_, least_samples)});
  if (meter) results_.back().memory = meter->read();

  if (show_progress_ && terminal) std::fputs("\r\033[K", stderr);
}

double Runner::peak(const std::string& type, int threads) {
  double& peak = peaks_[{type, threads}];
  if (peak == 0) {
    wait_for_idle_threads();
    peak = type == "f32" ? measure_peak<float>(threads) : measure_peak<double>(threads);
  }
  return peak;
}

}  // namespace bench
