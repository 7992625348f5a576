/// @file
/// Schedules: functions of the step, from 0, that give a factor for the learning rate.
#pragma once

#include "llas/core/error.hpp"
#include "llas/core/types.hpp"

namespace llas {
namespace detail {

/// Rises in a line over the warm-up, and then falls from 1 to `last` as `fall` does from 1 to 0.
inline double scheduled(Index step, Index steps, Index warmup, double last,
                        double (*fall)(double progress)) {
  if (step < 0 || warmup < 0 || steps < at_least(warmup, 1))
    fail("schedule: step ", step, " of ", steps, " with a warm-up of ", warmup, " is out of range");
  if (step < warmup) return static_cast<double>(step + 1) / static_cast<double>(warmup);
  if (step >= steps) return last;
  return last + (1 - last) *
                    fall(static_cast<double>(step - warmup) / static_cast<double>(steps - warmup));
}

}  // namespace detail

namespace train {

/// A warm-up, and then half a cosine wave.
struct CosineSchedule {
  Index steps = 0;   ///< In all.
  Index warmup = 0;  ///< The steps with the factors 1 / warmup, 2 / warmup and so on.
  double last = 0;   ///< The factor from `steps` on.

  /// The factor for a step.
  double operator()(Index step) const {
    return detail::scheduled(step, steps, warmup, last, [](double x) {
      return (1 + __builtin_cos(3.141592653589793 * x)) / 2;
    });
  }
};

/// A warm-up, and then a straight line.
struct LinearSchedule {
  Index steps = 0;   ///< In all.
  Index warmup = 0;  ///< The steps with the factors 1 / warmup, 2 / warmup and so on.
  double last = 0;   ///< The factor from `steps` on.

  /// The factor for a step.
  double operator()(Index step) const {
    return detail::scheduled(step, steps, warmup, last, [](double x) { return 1 - x; });
  }
};

/// Stairs.
struct StepSchedule {
  Index every = 0;      ///< The steps on one stair.
  double factor = 0.1;  ///< From one stair to the next.

  /// The factor for a step.
  double operator()(Index step) const {
    if (step < 0 || every < 1)
      detail::fail("schedule: step ", step, " or a stair of ", every, " steps is out of range");
    const Index stair = step / every;
    return __builtin_pow(factor, static_cast<double>(stair));
  }
};

}  // namespace train
}  // namespace llas
