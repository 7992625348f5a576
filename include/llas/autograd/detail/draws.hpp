/// @file
/// The random numbers that layers draw, which a checkpoint's second call must find again.
#pragma once

#include <vector>

#include "llas/autograd/detail/settings.hpp"
#include "llas/tensor/tensor.hpp"

namespace llas::detail {

class Draws {
 public:
  /// A generator for the next `count` values of `source`, which moves on unless a call is repeated.
  static Generator take(Generator& source, std::uint64_t count) {
    return take(current, source, count);
  }

  /// Whether a call is being repeated, and so must not update running statistics again.
  static bool is_replaying() {
    const Draws* draws = current;
    while (draws != nullptr && !draws->replays_) draws = draws->outer_;
    return draws != nullptr;
  }

  /// Calls `function`, and notes what it takes.
  auto record(const std::invocable auto& function) {
    outer_ = current;
    const Setting scope(current, this);
    return function();
  }

  /// Calls it again, with the same values.
  [[nodiscard]] auto replay(const std::invocable auto& function) const {
    Draws copy = *this;
    copy.replays_ = true;
    return copy.record(function);
  }

 private:
  static Generator take(Draws* draws, Generator& source, std::uint64_t count) {
    if (draws == nullptr) {
      const Generator start = source;
      source.discard(count);
      return start;
    }
    if (!draws->replays_) return draws->taken_.emplace_back(take(draws->outer_, source, count));
    return draws->next_ < draws->taken_.size() ? draws->taken_[draws->next_++] : source;
  }

  static inline thread_local Draws* current = nullptr;

  Draws* outer_ = nullptr;
  std::vector<Generator> taken_;
  std::size_t next_ = 0;
  bool replays_ = false;
};

}  // namespace llas::detail
