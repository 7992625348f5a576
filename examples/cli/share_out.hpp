/// @file
/// Threads for jobs that wait on files. Unlike OpenMP's, they sleep while they wait for each other.
#pragma once

#include <algorithm>
#include <atomic>
#include <concepts>
#include <future>
#include <llas/core/types.hpp>
#include <vector>

namespace cli {

/// Runs `job(0)` to `job(count - 1)`, each on whichever of up to `threads` threads is free.
void share_out(llas::Index count, llas::Index threads,
               const std::invocable<llas::Index> auto& job) {
  std::atomic<llas::Index> next = 0;
  const auto work = [&] {
    for (llas::Index index = next++; index < count; index = next++) job(index);
  };
  std::vector<std::future<void>> helpers;
  for (llas::Index i = 1; i < std::min(count, threads); ++i) helpers.push_back(std::async(work));
  work();
  for (std::future<void>& helper : helpers) helper.get();
}

}  // namespace cli
