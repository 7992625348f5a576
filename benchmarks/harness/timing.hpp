// Timing of a repeated call. It uses nothing of llas, so the peers' workers share it.
#pragma once

#include <cstdint>
#include <functional>

namespace bench {

using Index = std::int64_t;

/// Makes a given number of calls. The loop is inside, so a call of a few nanoseconds is not
/// charged for std::function.
using Loop = std::function<void(Index calls)>;

/// Makes the compiler assume that `value` is read and that any memory may have changed.
template <class T>
void keep(const T& value) {
  asm volatile("" : : "r"(&value) : "memory");
}

template <class Call>
Loop loop_of(const Call& call) {
  return [call](Index calls) {
    for (Index i = 0; i < calls; ++i) {
      call();
      keep(call);
    }
  };
}

/// Seconds for one call.
struct Timing {
  double median = 0;
  double fastest = 0;
  double spread = 0;  ///< The samples' interquartile range over their median.
};

/// Warms up, then samples for about `seconds`, and longer if `least_samples` need it.
Timing measure(const Loop& loop, double seconds, int least_samples);

/// Waits until threads that spin after an earlier call have gone to sleep.
void wait_for_idle_threads();

}  // namespace bench
