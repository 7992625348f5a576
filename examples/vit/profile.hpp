/// @file
/// Where a pass spends its time.
#pragma once

#include <algorithm>
#include <chrono>
#include <string_view>
#include <utility>
#include <vector>

namespace vit {

class Profile {
 public:
  struct Entry {
    std::string_view kind;
    double milliseconds;
  };

  void start() { last_ = Clock::now(); }

  /// Books the time since the last call under `kind`, which must outlive the profile.
  void book(std::string_view kind) {
    auto entry = std::find_if(entries_.begin(), entries_.end(),
                              [&](const Entry& e) { return e.kind == kind; });
    if (entry == entries_.end()) entry = entries_.insert(entry, {kind, 0});
    const auto before = std::exchange(last_, Clock::now());
    entry->milliseconds += std::chrono::duration<double, std::milli>(last_ - before).count();
  }

  [[nodiscard]] const std::vector<Entry>& entries() const { return entries_; }

 private:
  using Clock = std::chrono::steady_clock;

  Clock::time_point last_ = Clock::now();
  std::vector<Entry> entries_;
};

}  // namespace vit
