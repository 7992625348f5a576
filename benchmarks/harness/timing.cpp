#include "harness/timing.hpp"

#include <algorithm>
#include <chrono>
#include <cmath>
#include <ctime>
#include <thread>
#include <vector>

namespace bench {
namespace {

double seconds_for(const Loop& loop, Index calls) {
  const auto start = std::chrono::steady_clock::now();
  loop(calls);
  return std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
}

double quantile(const std::vector<double>& sorted, double fraction) {
  const double position = fraction * static_cast<double>(sorted.size() - 1);
  const double below = std::floor(position);
  return std::lerp(sorted[static_cast<std::size_t>(below)],
                   sorted[static_cast<std::size_t>(std::ceil(position))], position - below);
}

}  // namespace

Timing measure(const Loop& loop, double seconds, int least_samples) {
  constexpr double samples_wanted = 16;
  constexpr double warm_up_share = 0.25;
  constexpr double needs_no_warm_up = 0.05;  // seconds: refilling the caches is lost in such a call

  // The warm-up also finds a batch of calls that is long enough for the clock.
  Index batch = 1;
  double last = seconds_for(loop, batch);
  std::vector<double> samples;
  double spent = 0;
  if (last >= needs_no_warm_up) {
    samples.push_back(last);
    spent = last;
  }
  for (double warm = last; warm < seconds * warm_up_share; warm += last) {
    if (last < seconds / samples_wanted) batch *= 2;
    last = seconds_for(loop, batch);
  }

  while (spent < seconds || std::ssize(samples) < least_samples) {
    last = seconds_for(loop, batch);
    samples.push_back(last / static_cast<double>(batch));
    spent += last;
  }
  std::sort(samples.begin(), samples.end());
  const double median = quantile(samples, 0.5);
  return {median, samples.front(), (quantile(samples, 0.75) - quantile(samples, 0.25)) / median};
}

void wait_for_idle_threads() {
  // Some kernels account a running thread's time only at their 4 ms tick.
  constexpr std::chrono::milliseconds nap{5};
  constexpr int most_naps = 60;  // OMP_WAIT_POLICY=active spins for ever
  for (int i = 0; i < most_naps; ++i) {
    const std::clock_t before = std::clock();
    std::this_thread::sleep_for(nap);
    if (std::clock() - before < CLOCKS_PER_SEC / 1000) return;
  }
}

}  // namespace bench
