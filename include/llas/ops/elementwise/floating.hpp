/// @file
/// Infinities, NaN, signs and neighbours of floating-point numbers.
#pragma once

#include "llas/ops/elementwise/map.hpp"

namespace llas {
namespace detail {

/// A mask of whether `test` holds for each part of a number, or for any.
template <bool Each, Element T>
Tensor<bool> test_parts(const char* operation, const Tensor<T>& x, const auto& test) {
  const auto test_number = [test](Fractional<T> z) {
    if constexpr (Complex<T>)
      return Each ? test(z.real()) && test(z.imag()) : test(z.real()) || test(z.imag());
    return test(real_part(z));
  };
  return map_vectors<Fractional<T>>(operation, test_number, x);
}

}  // namespace detail

/// A mask of the elements that are NaN.
template <Element T>
Tensor<bool> isnan(const Tensor<T>& x) {
  return detail::test_parts<false>("isnan", x, [](auto part) { return part != part; });
}

/// A mask of the elements that are infinite.
template <Element T>
Tensor<bool> isinf(const Tensor<T>& x) {
  return detail::test_parts<false>("isinf", x, [](auto part) {
    return detail::magnitude(part) == detail::infinity<decltype(part)>;
  });
}

/// A mask of the elements that are neither.
template <Element T>
Tensor<bool> isfinite(const Tensor<T>& x) {
  return detail::test_parts<true>("isfinite", x, [](auto part) {
    return detail::magnitude(part) < detail::infinity<decltype(part)>;
  });
}

/// A mask of the elements whose sign bit is set, as that of -0 is.
template <RealElement T>
Tensor<bool> signbit(const Tensor<T>& x) {
  return detail::test_parts<true>("signbit", x, []<Real Part>(Part part) {
    return __builtin_bit_cast(detail::BitsOf<Part>, part) < 0;
  });
}

/// The magnitude of `a` with the sign of `b`.
template <class A, class B>
  requires RealOperands<A, B>
auto copysign(A&& a, B&& b) {
  using T = detail::Fractional<detail::Promoted<A, B>>;
  const auto with_sign = [](T x, T y) {
    return __builtin_bit_cast(detail::BitsOf<T>, y) < 0 ? -detail::magnitude(x)
                                                        : detail::magnitude(x);
  };
  return detail::map_vectors<T>("copysign", with_sign, std::forward<A>(a), std::forward<B>(b));
}

/// The neighbour of `a` in the direction of `b`.
template <class A, class B>
  requires RealOperands<A, B>
auto nextafter(A&& a, B&& b) {
  using T = detail::Fractional<detail::Promoted<A, B>>;
  const auto neighbour = [](T x, T y) {
    if constexpr (std::same_as<T, float>) {
      return __builtin_nextafterf(x, y);
    } else {
      return __builtin_nextafter(x, y);
    }
  };
  return detail::map_scalars<T>("nextafter", neighbour, std::forward<A>(a), std::forward<B>(b));
}

/// Replaces NaN by `nan`, and the infinities by the largest finite numbers or by those given.
template <RealElement T>
Tensor<detail::Widened<T>> nan_to_num(Tensor<T> x, double nan = 0,
                                      std::optional<double> posinf = {},
                                      std::optional<double> neginf = {}) {
  using Result = detail::Widened<T>;
  if constexpr (std::integral<T>) {
    return x.clone();
  } else {
    constexpr double largest = std::numeric_limits<Result>::max();
    const auto replace = [missing = static_cast<Result>(nan),
                          high = static_cast<Result>(posinf.value_or(largest)),
                          low = static_cast<Result>(neginf.value_or(-largest))](Result value) {
      const Result number = value != value ? missing : value;
      const Result below = value == detail::infinity<Result> ? high : number;
      return value == -detail::infinity<Result> ? low : below;
    };
    return detail::map_vectors<Result>("nan_to_num", replace, std::move(x));
  }
}

}  // namespace llas
