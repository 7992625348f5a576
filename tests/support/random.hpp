// Seeded test data that is the same with every standard library.
#pragma once

#include <cstdint>
#include <initializer_list>
#include <random>
#include <vector>

#include "llas/core/types.hpp"

namespace testing {

using llas::Index;

class Random {
 public:
  explicit Random(std::uint64_t seed) : engine_(seed) {}

  /// From `low` to `high`, inclusive.
  Index between(Index low, Index high) {
    return low + static_cast<Index>(engine_() % static_cast<std::uint64_t>(high - low + 1));
  }

  bool coin() { return between(0, 1) == 1; }

  template <class T>
  T pick(std::initializer_list<T> choices) {
    return choices.begin()[between(0, static_cast<Index>(choices.size()) - 1)];
  }

  /// Floating-point values lie in [-1, 1), and integers from -5 or 0 to 5.
  template <class T>
  T value() {
    if constexpr (llas::Complex<T>) {
      const auto real = value<typename T::value_type>();
      return {real, value<typename T::value_type>()};
    } else if constexpr (std::integral<T>) {
      return static_cast<T>(between(std::is_signed_v<T> ? -5 : 0, 5));
    } else {
      return static_cast<T>(static_cast<double>(engine_() >> 11) * 0x1p-52 - 1);
    }
  }

  template <class T>
  std::vector<T> values(Index count) {
    std::vector<T> result(count);
    for (T& element : result) element = value<T>();
    return result;
  }

 private:
  std::mt19937_64 engine_;
};

}  // namespace testing
