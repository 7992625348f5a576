/// @file
/// Comparisons to masks, and selection by a mask.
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
  // A single integer is taken in the tensor's type, as narrow lanes are faster. One that the type
  // cannot hold compares with every element as it does with 0.
  if constexpr (Pair::whole && !std::same_as<First, Second> && !(AnyTensor<A> && AnyTensor<B>)) {
    if constexpr (AnyTensor<A>) {
      if (std::cmp_equal(+static_cast<First>(b), +b))
        return compared(operation, a, static_cast<First>(b), test);
      return empty<bool>(a.shape()).fill_(test(Pair::less({}, b), false));
    } else {
      if (std::cmp_equal(+static_cast<Second>(a), +a))
        return compared(operation, static_cast<Second>(a), b, test);
      return empty<bool>(b.shape()).fill_(test(Pair::less(a, {}), false));
    }
  } else {
    Tensor<bool> mask = empty<bool>(broadcast_shape_of(operation, a, b));
    map_vectors_into(
        mask, [test](First x, Second y) { return test(Pair::less(x, y), Pair::equal(x, y)); },
        Input<First>(operation, a), Input<Second>(operation, b));
    return mask;
  }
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
  return detail::compared("compare", a, b,
                          [](bool less, bool equal) { return (less | equal) != 0; });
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

/// `a` where the mask is true or non-zero, and `b` elsewhere. All three broadcast.
template <Operand A, Operand B, Element Flag = bool>
auto where(const Tensor<Flag>& mask, A&& a, B&& b) {
  using T = detail::Promoted<A, B>;
  const auto fill = [&](const Tensor<T>& out) {
    detail::map_vectors_into(
        out, [](bool first, T x, T y) { return first ? x : y; }, detail::Input<bool>("where", mask),
        detail::Input<T>("where", a), detail::Input<T>("where", b));
  };
  return detail::elementwise_result<T>("where", fill, mask, std::forward<A>(a), std::forward<B>(b));
}

}  // namespace llas
