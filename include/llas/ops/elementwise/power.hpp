/// @file
/// Powers and roots.
#pragma once

#include "llas/ops/elementwise/arithmetic.hpp"

namespace llas {
namespace detail {

template <std::integral T>
T integer_power(T base, T exponent) {
  if (std::cmp_less(+exponent, 0)) fail("pow: an integer cannot have a negative exponent");
  std::uint64_t result = 1;
  std::uint64_t square = base;
  for (std::uint64_t bits = exponent; bits != 0; bits >>= 1, square *= square) {
    if ((bits & 1) != 0) result *= square;
  }
  return static_cast<T>(result);
}

/// As in NumPy, a small whole exponent is done by products, which are exact where they can be.
template <ComplexOfReal T>
T complex_power(T base, T exponent) {
  const RealOf<T> size = magnitude(exponent.real());
  if (exponent.imag() != 0 || !(size < 100) || size != __builtin_floor(size))
    return pow(base, exponent);
  if (size == 0) return 1;
  const auto bits = static_cast<unsigned>(size);
  T result = base;
  for (int bit = 30 - __builtin_clz(bits); bit >= 0; --bit) {
    result = times(result, result);
    if ((bits >> bit & 1) != 0) result = times(result, base);
  }
  return exponent.real() < 0 ? T{1} / result : result;
}

}  // namespace detail

/// √x.
template <Element T>
auto sqrt(Tensor<T> x) {
  return detail::mapped<detail::MathFunction::sqrt>(std::move(x));
}

/// ∛x.
template <RealElement T>
auto cbrt(Tensor<T> x) {
  return detail::mapped<detail::MathFunction::cbrt>(std::move(x));
}

/// `a` to the power `b`. Integers wrap around, and throw for a negative exponent.
template <class A, class B>
  requires Operands<A, B>
Tensor<detail::Promoted<A, B>> pow(A&& a, B&& b) {
  using T = detail::Promoted<A, B>;
  if constexpr (Real<T>) {
    if constexpr (!AnyTensor<B>) {  // the everyday exponents
      const auto map = [&](const auto& power) {
        return detail::map_vectors<T>("pow", power, std::forward<A>(a));
      };
      const auto exponent = detail::convert_element<double>(b);
      if (exponent == 2) return map([](T x) { return x * x; });
      if (exponent == 3) return map([](T x) { return x * x * x; });
      if constexpr (Real<detail::ElementOf<B>>) {
        using Base = Tensor<detail::ElementOf<A>>;
        if (exponent == 0.5)
          return detail::map_array<T>(detail::math_kernel<detail::MathFunction::sqrt, T>(),
                                      Base(std::forward<A>(a)));
      }
    }
    return detail::mapped<detail::BinaryFunction::pow>("pow", std::forward<A>(a),
                                                       std::forward<B>(b));
  } else {
    const auto power = [](T x, T y) {
      if constexpr (Complex<T>) {
        return detail::complex_power(x, y);
      } else {
        return detail::integer_power(x, y);
      }
    };
    return detail::map_scalars<T>("pow", power, std::forward<A>(a), std::forward<B>(b));
  }
}

/// √(a² + b²), without overflow on the way.
template <class A, class B>
  requires RealOperands<A, B>
auto hypot(A&& a, B&& b) {
  return detail::mapped<detail::BinaryFunction::hypot>("hypot", std::forward<A>(a),
                                                       std::forward<B>(b));
}

}  // namespace llas
