/// @file
/// Broadcasting arithmetic on tensors and single values.
#pragma once

#include "llas/ops/elementwise/map.hpp"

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
auto combined(const char* operation, A&& a, B&& b) {
  using T = std::conditional_t<Op == BinaryOp::divide, Fractional<Promoted<A, B>>, Promoted<A, B>>;
  static_assert(Op != BinaryOp::subtract || !std::same_as<T, bool>,
                "masks cannot be negated or subtracted; use ~ or ^, or convert them with astype");
  const auto fill = [&](const Tensor<T>& out) {
    combine_into<Op>(out, Input<T>(operation, within_range<Op, T>(a)),
                     Input<T>(operation, within_range<Op, T>(b)));
  };
  return elementwise_result<T>(operation, fill, std::forward<A>(a), std::forward<B>(b));
}

}  // namespace detail

/// The element-wise sum. Integers wrap around.
template <class A, class B>
  requires Operands<A, B>
auto operator+(A&& a, B&& b) {
  return detail::combined<detail::BinaryOp::add>("add", std::forward<A>(a), std::forward<B>(b));
}

/// The element-wise difference.
template <class A, class B>
  requires Operands<A, B>
auto operator-(A&& a, B&& b) {
  return detail::combined<detail::BinaryOp::subtract>("subtract", std::forward<A>(a),
                                                      std::forward<B>(b));
}

/// The element-wise product.
template <class A, class B>
  requires Operands<A, B>
auto operator*(A&& a, B&& b) {
  return detail::combined<detail::BinaryOp::multiply>("multiply", std::forward<A>(a),
                                                      std::forward<B>(b));
}

/// The element-wise quotient. That of two integers is a double; see also floor_divide().
template <class A, class B>
  requires Operands<A, B>
auto operator/(A&& a, B&& b) {
  return detail::combined<detail::BinaryOp::divide>("divide", std::forward<A>(a),
                                                    std::forward<B>(b));
}

/// The smaller of each pair; NaN if either is.
template <class A, class B>
  requires RealOperands<A, B>
auto minimum(A&& a, B&& b) {
  return detail::combined<detail::BinaryOp::minimum>("minimum", std::forward<A>(a),
                                                     std::forward<B>(b));
}

/// The larger of each pair; NaN if either is.
template <class A, class B>
  requires RealOperands<A, B>
auto maximum(A&& a, B&& b) {
  return detail::combined<detail::BinaryOp::maximum>("maximum", std::forward<A>(a),
                                                     std::forward<B>(b));
}

/// The smaller of each pair; NaN only if both are.
template <class A, class B>
  requires RealOperands<A, B>
auto fmin(A&& a, B&& b) {
  return detail::combined<detail::BinaryOp::fmin>("fmin", std::forward<A>(a), std::forward<B>(b));
}

/// The larger of each pair; NaN only if both are.
template <class A, class B>
  requires RealOperands<A, B>
auto fmax(A&& a, B&& b) {
  return detail::combined<detail::BinaryOp::fmax>("fmax", std::forward<A>(a), std::forward<B>(b));
}

/// Each element limited to [low, high].
template <RealElement T, Operand Low, Operand High>
auto clamp(Tensor<T> x, const Low& low, const High& high) {
  using detail::BinaryOp;
  using Result = detail::Promoted<Tensor<detail::Promoted<Tensor<T>, Low>>, High>;
  const auto limit = [](Result value, Result least, Result most) {
    const Result raised = least > value ? least : value;
    const Result limited = most < raised ? most : raised;
    if constexpr (Real<Result>)
      return __builtin_isunordered(least, most) ? detail::not_a_number<Result> : limited;
    return limited;
  };
  return detail::map_vectors<Result>("clamp", limit, std::move(x),
                                     detail::within_range<BinaryOp::maximum, Result>(low),
                                     detail::within_range<BinaryOp::minimum, Result>(high));
}

/// The same, as a closer match than std::clamp.
template <RealElement T>
auto clamp(const Tensor<T>& x, const Tensor<T>& low, const Tensor<T>& high) {
  return clamp<T, Tensor<T>, Tensor<T>>(x, low, high);
}

/// -x.
template <Element T>
Tensor<detail::Widened<T>> operator-(Tensor<T> x) {
  if constexpr (std::integral<T>) {
    return T{0} - std::move(x);
  } else {
    return detail::mapped<detail::MathFunction::negate>(std::move(x));
  }
}

/// A copy.
template <Element T>
Tensor<T> operator+(const Tensor<T>& x) {
  return x.clone();
}

/// x·x.
template <Element T>
Tensor<detail::Widened<T>> square(Tensor<T> x) {
  return std::move(x) * x;  // NOLINT(bugprone-use-after-move): operands are released afterwards
}

/// 1 / x.
template <Element T>
Tensor<detail::Fractional<T>> reciprocal(Tensor<T> x) {
  return 1 / std::move(x);
}

/// |x|.
template <Element T>
// NOLINTNEXTLINE(performance-unnecessary-value-param): only unsigned integers are not moved
Tensor<RealOf<detail::Widened<T>>> abs(Tensor<T> x) {
  if constexpr (Complex<T>) {
    return detail::map_scalars<T>("abs", [](T z) { return detail::modulus(z); }, std::move(x));
  } else if constexpr (std::unsigned_integral<T>) {
    return x.clone();
  } else if constexpr (std::integral<T>) {
    using Unsigned = std::make_unsigned_t<T>;
    const auto size = [](T v) { return v < 0 ? static_cast<T>(-static_cast<Unsigned>(v)) : v; };
    return detail::map_vectors<T>("abs", size, std::move(x));
  } else {
    return detail::mapped<detail::MathFunction::abs>(std::move(x));
  }
}

/// -1, 0 or 1; NaN stays NaN. Of a complex number, z / |z| or 0.
template <Element T>
Tensor<detail::Widened<T>> sign(Tensor<T> x) {
  using Result = detail::Widened<T>;
  const auto sign_of = [](Result value) {
    if constexpr (Complex<T>) {
      return value == T{} ? value : value / detail::modulus(value);
    } else {
      const Result positive = value > Result{0} ? Result{1} : value;
      if constexpr (std::is_signed_v<Result>) return value < 0 ? Result{-1} : positive;
      return positive;
    }
  };
  return detail::map_vectors<Result>("sign", sign_of, std::move(x));
}

}  // namespace llas
