/// @file
/// How many threads llas uses, and the one place that starts them.
#pragma once

#include <atomic>
#include <exception>
#include <limits>

#ifdef _OPENMP
#include <omp.h>
#include <pthread.h>

#include "llas/cpu/detail/contention.hpp"
#endif

#include "llas/core/detail/function_ref.hpp"
#include "llas/core/detail/range.hpp"
#include "llas/core/error.hpp"
#include "llas/cpu/detail/cpu.hpp"

namespace llas {
namespace detail {

inline std::atomic<int> requested_threads{0};  // 0 leaves the choice to OpenMP
inline thread_local int thread_limit = std::numeric_limits<int>::max();

#ifndef _OPENMP
inline constexpr bool has_threads = false;
#else
inline constexpr bool has_threads = true;

// A forked child inherits OpenMP's record of a team but not its threads, and would wait for ever.
inline std::atomic<bool> in_forked_child{false};
#ifndef _WIN32
inline const int fork_handler = pthread_atfork(nullptr, nullptr, [] { in_forked_child = true; });
#endif

/// OpenMP's count. Where that is just the number of cores, a container's quota lowers it.
inline int default_threads() {
  static const int cores = omp_get_num_procs();
  static const int quota = cores_by_quota();
  const int count = omp_get_max_threads();
  return count == cores && quota < cores ? quota : count;
}
#endif

}  // namespace detail

/// Sets the most threads that a call may use, for the whole process. 0 restores the default,
/// which is OpenMP's, or fewer if a container's CPU quota pays for fewer.
inline void set_num_threads(int count) {
  if (count < 0) detail::fail("set_num_threads: the count is negative (", count, ")");
  detail::requested_threads = count;
}

/// The most threads that a call made here and now would use. It is 1 without OpenMP, inside a
/// parallel region and in a forked child. Calls use fewer while other programs keep the cores busy.
inline int num_threads() {
#ifdef _OPENMP
  if (detail::thread_limit == 1 || detail::in_forked_child || omp_in_parallel() != 0) return 1;
  const int requested = detail::requested_threads;
  const int count = requested > 0 ? requested : detail::default_threads();
  return count < detail::thread_limit ? count : detail::thread_limit;
#else
  return 1;
#endif
}

/// Caps the threads of the calls that this thread makes while the object lives. Limits nest, and
/// the tightest holds.
class ThreadLimit {
 public:
  /// Allows at most `count` threads, the caller's included.
  [[nodiscard]] explicit ThreadLimit(int count) {
    if (count < 1) detail::fail("ThreadLimit: the count must be at least 1, not ", count);
    if (count < previous_) detail::thread_limit = count;
  }
  ThreadLimit(const ThreadLimit&) = delete;
  ThreadLimit& operator=(const ThreadLimit&) = delete;
  ~ThreadLimit() { detail::thread_limit = previous_; }

 private:
  int previous_ = detail::thread_limit;
};

namespace detail {

/// The threads worth starting for `work`, when one repays its start with `work_per_thread`.
inline int threads_for([[maybe_unused]] double work, [[maybe_unused]] double work_per_thread) {
#ifdef _OPENMP
  if (work < 2 * work_per_thread) return 1;
  const int most = num_threads();
  if (most == 1) return 1;
  const int wanted =
      work >= most * work_per_thread ? most : static_cast<int>(work / work_per_thread);
  return ThreadGovernor::instance().allow(wanted, [] { return read_clock(); });
#else
  return 1;
#endif
}

/// The threads worth starting to read or write `bytes` once.
inline int threads_for_bytes(Index bytes) {
  return threads_for(static_cast<double>(bytes), tuning().grain.streamed_bytes);
}

#ifdef _OPENMP
/// parallel_for on a team, whose stalls it reports to the governor.
[[gnu::noinline]] inline void run_team(Index tasks, int threads, FunctionRef<void(Index)> task) {
  std::exception_ptr failure;
  Nanoseconds busiest = 0;
  const Nanoseconds start = read_clock();
#pragma omp parallel num_threads(threads)
  {
    const BusyTimer timer;
    const Range share = split_range(tasks, 1, omp_get_num_threads(), omp_get_thread_num());
    try {
      for (Index i = share.begin; i < share.end; ++i) task(i);
    } catch (...) {
#pragma omp critical(llas_team)
      failure = std::current_exception();
    }
    if (const Nanoseconds busy = timer.elapsed(); busy > 0) {
#pragma omp critical(llas_team)
      busiest = busy > busiest ? busy : busiest;
    }
  }
  ThreadGovernor::instance().record(threads, start, read_clock(), busiest);
  if (failure) std::rethrow_exception(failure);
}
#endif

/// Runs `task(0)` to `task(tasks - 1)` on up to `threads` threads, each taking a run of neighbours.
/// An exception is carried out of the parallel region.
inline void parallel_for(Index tasks, [[maybe_unused]] int threads, FunctionRef<void(Index)> task) {
#ifdef _OPENMP
  if (threads > 1 && tasks > 1) return run_team(tasks, threads, task);
#endif
  for (Index i = 0; i < tasks; ++i) task(i);
}

/// Gives each of up to `threads` threads one range of `size` indices, cut at multiples of `step`.
template <std::invocable<Range> Body>
void parallel_ranges(Index size, Index step, int threads, const Body& body) {
  if (!has_threads || threads <= 1 || size <= step) {
    body(Range{0, size});
    return;
  }
  const Index parts = at_most(threads, ceil_div(size, step));
  parallel_for(parts, threads, [&](Index part) { body(split_range(size, step, parts, part)); });
}

}  // namespace detail
}  // namespace llas
