/// @file
/// Logic on masks, and on the bits of integers.
#pragma once

#include "llas/ops/elementwise/map.hpp"

namespace llas {
namespace detail {

/// As in NumPy, a count that is negative or too large shifts every bit out.
template <bool Left, Integer T>
T shifted(T value, T count) {
  using Unsigned = std::make_unsigned_t<T>;
  constexpr Unsigned bits = 8 * sizeof(T);
  const bool in_range = static_cast<Unsigned>(count) < bits;
  const auto safe = static_cast<T>(in_range ? count : bits - 1);
  const auto result =
      static_cast<T>(Left ? static_cast<T>(static_cast<Unsigned>(value) << safe) : value >> safe);
  return in_range || (!Left && std::is_signed_v<T>) ? result : T{0};
}

}  // namespace detail

/// True where both are non-zero.
template <class A, class B>
  requires Operands<A, B>
Tensor<bool> logical_and(A&& a, B&& b) {
  return detail::map_vectors<bool>(
      "logical_and", [](bool x, bool y) { return (x & y) != 0; }, std::forward<A>(a),
      std::forward<B>(b));
}

/// True where either is non-zero.
template <class A, class B>
  requires Operands<A, B>
Tensor<bool> logical_or(A&& a, B&& b) {
  return detail::map_vectors<bool>(
      "logical_or", [](bool x, bool y) { return (x | y) != 0; }, std::forward<A>(a),
      std::forward<B>(b));
}

/// True where exactly one is non-zero.
template <class A, class B>
  requires Operands<A, B>
Tensor<bool> logical_xor(A&& a, B&& b) {
  return detail::map_vectors<bool>(
      "logical_xor", [](bool x, bool y) { return x != y; }, std::forward<A>(a), std::forward<B>(b));
}

/// True where `x` is zero.
template <Element T>
Tensor<bool> logical_not(Tensor<T> x) {
  return detail::map_vectors<bool>("logical_not", [](bool value) { return !value; }, std::move(x));
}

/// logical_not()
template <std::same_as<bool> T>
Tensor<bool> operator!(Tensor<T> mask) {
  return logical_not(std::move(mask));
}

/// Inverts a mask, or the bits of integers.
template <std::integral T>
Tensor<T> operator~(Tensor<T> x) {
  if constexpr (Integer<T>) {
    return detail::map_vectors<T>(
        "invert", [](T value) { return static_cast<T>(~value); }, std::move(x));
  } else {
    return logical_not(std::move(x));
  }
}

/// Masks or integers, which some integer type holds together.
template <class A, class B>
concept IntegerOperands = Operands<A, B> && std::integral<detail::Promoted<A, B>>;

/// The bits that both have; of masks, where both are true.
template <class A, class B>
  requires IntegerOperands<A, B>
auto operator&(A&& a, B&& b) {
  using T = detail::Promoted<A, B>;
  return detail::map_vectors<T>(
      "bitwise_and", [](T x, T y) { return static_cast<T>(x & y); }, std::forward<A>(a),
      std::forward<B>(b));
}

/// The bits that either has.
template <class A, class B>
  requires IntegerOperands<A, B>
auto operator|(A&& a, B&& b) {
  using T = detail::Promoted<A, B>;
  return detail::map_vectors<T>(
      "bitwise_or", [](T x, T y) { return static_cast<T>(x | y); }, std::forward<A>(a),
      std::forward<B>(b));
}

/// The bits that exactly one has.
template <class A, class B>
  requires IntegerOperands<A, B>
auto operator^(A&& a, B&& b) {
  using T = detail::Promoted<A, B>;
  return detail::map_vectors<T>(
      "bitwise_xor", [](T x, T y) { return static_cast<T>(x ^ y); }, std::forward<A>(a),
      std::forward<B>(b));
}

/// Shifts the bits of `a` to the left.
template <class A, class B>
  requires IntegerOperands<A, B>
auto operator<<(A&& a, B&& b) {
  using T = detail::Promoted<A, B>;
  return detail::map_vectors<T>(
      "left_shift", [](T x, T y) { return detail::shifted<true>(x, y); }, std::forward<A>(a),
      std::forward<B>(b));
}

/// Shifts them to the right, and keeps the sign.
template <class A, class B>
  requires IntegerOperands<A, B>
auto operator>>(A&& a, B&& b) {
  using T = detail::Promoted<A, B>;
  return detail::map_vectors<T>(
      "right_shift", [](T x, T y) { return detail::shifted<false>(x, y); }, std::forward<A>(a),
      std::forward<B>(b));
}

/// `x = x & other`, in place.
template <WritableTensor X, OperandFor<detail::ElementOf<X>> Other>
auto operator&=(X&& x, const Other& other) {
  return x.copy_(x & other);
}

/// `x = x | other`, in place.
template <WritableTensor X, OperandFor<detail::ElementOf<X>> Other>
auto operator|=(X&& x, const Other& other) {
  return x.copy_(x | other);
}

/// `x = x ^ other`, in place.
template <WritableTensor X, OperandFor<detail::ElementOf<X>> Other>
auto operator^=(X&& x, const Other& other) {
  return x.copy_(x ^ other);
}

/// `x = x << other`, in place.
template <WritableTensor X, OperandFor<detail::ElementOf<X>> Other>
auto operator<<=(X&& x, const Other& other) {
  return x.copy_(x << other);
}

/// `x = x >> other`, in place.
template <WritableTensor X, OperandFor<detail::ElementOf<X>> Other>
auto operator>>=(X&& x, const Other& other) {
  return x.copy_(x >> other);
}

}  // namespace llas
