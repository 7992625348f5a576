/// @file
/// Division with a whole quotient, and its remainder.
#pragma once

#include "llas/ops/elementwise/map.hpp"

namespace llas {
namespace detail {

template <class T>
struct Division {
  T quotient;
  T remainder;
};

template <Integer T>
Division<T> divide_down(const char* operation, T a, T b) {
  if (b == 0) fail(operation, ": integer division by zero");
  if constexpr (std::is_signed_v<T>) {
    // The least integer would trap; its negation wraps around.
    if (b == -1) return {static_cast<T>(-static_cast<std::uint64_t>(a)), 0};
    if (a % b != 0 && (a < 0) != (b < 0))
      return {static_cast<T>(a / b - 1), static_cast<T>(a % b + b)};
  }
  return {static_cast<T>(a / b), static_cast<T>(a % b)};
}

/// The quotient comes from the exact remainder: floor(a / b) would make 10 of 1 / 0.1.
template <Real T>
Division<T> divide_down(const char* /*operation*/, T a, T b) {
  auto remainder = static_cast<T>(__builtin_fmod(a, b));
  if (b == 0) return {a / b, remainder};
  T quotient = (a - remainder) / b;
  if (remainder != 0 && (remainder < 0) != (b < 0)) {
    remainder += b;
    quotient -= 1;
  }
  const auto below = static_cast<T>(__builtin_floor(quotient));
  const T whole = quotient - below > T{0.5} ? below + 1 : below;
  return {whole == 0 ? static_cast<T>(__builtin_copysign(0, a / b)) : whole,
          remainder == 0 ? static_cast<T>(__builtin_copysign(0, b)) : remainder};
}

}  // namespace detail

/// a / b rounded down, in the operands' type. Integers throw for a zero divisor.
template <class A, class B>
  requires RealOperands<A, B>
Tensor<detail::Promoted<A, B>> floor_divide(A&& a, B&& b) {
  using T = detail::Promoted<A, B>;
  const auto quotient = [](T x, T y) { return detail::divide_down("floor_divide", x, y).quotient; };
  return detail::map_scalars<T>("floor_divide", quotient, std::forward<A>(a), std::forward<B>(b));
}

/// a / b rounded toward zero, as C++ and ONNX divide integers. Throws for a zero divisor.
template <class A, class B>
  requires Operands<A, B> && Integer<detail::Promoted<A, B>>
Tensor<detail::Promoted<A, B>> trunc_divide(A&& a, B&& b) {
  using T = detail::Promoted<A, B>;
  const auto quotient = [](T x, T y) {
    const auto [down, rest] = detail::divide_down("trunc_divide", x, y);
    return static_cast<T>(rest != 0 && std::cmp_less(+down, 0) ? down + 1 : down);
  };
  return detail::map_scalars<T>("trunc_divide", quotient, std::forward<A>(a), std::forward<B>(b));
}

/// a - floor_divide(a, b)·b, which has the sign of b, as in NumPy and unlike C++.
template <class A, class B>
  requires RealOperands<A, B>
Tensor<detail::Promoted<A, B>> remainder(A&& a, B&& b) {
  using T = detail::Promoted<A, B>;
  const auto rest = [](T x, T y) { return detail::divide_down("remainder", x, y).remainder; };
  return detail::map_scalars<T>("remainder", rest, std::forward<A>(a), std::forward<B>(b));
}

/// remainder()
template <class A, class B>
  requires RealOperands<A, B>
Tensor<detail::Promoted<A, B>> operator%(A&& a, B&& b) {
  return llas::remainder(std::forward<A>(a), std::forward<B>(b));
}

/// `x = x % other`, in place.
template <WritableTensor X, OperandFor<detail::ElementOf<X>> Other>
auto operator%=(X&& x, const Other& other) {
  return x.copy_(x % other);
}

/// The remainder that has the sign of `a`, as in C++.
template <class A, class B>
  requires RealOperands<A, B>
auto fmod(A&& a, B&& b) {
  using T = detail::Promoted<A, B>;
  const auto rest = [](T x, T y) {
    if constexpr (Real<T>) {
      return static_cast<T>(__builtin_fmod(x, y));
    } else {
      const T down = detail::divide_down("fmod", x, y).remainder;
      return static_cast<T>(down != 0 && std::cmp_less(+x, 0) != std::cmp_less(+y, 0) ? down - y
                                                                                      : down);
    }
  };
  return detail::map_scalars<T>("fmod", rest, std::forward<A>(a), std::forward<B>(b));
}

}  // namespace llas
