/// @file
/// The source of random tensors.
#pragma once

#include <cstdint>

#include "llas/kernels/math/random.hpp"

namespace llas {

/// A SplitMix64 stream. Any value in it can be computed directly, so a fill gives the same elements
/// at any thread count. It also serves the standard library's distributions. Not for secrets.
class Generator {
 public:
  /// The type of the raw values.
  using result_type = std::uint64_t;

  /// The stream for a seed.
  explicit Generator(std::uint64_t seed = 0) : state_(detail::portable::splitmix(seed)) {}

  /// The next 64 random bits.
  result_type operator()() { return detail::portable::splitmix(state_ += detail::splitmix_step); }
  /// Skips `count` values.
  void discard(std::uint64_t count) { state_ += count * detail::splitmix_step; }

  /// The smallest raw value.
  static constexpr result_type min() { return 0; }
  /// The largest raw value.
  static constexpr result_type max() { return ~result_type{0}; }

 private:
  friend std::uint64_t state_of(const Generator& generator) { return generator.state_; }
  friend std::uint64_t& state_of(Generator& generator) { return generator.state_; }

  std::uint64_t state_;
};

}  // namespace llas
