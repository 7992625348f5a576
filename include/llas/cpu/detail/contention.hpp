/// @file
/// Noticing that other programs want the same cores, and making room for them.
///
/// OpenMP's threads wait for one another by spinning. When one has lost its core, the rest burn
/// theirs for a whole time slice, which can be a thousand times the work. No result depends on the
/// thread count, so llas watches for such stalls and uses fewer threads while they last.
#pragma once

#include <atomic>
#include <cstdint>
#include <ctime>

#include "llas/cpu/detail/budget.hpp"

namespace llas::detail {

using Nanoseconds = std::int64_t;
inline constexpr Nanoseconds millisecond = 1'000'000;

inline Nanoseconds read_clock(clockid_t clock = CLOCK_MONOTONIC) {
  timespec time{};
  ::clock_gettime(clock, &time);
  return time.tv_sec * 1000 * millisecond + time.tv_nsec;
}

/// Windows counts a thread's time in ticks of 16 ms, by which most work would look like a stall.
#ifdef _WIN32
inline constexpr bool can_see_stalls = false;
#else
inline constexpr bool can_see_stalls = true;
#endif

/// The processor time that this thread spends in a scope. Asking the kernel for it costs too much
/// to do often, so the answer may be off by `resolution`.
class BusyTimer {
 public:
  static constexpr Nanoseconds resolution = millisecond / 4;

  BusyTimer() {
    if (start_ - last.wall > resolution) last = {start_, read_clock(CLOCK_THREAD_CPUTIME_ID)};
  }

  [[nodiscard]] Nanoseconds elapsed() const {
    if (read_clock() - start_ < resolution) return 0;
    return read_clock(CLOCK_THREAD_CPUTIME_ID) - last.busy;
  }

 private:
  struct Reading {
    Nanoseconds wall;
    Nanoseconds busy;
  };

  static inline thread_local Reading last{};
  Nanoseconds start_ = read_clock();
};

/// Halves the team when its threads stall, and doubles it again after a pause. Concurrent callers
/// may overwrite each other's updates, which costs a little speed at worst.
class ThreadGovernor {
 public:
  /// Starts with at most `cores` threads, until `now` plus the shortest pause. A new thread often
  /// starts on its parent's core, so a first stall is excused if there are others for it to move
  /// to.
  ThreadGovernor(int cores, Nanoseconds now)
      : ceiling_(cores), resume_(now + shortest_pause), credit_(cores > 1 ? most_credit / 2 : 0) {}

  /// The one for this process. A short job on a busy machine cannot afford even the first stall.
  static ThreadGovernor& instance() {
    static ThreadGovernor governor(idle_cores(), read_clock());
    return governor;
  }

  /// How many of `wanted` threads to use. `now` is called only if the time matters.
  int allow(int wanted, const auto& now) {
    const int ceiling = ceiling_.load(relaxed);
    if (wanted <= ceiling || !enabled_.load(relaxed)) return wanted;
    const Nanoseconds time = now();
    if (time < resume_.load(relaxed)) return ceiling;
    ceiling_.store(2 * ceiling, relaxed);
    resume_.store(time + shortest_pause, relaxed);
    return wanted < 2 * ceiling ? wanted : 2 * ceiling;
  }

  /// Learns that a team took from `start` to `end`, of which its busiest thread ran for `busy`.
  void record(int threads, Nanoseconds start, Nanoseconds end, Nanoseconds busy) {
    const Nanoseconds stall = end - start - busy;
    const bool stalled = stall > 2 * BusyTimer::resolution + threads * time_to_start_a_thread;
    const Nanoseconds credit =
        credit_.load(relaxed) + (end - start) / tolerated_share - (stalled ? stall : 0);
    credit_.store(credit < 0 ? 0 : credit < most_credit ? credit : most_credit, relaxed);
    if (credit >= 0) return;

    // Each try that fails costs a stall, so the pauses grow while the contention lasts.
    const Nanoseconds last_pause = pause_.load(relaxed);
    const bool lasts = start - resume_.load(relaxed) < last_pause;
    const Nanoseconds longer = 4 * last_pause < longest_pause ? 4 * last_pause : longest_pause;
    pause_.store(lasts ? longer : shortest_pause, relaxed);
    resume_.store(end + pause_.load(relaxed), relaxed);
    ceiling_.store(threads / 2, relaxed);
  }

  /// Off, every call gets the threads that it wants: for tests of what those threads compute.
  void set_enabled(bool enabled) { enabled_ = enabled; }

  static constexpr Nanoseconds shortest_pause = 25 * millisecond;
  static constexpr Nanoseconds longest_pause = 1000 * millisecond;

 private:
  static constexpr std::memory_order relaxed = std::memory_order_relaxed;
  static constexpr Nanoseconds time_to_start_a_thread = millisecond / 20;
  /// Stalls may take a fifth of a team's time, and a quiet spell excuses this much of them at once.
  static constexpr int tolerated_share = 5;
  static constexpr Nanoseconds most_credit = 20 * millisecond;

  std::atomic<int> ceiling_;
  std::atomic<Nanoseconds> resume_;
  std::atomic<Nanoseconds> pause_{shortest_pause};
  std::atomic<Nanoseconds> credit_;
  std::atomic<bool> enabled_{can_see_stalls};
};

}  // namespace llas::detail
