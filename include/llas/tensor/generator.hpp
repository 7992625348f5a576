/// @file
/// The source of random tensors.
#pragma once

#include <cstdint>

namespace llas {

/// A SplitMix64 stream. Any value in it can be computed directly, so a fill gives the same elements
/// at any thread count. It also serves the standard library's distributions. Not for secrets.
class Generator {
 public:
  /// The type of the raw values.
  using result_type = std::uint64_t;

  /// The stream for a seed.
  explicit Generator(std::uint64_t seed = 0) : state_(mix(seed)) {}

  /// The next 64 random bits.
  result_type operator()() { return mix(state_ += step); }
  /// Skips `count` values.
  void discard(std::uint64_t count) { state_ += count * step; }

  /// The smallest raw value.
  static constexpr result_type min() { return 0; }
  /// The largest raw value.
  static constexpr result_type max() { return ~result_type{0}; }

 private:
  static constexpr std::uint64_t step = 0x9e3779b97f4a7c15;

  static constexpr std::uint64_t mix(std::uint64_t bits) {
    bits = (bits ^ bits >> 30) * 0xbf58476d1ce4e5b9;
    bits = (bits ^ bits >> 27) * 0x94d049bb133111eb;
    return bits ^ bits >> 31;
  }

  std::uint64_t state_;
};

}  // namespace llas
