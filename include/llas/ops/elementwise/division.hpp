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

/// Whether doubles divide the integers exactly, and by a single value that can neither trap nor
/// wrap.
template <Integer T, Element A>
bool divides_as_doubles(const Tensor<A>& a, T b) {
  if (b == 0 || std::cmp_equal(+b, -1)) return false;
  if constexpr (sizeof(A) < 8) return true;
  constexpr Index limit = Index{1} << 52;
  const auto extreme = [&]<BinaryOp Op> {
    return reduce<Fold<Op, A>>("", a, all_axes(a.rank()), false).item();
  };
  return std::cmp_less(+extreme.template operator()<BinaryOp::maximum>(), limit) &&
         std::cmp_greater(+extreme.template operator()<BinaryOp::minimum>(), -limit);
}

/// `pick(division, x, y)` for each pair, of the division that rounds down.
template <Operand A, Operand B>
Tensor<Promoted<A, B>> map_divisions(const char* operation, const auto& pick, A&& a, B&& b) {
  using T = Promoted<A, B>;
  if constexpr (Integer<T> && !AnyTensor<B>) {
    const auto in_vectors = [pick, y = checked_element<T>(operation, b)](T x) {
      const auto quotient = static_cast<T>(static_cast<double>(x) / static_cast<double>(y));
      const auto rest = static_cast<T>(x - quotient * y);
      const bool too_high = (rest != 0) & (std::cmp_less(+rest, 0) != std::cmp_less(+y, 0));
      return pick(Division<T>{static_cast<T>(quotient - too_high),
                              static_cast<T>(rest + (too_high ? y : 0))},
                  x, y);
    };
    if (divides_as_doubles(a, static_cast<T>(b)))
      return map_vectors<T>(operation, in_vectors, std::forward<A>(a));
  }
  const auto one = [=](T x, T y) { return pick(divide_down(operation, x, y), x, y); };
  return map_scalars<T>(operation, one, std::forward<A>(a), std::forward<B>(b));
}

}  // namespace detail

/// a / b rounded down, in the operands' type. Integers throw for a zero divisor.
template <class A, class B>
  requires RealOperands<A, B>
Tensor<detail::Promoted<A, B>> floor_divide(A&& a, B&& b) {
  const auto quotient = [](auto down, auto /*x*/, auto /*y*/) { return down.quotient; };
  return detail::map_divisions("floor_divide", quotient, std::forward<A>(a), std::forward<B>(b));
}

/// a / b rounded toward zero, as C++ and ONNX divide integers. Throws for a zero divisor.
template <class A, class B>
  requires Operands<A, B> && Integer<detail::Promoted<A, B>>
Tensor<detail::Promoted<A, B>> trunc_divide(A&& a, B&& b) {
  const auto quotient = []<class T>(detail::Division<T> down, T /*x*/, T /*y*/) {
    return static_cast<T>(down.quotient +
                          ((down.remainder != 0) & std::cmp_less(+down.quotient, 0)));
  };
  return detail::map_divisions("trunc_divide", quotient, std::forward<A>(a), std::forward<B>(b));
}

/// a - floor_divide(a, b)·b, which has the sign of b, as in NumPy and unlike C++.
template <class A, class B>
  requires RealOperands<A, B>
Tensor<detail::Promoted<A, B>> remainder(A&& a, B&& b) {
  const auto rest = [](auto down, auto /*x*/, auto /*y*/) { return down.remainder; };
  return detail::map_divisions("remainder", rest, std::forward<A>(a), std::forward<B>(b));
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
  const auto rest = []<class T>(detail::Division<T> down, T x, T y) {
    if constexpr (Real<T>) {
      return static_cast<T>(__builtin_fmod(x, y));
    } else {
      const bool differs = (down.remainder != 0) & (std::cmp_less(+x, 0) != std::cmp_less(+y, 0));
      return static_cast<T>(down.remainder - (differs ? y : 0));
    }
  };
  return detail::map_divisions("fmod", rest, std::forward<A>(a), std::forward<B>(b));
}

}  // namespace llas
