/// @file
/// Rounding. Integers keep their type.
#pragma once

#include "llas/ops/elementwise/arithmetic.hpp"

namespace llas {
namespace detail {

template <MathFunction Function, RealElement T>
Tensor<Widened<T>> rounded(Tensor<T>&& x) {
  if constexpr (std::integral<T>) {
    return x.clone();
  } else {
    return mapped<Function>(std::move(x));
  }
}

}  // namespace detail

/// Rounds down.
template <RealElement T>
auto floor(Tensor<T> x) {
  return detail::rounded<detail::MathFunction::floor>(std::move(x));
}

/// Rounds up.
template <RealElement T>
auto ceil(Tensor<T> x) {
  return detail::rounded<detail::MathFunction::ceil>(std::move(x));
}

/// Rounds toward zero.
template <RealElement T>
auto trunc(Tensor<T> x) {
  return detail::rounded<detail::MathFunction::trunc>(std::move(x));
}

/// Rounds to nearest, and halves to even, as NumPy does.
template <RealElement T>
auto round(Tensor<T> x) {
  return detail::rounded<detail::MathFunction::round>(std::move(x));
}

/// Rounds to `decimals` places, or to tens and hundreds if that is negative. As in NumPy, it rounds
/// the scaled number, so 0.285 may go either way.
template <RealElement T>
Tensor<detail::Widened<T>> round(const Tensor<T>& x, int decimals) {
  using Result = detail::Widened<T>;
  using Scaled = detail::Fractional<T>;
  if (std::integral<T> && decimals >= 0) return x.template astype<Result>();
  const auto scale = static_cast<Scaled>(__builtin_pow(10, detail::magnitude<double>(decimals)));
  if (!__builtin_isfinite(scale)) detail::fail("round: ", decimals, " places are out of range");
  if (decimals < 0) return detail::as_type<Result>(round(x / scale) * scale);
  // A number so large that scaling overflows has no fraction.
  const auto unless_overflowed = [](Scaled value, Scaled old) {
    return detail::magnitude(value) == detail::infinity<Scaled> ? old : value;
  };
  return detail::as_type<Result>(
      detail::map_vectors<Scaled>("round", unless_overflowed, round(x * scale) / scale, x));
}

}  // namespace llas
