/// @file
/// Roots of unity, and a cache for the plans that hold tables of them.
#pragma once

#include <cmath>
#include <complex>
#include <memory>
#include <numbers>
#include <utility>
#include <vector>

#include "llas/core/detail/per_thread.hpp"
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

/// The plan for a length. Each thread keeps its latest few, unless their tables are large.
template <class Plan>
std::shared_ptr<const Plan> cached_plan(Index n) {
  constexpr std::size_t most_plans = 8;
  constexpr Index most_bytes = 16 << 20;
  auto& plans = per_thread<std::vector<std::pair<Index, std::shared_ptr<const Plan>>>>();
  for (const auto& [length, plan] : plans) {
    if (length == n) return plan;
  }
  auto plan = std::make_shared<const Plan>(n);
  Index bytes = plan->bytes();
  if (bytes > most_bytes) return plan;
  for (const auto& entry : plans) bytes += entry.second->bytes();
  for (; plans.size() == most_plans || bytes > most_bytes; plans.erase(plans.begin()))
    bytes -= plans[0].second->bytes();
  plans.emplace_back(n, plan);
  return plan;
}

}  // namespace llas::detail
