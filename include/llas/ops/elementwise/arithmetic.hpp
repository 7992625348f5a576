/// @file
/// Broadcasting arithmetic on tensors and single values.
#pragma once

#include "llas/tensor/tensor.hpp"

namespace llas {
namespace detail {

/// An operand of a minimum or maximum in type T. An integer that lies beyond T's range, on the side
/// where it never wins, does what T's own limit does.
template <BinaryOp Op, class T, Operand A>
decltype(auto) within_range(const A& operand) {
  if constexpr (Integer<T> && Integer<A> && (Op == BinaryOp::minimum || Op == BinaryOp::maximum)) {
    using Limits = std::numeric_limits<T>;
    if (Op == BinaryOp::minimum && std::cmp_greater(+operand, +Limits::max()))
      return static_cast<A>(Limits::max());
    if (Op == BinaryOp::maximum && std::cmp_less(+operand, +Limits::min()))
      return static_cast<A>(Limits::min());
    return A{operand};
  } else {
    return operand;
  }
}

template <BinaryOp Op, class A, class B>
auto combined(const char* operation, const A& a, const B& b) {
  using T = std::conditional_t<Op == BinaryOp::divide, Fractional<Promoted<A, B>>, Promoted<A, B>>;
  static_assert(Op != BinaryOp::subtract || !std::same_as<T, bool>,
                "masks cannot be negated or subtracted; use ~ or ^, or convert them with astype");
  const Input<T> first(operation, within_range<Op, T>(a));
  const Input<T> second(operation, within_range<Op, T>(b));
  Tensor<T> result = empty<T>(broadcast_shapes(operation, first.shape(), second.shape()));
  combine_into<Op, T>(loop_operand(result), first.operand(), second.operand());
  return result;
}

}  // namespace detail

/// The element-wise sum. Integers wrap around.
template <class A, class B>
  requires Operands<A, B>
auto operator+(const A& a, const B& b) {
  return detail::combined<detail::BinaryOp::add>("add", a, b);
}

/// The element-wise difference.
template <class A, class B>
  requires Operands<A, B>
auto operator-(const A& a, const B& b) {
  return detail::combined<detail::BinaryOp::subtract>("subtract", a, b);
}

/// The element-wise product.
template <class A, class B>
  requires Operands<A, B>
auto operator*(const A& a, const B& b) {
  return detail::combined<detail::BinaryOp::multiply>("multiply", a, b);
}

/// The element-wise quotient. That of two integers is a double; see also floor_divide().
template <class A, class B>
  requires Operands<A, B>
auto operator/(const A& a, const B& b) {
  return detail::combined<detail::BinaryOp::divide>("divide", a, b);
}

/// The smaller of each pair; NaN if either is.
template <class A, class B>
  requires RealOperands<A, B>
auto minimum(const A& a, const B& b) {
  return detail::combined<detail::BinaryOp::minimum>("minimum", a, b);
}

/// The larger of each pair; NaN if either is.
template <class A, class B>
  requires RealOperands<A, B>
auto maximum(const A& a, const B& b) {
  return detail::combined<detail::BinaryOp::maximum>("maximum", a, b);
}

/// Each element limited to [low, high].
template <RealElement T>
auto clamp(const Tensor<T>& x, const Operand auto& low, const Operand auto& high) {
  return detail::combined<detail::BinaryOp::minimum>(
      "clamp", detail::combined<detail::BinaryOp::maximum>("clamp", x, low), high);
}

}  // namespace llas
