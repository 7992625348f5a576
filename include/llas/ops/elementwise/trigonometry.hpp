/// @file
/// Circular and hyperbolic functions, and their inverses. They take integers to double.
#pragma once

#include "llas/ops/elementwise/arithmetic.hpp"

namespace llas {

/// The sine.
template <Element T>
auto sin(Tensor<T> x) {
  return detail::mapped<detail::MathFunction::sin>(std::move(x));
}

/// The cosine.
template <Element T>
auto cos(Tensor<T> x) {
  return detail::mapped<detail::MathFunction::cos>(std::move(x));
}

/// The tangent.
template <Element T>
auto tan(Tensor<T> x) {
  return detail::mapped<detail::MathFunction::tan>(std::move(x));
}

/// The inverse sine.
template <Element T>
auto asin(Tensor<T> x) {
  return detail::mapped<detail::MathFunction::asin>(std::move(x));
}

/// The inverse cosine.
template <Element T>
auto acos(Tensor<T> x) {
  return detail::mapped<detail::MathFunction::acos>(std::move(x));
}

/// The inverse tangent.
template <Element T>
auto atan(Tensor<T> x) {
  return detail::mapped<detail::MathFunction::atan>(std::move(x));
}

/// The angle of the point (x, y) = (b, a), from -π to π.
template <class A, class B>
  requires RealOperands<A, B>
auto atan2(A&& a, B&& b) {
  return detail::mapped<detail::BinaryFunction::atan2>("atan2", std::forward<A>(a),
                                                       std::forward<B>(b));
}

/// The hyperbolic sine.
template <Element T>
auto sinh(Tensor<T> x) {
  return detail::mapped<detail::MathFunction::sinh>(std::move(x));
}

/// The hyperbolic cosine.
template <Element T>
auto cosh(Tensor<T> x) {
  return detail::mapped<detail::MathFunction::cosh>(std::move(x));
}

/// The hyperbolic tangent.
template <Element T>
auto tanh(Tensor<T> x) {
  return detail::mapped<detail::MathFunction::tanh>(std::move(x));
}

/// The inverse hyperbolic sine.
template <Element T>
auto asinh(Tensor<T> x) {
  return detail::mapped<detail::MathFunction::asinh>(std::move(x));
}

/// The inverse hyperbolic cosine.
template <Element T>
auto acosh(Tensor<T> x) {
  return detail::mapped<detail::MathFunction::acosh>(std::move(x));
}

/// The inverse hyperbolic tangent.
template <Element T>
auto atanh(Tensor<T> x) {
  return detail::mapped<detail::MathFunction::atanh>(std::move(x));
}

/// Degrees as radians.
template <RealElement T>
auto deg2rad(Tensor<T> x) {
  return std::move(x) * (detail::full_turn / 360);
}

/// Radians as degrees.
template <RealElement T>
auto rad2deg(Tensor<T> x) {
  return std::move(x) * (360 / detail::full_turn);
}

}  // namespace llas
