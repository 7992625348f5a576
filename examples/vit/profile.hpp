/// @file
/// Where a pass spends its time.
#pragma once

#include <algorithm>
#include <string_view>
#include <vector>

#include "cli/timing.hpp"

namespace vit {

class Profile {
 public:
  struct Entry {
    std::string_view kind;
    double milliseconds;
  };

  void start() { watch_.lap(); }

  /// Books the time since the last call under `kind`, which must outlive the profile.
  void book(std::string_view kind) {
    auto entry = std::find_if(entries_.begin(), entries_.end(),
                              [&](const Entry& e) { return e.kind == kind; });
    if (entry == entries_.end()) entry = entries_.insert(entry, {kind, 0});
    entry->milliseconds += watch_.lap();
  }

  [[nodiscard]] const std::vector<Entry>& entries() const { return entries_; }

 private:
  cli::Stopwatch watch_;
  std::vector<Entry> entries_;
};

}  // namespace vit
