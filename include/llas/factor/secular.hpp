/// @file
/// The roots of 1 + Σ z[j]² / (pole[j] - λ), by the "middle way" of Li, "Solving secular equations
/// stably and efficiently" (1994). It works in double for every element type.
#pragma once

#include <optional>

#include "llas/factor/dense.hpp"
#include "llas/kernels/factor/secular.hpp"

namespace llas::detail {

/// The d ascend strictly and no z is 0, so a root lies above each pole and below the next.
template <Spectrum Kind>
struct SecularEquation {
  Index n;
  const double* d;
  const double* z;
  double tolerance;

  [[nodiscard]] std::optional<SecularPoint> root(Index i) const {
    if (n == 1) return SecularPoint{d[0], z[0] * z[0]};
    // The function is modelled by two neighbouring poles, each standing for all on its side.
    const bool is_last = i == n - 1;
    const Index split = is_last ? i : i + 1;
    const double gap = portable::pole_distance<Kind>(d[split], {d[split - 1], 0});
    double low = 0;
    double high = is_last ? 0 : gap;
    for (Index j = 0; is_last && j < n; ++j) high += z[j] * z[j] * (1 + tolerance);
    SecularPoint at{d[i], high / 2};
    bool is_from_upper = is_last;

    const auto sum = LLAS_DISPATCH(sum_poles<Kind>);
    for (int step = 0; step < 200; ++step) {
      const SecularSum lower = sum(d, z, {0, split}, at);
      const SecularSum upper = sum(d, z, {split, n}, at);
      const double value = 1 + lower.value + upper.value;
      if (magnitude(value) <= tolerance * (1 + magnitude(lower.value) + magnitude(upper.value)))
        return at;
      if (step == 0 && !is_last && value < 0) {  // the root is nearer to the upper pole
        is_from_upper = true;
        at = {d[split], -gap / 2};
        high = 0;
      }
      (value < 0 ? low : high) = at.offset;

      // The first model has the poles' own weights, which finds a root that hugs a faint pole.
      const double to_lower = (is_from_upper ? -gap : 0) - at.offset;
      const double to_upper = (is_from_upper ? 0 : gap) - at.offset;
      const double lower_weight =
          step == 0 ? z[split - 1] * z[split - 1] : to_lower * to_lower * lower.slope;
      const double upper_weight =
          step == 0 ? z[split] * z[split] : to_upper * to_upper * upper.slope;
      const double constant = value - lower_weight / to_lower - upper_weight / to_upper;
      double next = is_from_upper
                        ? solve_model(constant, upper_weight, lower_weight, -gap, low, high)
                        : solve_model(constant, lower_weight, upper_weight, gap, low, high);
      if (step > 0 && magnitude(next - at.offset) <= epsilon<double> * magnitude(at.offset))
        return at;
      if (!(next > low && next < high) || (step > 12 && step % 2 == 0)) next = middle(low, high);
      if (next <= low || next >= high) return at;
      at.offset = next;
    }
    return std::nullopt;
  }

 private:
  /// The root of constant + own / (0 - x) + other / (gap - x) that lies from `low` to `high`, if
  /// one does.
  static double solve_model(double constant, double own, double other, double gap, double low,
                            double high) {
    const double linear = constant * gap + own + other;
    const double radical = __builtin_sqrt(magnitude(linear * linear - 4 * constant * own * gap));
    const double larger = (linear + (linear < 0 ? -radical : radical)) / 2;
    const double small_root = own * gap / larger;
    return small_root >= low && small_root <= high ? small_root : larger / constant;
  }

  /// A root may lie very near its pole at 0, so the exponents are halved.
  static double middle(double low, double high) {
    if (low == 0 || high == 0) return (low + high) / 16;
    const double size = __builtin_sqrt(magnitude(low)) * __builtin_sqrt(magnitude(high));
    return low < 0 ? -size : size;
  }
};

}  // namespace llas::detail
