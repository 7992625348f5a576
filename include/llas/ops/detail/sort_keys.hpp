/// @file
/// Elements as signed integers of the same order, so that one sort serves every type.
#pragma once

#include "llas/ops/detail/quicksort.hpp"
#include "llas/ops/elementwise/map.hpp"

namespace llas::detail {

template <RealElement T>
using KeyOf = std::conditional_t<sizeof(T) <= 4, std::int32_t, std::int64_t>;

/// Turns a number's bits into its key, and back.
template <class T>
KeyOf<T> toggle_order(KeyOf<T> bits) {
  using Limits = std::numeric_limits<KeyOf<T>>;
  if constexpr (Real<T>) return bits ^ ((bits >> Limits::digits) & Limits::max());
  return std::unsigned_integral<T> && sizeof(T) >= 4 ? bits ^ Limits::min() : bits;
}

/// The keys of `x`, dense. NaN counts as the largest value. With `ties`, all NaN have one key, as
/// have both zeros.
template <RealElement T>
Tensor<KeyOf<T>> sort_keys(const Tensor<T>& x, bool descending, bool ties) {
  using Key = KeyOf<T>;
  const Key flip = descending ? -1 : 0;
  const Key tie = ties ? -1 : 0;
  const auto key_of = [=](Widened<T> value) {
    if constexpr (std::integral<T>) {
      return static_cast<Key>(toggle_order<T>(static_cast<Key>(value)) ^ flip);
    } else {
      constexpr Key largest = std::numeric_limits<Key>::max();
      const auto bits = __builtin_bit_cast(Key, value);
      const Key size = bits & largest;
      const Key number = size == 0 ? bits & ~tie : bits;
      const bool is_nan = size > __builtin_bit_cast(Key, infinity<Widened<T>>);
      return (is_nan ? (bits | tie) & largest : toggle_order<Widened<T>>(number)) ^ flip;
    }
  };
  return map_vectors<Widened<T>>("sort", key_of, x);
}

template <RealElement T>
Widened<T> value_of_key(KeyOf<T> key) {
  if constexpr (std::integral<T>) {
    return static_cast<T>(toggle_order<T>(key));
  } else {
    return __builtin_bit_cast(Widened<T>, toggle_order<Widened<T>>(key));
  }
}

/// Calls `visit(row, threads)` for each of `rows` runs of `length`, on several threads or with
/// them.
inline void for_each_run(Index rows, Index length, FunctionRef<void(Index, int)> visit) {
  const int threads = threads_for(rows * length, Threading::math);
  if (rows == 1) return visit(0, threads);
  parallel_for(rows, threads, [&](Index row) { visit(row, 1); });
}

}  // namespace llas::detail
