/// @file
/// Exponentials, logarithms and their relatives. They take integers to double.
#pragma once

#include "llas/ops/elementwise/map.hpp"

namespace llas {

/// eˣ.
template <Element T>
auto exp(Tensor<T> x) {
  return detail::mapped<detail::MathFunction::exp>(std::move(x));
}

/// 2ˣ.
template <Element T>
auto exp2(Tensor<T> x) {
  return detail::mapped<detail::MathFunction::exp2>(std::move(x));
}

/// eˣ - 1, accurate near 0.
template <Element T>
auto expm1(Tensor<T> x) {
  return detail::mapped<detail::MathFunction::expm1>(std::move(x));
}

/// The natural logarithm.
template <Element T>
auto log(Tensor<T> x) {
  return detail::mapped<detail::MathFunction::log>(std::move(x));
}

/// The logarithm to base 2.
template <Element T>
auto log2(Tensor<T> x) {
  return detail::mapped<detail::MathFunction::log2>(std::move(x));
}

/// The logarithm to base 10.
template <Element T>
auto log10(Tensor<T> x) {
  return detail::mapped<detail::MathFunction::log10>(std::move(x));
}

/// log(1 + x), accurate near 0.
template <Element T>
auto log1p(Tensor<T> x) {
  return detail::mapped<detail::MathFunction::log1p>(std::move(x));
}

/// 1 / (1 + e⁻ˣ).
template <RealElement T>
auto sigmoid(Tensor<T> x) {
  return detail::mapped<detail::MathFunction::sigmoid>(std::move(x));
}

/// The error function.
template <RealElement T>
auto erf(Tensor<T> x) {
  return detail::mapped<detail::MathFunction::erf>(std::move(x));
}

/// log(eᵃ + eᵇ), safe for large values. `logaddexp(x, 0)` is softplus.
template <class A, class B>
  requires RealOperands<A, B>
auto logaddexp(A&& a, B&& b) {
  return detail::mapped<detail::BinaryFunction::logaddexp>("logaddexp", std::forward<A>(a),
                                                           std::forward<B>(b));
}

}  // namespace llas
