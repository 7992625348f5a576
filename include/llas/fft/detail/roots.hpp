/// @file
/// Roots of unity.
#pragma once

#include <cmath>
#include <complex>
#include <numbers>

#include "llas/core/types.hpp"

namespace llas::detail {

/// e^(-2πi·k / n). The angle is reduced exactly to at most an eighth of a turn.
template <ComplexOfReal T>
T unit_root(Index k, Index n) {
  const Index quarters = (8 * (k % n) + n) / (2 * n);
  const double angle = std::numbers::pi / 2 *
                       (static_cast<double>(4 * (k % n) - quarters * n) / static_cast<double>(n));
  const auto cosine = static_cast<RealOf<T>>(std::cos(angle));
  const auto sine = static_cast<RealOf<T>>(std::sin(angle));
  const T turned[] = {{cosine, -sine}, {-sine, -cosine}, {-cosine, sine}, {sine, cosine}};
  return turned[quarters % 4];
}

}  // namespace llas::detail
