/// @file
/// How far apart two tensors are.
#pragma once

#include "llas/tensor/compare.hpp"
#include "llas/tensor/reduce.hpp"

namespace llas {
namespace detail {

/// |a - b|, exact until its conversion, so that unsigned integers do not wrap around.
template <class A, class B>
auto distances(const char* operation, const Tensor<A>& a, const Tensor<B>& b) {
  using T = Promoted<Tensor<A>, Tensor<B>>;
  const auto distance = [](T x, T y) -> Fractional<T> {
    if constexpr (Real<T>) {
      return magnitude(x - y);
    } else {
      const auto difference = static_cast<std::uint64_t>(x) - static_cast<std::uint64_t>(y);
      return static_cast<double>(x < y ? -difference : difference);
    }
  };
  return map_as<T>(operation, distance, a, b);
}

}  // namespace detail

/// The mean absolute error between broadcast tensors.
template <Element A, Element B>
auto mae(const Tensor<A>& a, const Tensor<B>& b) {
  return mean(detail::distances("mae", a, b));
}

/// The mean squared error between broadcast tensors.
template <Element A, Element B>
auto mse(const Tensor<A>& a, const Tensor<B>& b) {
  auto errors = detail::distances("mse", a, b);
  return mean(errors.mul_(errors));
}

/// Whether |a - b| ≤ atol + rtol·|b| everywhere. An infinity is close only to itself, and NaN to
/// nothing.
template <class A, class B>
  requires Operands<A, B>
bool allclose(const A& a, const B& b, double rtol = 1e-5, double atol = 1e-8) {
  const auto close = [=](double x, double y) {
    return x == y || (__builtin_isfinite(y) &&
                      detail::magnitude(x - y) <= atol + rtol * detail::magnitude(y));
  };
  return all(detail::map_as<double>("allclose", close, a, b));
}

/// Whether the shapes and all elements are equal.
template <Element A, Element B>
bool array_equal(const Tensor<A>& a, const Tensor<B>& b) {
  return a.shape() == b.shape() && all(a == b);
}

}  // namespace llas
