/// @file
/// Measuring and reporting times.
#pragma once

#include <algorithm>
#include <chrono>
#include <cstdio>
#include <functional>
#include <llas/cpu/isa.hpp>
#include <llas/cpu/threads.hpp>
#include <string>
#include <utility>
#include <vector>

namespace cli {

/// `value` with that many decimals.
inline std::string fixed(double value, int decimals) {
  char text[400];
  std::snprintf(text, sizeof text, "%.*f", decimals, value);
  return text;
}

class Stopwatch {
 public:
  /// The milliseconds since the last lap, or since the start.
  double lap() {
    const auto before = std::exchange(last_, std::chrono::steady_clock::now());
    return std::chrono::duration<double, std::milli>(last_ - before).count();
  }

 private:
  std::chrono::steady_clock::time_point last_ = std::chrono::steady_clock::now();
};

/// Times `passes` calls after a warm-up, and describes the result in a line.
inline std::string bench(int passes, const std::function<void()>& pass) {
  constexpr int warm_up_passes = 2;
  for (int i = 0; i < warm_up_passes; ++i) pass();
  std::vector<double> times(passes);
  Stopwatch watch;
  for (double& time : times) {
    pass();
    time = watch.lap();
  }
  std::sort(times.begin(), times.end());
  const double median = (times[(passes - 1) / 2] + times[passes / 2]) / 2;
  return "median " + fixed(median, 3) + " ms, spread " + fixed(times.front(), 3) + " to " +
         fixed(times.back(), 3) + " ms, " + std::to_string(passes) + " passes, " +
         std::to_string(llas::num_threads()) + " threads, " + llas::isa_name();
}

}  // namespace cli
