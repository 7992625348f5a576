/// @file
/// The compilers' built-in vector types, which bring their own arithmetic and comparisons.
#pragma once

#include <utility>

#include "llas/core/detail/complex.hpp"

namespace llas::detail {

template <class T, Index Bytes>
struct VectorType {
  // GCC drops the attribute from an alias of a dependent type.
  // NOLINTBEGIN(modernize-use-using)
  typedef T Aligned __attribute__((vector_size(Bytes)));
  typedef T Unaligned __attribute__((vector_size(Bytes), aligned(alignof(T)), may_alias));
  // NOLINTEND(modernize-use-using)
};

/// `Bytes` bytes of T.
template <class T, Index Bytes>
using Vector = typename VectorType<T, Bytes>::Aligned;

/// The numbers of a vector's lanes, for writing shuffles.
template <class V>
using LanesOf = std::make_integer_sequence<int, sizeof(V) / sizeof(V{}[0])>;

/// The signed integer as wide as T: the lanes of a comparison's result.
template <Real T>
using BitsOf = std::conditional_t<sizeof(T) == 4, std::int32_t, std::int64_t>;

template <Real T>
inline constexpr int fraction_bits = sizeof(T) == 4 ? 23 : 52;
template <Real T>
inline constexpr int exponent_bias = sizeof(T) == 4 ? 127 : 1023;

/// Added to a number under a third of its size, it leaves the nearest integer in the low bits.
template <Real T>
inline constexpr T integer_shifter = T{3} * (Index{1} << (fraction_bits<T> - 1));

/// For each mask of eight lanes, a byte for each lane: those that the mask sets, and then the rest.
struct SplitOrders {
  std::uint64_t words[256]{};

  constexpr SplitOrders() {
    for (unsigned mask = 0; mask < 256; ++mask) {
      int front = 0;
      int back = __builtin_popcount(mask);
      for (std::uint64_t lane = 0; lane < 8; ++lane) {
        words[mask] |= lane << 8 * ((mask >> lane & 1) != 0 ? front++ : back++);
      }
    }
  }
};

/// A template, so that only a program that sorts computes the table.
template <class Key>
inline constexpr SplitOrders split_orders{};

}  // namespace llas::detail
