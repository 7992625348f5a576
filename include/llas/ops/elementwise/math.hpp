/// @file
/// Element-wise functions. Those with fractional results take integers to double.
#pragma once

#include "llas/ops/elementwise/arithmetic.hpp"
#include "llas/ops/elementwise/map.hpp"

namespace llas {
namespace detail {

/// Integers are whole already.
template <class T>
Tensor<Widened<T>> rounded(const Tensor<T>& x, std::invocable<double> auto to_whole) {
  using Result = Widened<T>;
  if constexpr (std::integral<T>) {
    return x.clone();
  } else {
    return map_as<Result>("round", [=](Result v) { return static_cast<Result>(to_whole(v)); }, x);
  }
}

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

/// -x.
template <Element T>
Tensor<detail::Widened<T>> operator-(const Tensor<T>& x) {
  if constexpr (std::integral<T>) {
    return T{0} - x;
  } else {
    return detail::mapped<detail::MathFunction::negate>(x);
  }
}

/// |x|.
template <Element T>
Tensor<RealOf<detail::Widened<T>>> abs(const Tensor<T>& x) {
  if constexpr (Complex<T>) {
    return detail::map_as<T>("abs", [](T z) { return detail::modulus(z); }, x);
  } else if constexpr (std::unsigned_integral<T>) {
    return x.clone();
  } else if constexpr (std::integral<T>) {
    return maximum(x, -x);
  } else {
    return detail::mapped<detail::MathFunction::abs>(x);
  }
}

/// -1, 0 or 1; NaN stays NaN.
template <RealElement T>
Tensor<detail::Widened<T>> sign(const Tensor<T>& x) {
  using Result = detail::Widened<T>;
  const auto sign_of = [](Result value) {
    if constexpr (std::is_signed_v<Result>) {
      if (value < 0) return Result{-1};
    }
    return value > Result{0} ? Result{1} : value;
  };
  return detail::map_as<Result>("sign", sign_of, x);
}

/// √x.
template <Element T>
auto sqrt(const Tensor<T>& x) {
  return detail::mapped<detail::MathFunction::sqrt>(x);
}

/// eˣ.
template <Element T>
auto exp(const Tensor<T>& x) {
  return detail::mapped<detail::MathFunction::exp>(x);
}

/// The natural logarithm.
template <Element T>
auto log(const Tensor<T>& x) {
  return detail::mapped<detail::MathFunction::log>(x);
}

/// The hyperbolic tangent.
template <Element T>
auto tanh(const Tensor<T>& x) {
  return detail::mapped<detail::MathFunction::tanh>(x);
}

/// The error function.
template <RealElement T>
auto erf(const Tensor<T>& x) {
  return detail::mapped<detail::MathFunction::erf>(x);
}

/// The sine.
template <Element T>
auto sin(const Tensor<T>& x) {
  return detail::mapped<detail::MathFunction::sin>(x);
}

/// The cosine.
template <Element T>
auto cos(const Tensor<T>& x) {
  return detail::mapped<detail::MathFunction::cos>(x);
}

/// Rounds down.
template <RealElement T>
auto floor(const Tensor<T>& x) {
  return detail::rounded(x, [](double value) { return __builtin_floor(value); });
}

/// Rounds up.
template <RealElement T>
auto ceil(const Tensor<T>& x) {
  return detail::rounded(x, [](double value) { return __builtin_ceil(value); });
}

/// Rounds to nearest, and halves to even, as NumPy does.
template <RealElement T>
auto round(const Tensor<T>& x) {
  return detail::rounded(x, [](double value) { return __builtin_rint(value); });
}

/// `base` to the power `exponent`. Integers wrap around, and throw for a negative exponent.
template <class A, class B>
  requires Operands<A, B>
Tensor<detail::Promoted<A, B>> pow(const A& base, const B& exponent) {
  using T = detail::Promoted<A, B>;
  const auto power = [](T x, T y) -> T {
    if constexpr (std::integral<T>) {
      return detail::integer_power(x, y);
    } else if constexpr (Complex<T>) {
      return detail::complex_power(x, y);
    } else if constexpr (std::same_as<T, float>) {
      return y == 2 ? x * x : __builtin_powf(x, y);
    } else {
      return y == 2 ? x * x : __builtin_pow(x, y);
    }
  };
  return detail::map_inputs("pow", !std::integral<T>, power, detail::Input<T>("pow", base),
                            detail::Input<T>("pow", exponent));
}

}  // namespace llas
