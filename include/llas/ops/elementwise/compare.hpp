/// @file
/// Comparisons to masks, logic on masks, and selection by them.
#pragma once

#include "llas/ops/elementwise/map.hpp"

namespace llas {
namespace detail {

/// How two operands are compared: integers by value, whatever their signs, and a tensor of integers
/// with a real as doubles, since a float could not tell neighbours apart.
template <Operand A, Operand B>
struct Comparison {
  static constexpr bool whole = std::integral<ElementOf<A>> && std::integral<ElementOf<B>>;
  static constexpr bool has_integers =
      (AnyTensor<A> && Integer<ElementOf<A>>) || (AnyTensor<B> && Integer<ElementOf<B>>);
  using Common =
      std::conditional_t<has_integers, WithParts<Promoted<A, B>, double>, Promoted<A, B>>;
  using First = std::conditional_t<whole, ElementOf<A>, Common>;
  using Second = std::conditional_t<whole, ElementOf<B>, Common>;

  static constexpr auto less = [](First x, Second y) {
    if constexpr (whole) {
      return std::cmp_less(+x, +y);
    } else {
      return real_part(x) < real_part(y);  // of complex numbers, only equality is ever asked
    }
  };
  static constexpr auto equal = [](First x, Second y) {
    if constexpr (whole) {
      return std::cmp_equal(+x, +y);
    } else {
      return x == y;
    }
  };
};

/// A mask of `test(is_less, is_equal)`; with a NaN, neither holds.
template <class A, class B, std::predicate<bool, bool> Test>
Tensor<bool> compared(const char* operation, const A& a, const B& b, Test test) {
  using Pair = Comparison<A, B>;
  using First = typename Pair::First;
  using Second = typename Pair::Second;
  return map_inputs(
      operation, true, [=](First x, Second y) { return test(Pair::less(x, y), Pair::equal(x, y)); },
      Input<First>(operation, a), Input<Second>(operation, b));
}

}  // namespace detail

/// A mask of the elements that are equal. To compare whole tensors, use array_equal().
template <class A, class B>
  requires Operands<A, B>
Tensor<bool> operator==(const A& a, const B& b) {
  return detail::compared("equal", a, b, [](bool /*less*/, bool equal) { return equal; });
}

/// A mask of the elements that differ.
template <class A, class B>
  requires Operands<A, B>
Tensor<bool> operator!=(const A& a, const B& b) {
  return detail::compared("not_equal", a, b, [](bool /*less*/, bool equal) { return !equal; });
}

/// A mask of where a < b.
template <class A, class B>
  requires RealOperands<A, B>
Tensor<bool> operator<(const A& a, const B& b) {
  return detail::compared("compare", a, b, [](bool less, bool /*equal*/) { return less; });
}

/// A mask of where a ≤ b.
template <class A, class B>
  requires RealOperands<A, B>
Tensor<bool> operator<=(const A& a, const B& b) {
  return detail::compared("compare", a, b, [](bool less, bool equal) { return less || equal; });
}

/// A mask of where a > b.
template <class A, class B>
  requires RealOperands<A, B>
Tensor<bool> operator>(const A& a, const B& b) {
  return b < a;
}

/// A mask of where a ≥ b.
template <class A, class B>
  requires RealOperands<A, B>
Tensor<bool> operator>=(const A& a, const B& b) {
  return b <= a;
}

/// A mask of the elements that are NaN.
template <Element T>
Tensor<bool> isnan(const Tensor<T>& x) {
  return x != x;
}

/// True where both are non-zero.
template <Element A, Element B>
Tensor<bool> logical_and(const Tensor<A>& a, const Tensor<B>& b) {
  return detail::map_as<bool>("logical_and", [](bool x, bool y) { return x && y; }, a, b);
}

/// True where either is non-zero.
template <Element A, Element B>
Tensor<bool> logical_or(const Tensor<A>& a, const Tensor<B>& b) {
  return detail::map_as<bool>("logical_or", [](bool x, bool y) { return x || y; }, a, b);
}

/// True where exactly one is non-zero.
template <Element A, Element B>
Tensor<bool> logical_xor(const Tensor<A>& a, const Tensor<B>& b) {
  return detail::map_as<bool>("logical_xor", [](bool x, bool y) { return x != y; }, a, b);
}

/// True where `x` is zero.
template <Element T>
Tensor<bool> logical_not(const Tensor<T>& x) {
  return detail::map_as<bool>("logical_not", [](bool value) { return !value; }, x);
}

/// A Tensor<bool>.
template <class T>
concept Mask = std::same_as<T, Tensor<bool>>;

/// logical_and()
template <Mask M>
M operator&(const M& a, const M& b) {
  return logical_and(a, b);
}

/// logical_or()
template <Mask M>
M operator|(const M& a, const M& b) {
  return logical_or(a, b);
}

/// logical_xor()
template <Mask M>
M operator^(const M& a, const M& b) {
  return logical_xor(a, b);
}

/// logical_not()
template <Mask M>
M operator~(const M& mask) {
  return logical_not(mask);
}

/// logical_not()
template <Mask M>
M operator!(const M& mask) {
  return logical_not(mask);
}

/// `a` where the mask is true and `b` elsewhere. All three broadcast.
template <Operand A, Operand B>
auto where(const Tensor<bool>& mask, const A& a, const B& b) {
  using T = detail::Promoted<A, B>;
  return detail::map_inputs(
      "where", true, [](bool first, T x, T y) { return first ? x : y; },
      detail::Input<bool>("where", mask), detail::Input<T>("where", a),
      detail::Input<T>("where", b));
}

}  // namespace llas
