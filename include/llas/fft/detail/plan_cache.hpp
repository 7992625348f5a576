/// @file
/// Each thread's latest plans, whose tables of roots are costly to make.
#pragma once

#include <cstddef>
#include <memory>
#include <utility>
#include <vector>

#include "llas/core/detail/per_thread.hpp"
#include "llas/core/types.hpp"

namespace llas::detail {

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
