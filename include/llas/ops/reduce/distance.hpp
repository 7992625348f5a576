/// @file
/// How far apart two tensors are.
#pragma once

#include "llas/ops/elementwise/compare.hpp"
#include "llas/ops/reduce/reduce.hpp"

namespace llas {
namespace detail {

/// The mean of |a - b| or of its square. The difference is exact until its conversion, so that
/// unsigned integers do not wrap around.
template <bool Squared, class A, class B>
auto mean_distance(const char* operation, const Tensor<A>& a, const Tensor<B>& b) {
  using T = Promoted<Tensor<A>, Tensor<B>>;
  const auto distance = [](T x, T y) {
    Fractional<T> size = 0;
    if constexpr (Real<T>) {
      size = magnitude(x - y);
    } else {
      const auto difference = static_cast<std::uint64_t>(x) - static_cast<std::uint64_t>(y);
      size = static_cast<double>(x < y ? -difference : difference);
    }
    return Squared ? size * size : size;
  };
  const Index count = broadcast_shapes(operation, a.shape(), b.shape()).numel();
  const auto result = reduce_pairs<T, T>(operation, a, b, distance,
                                         FloatingSum<Fractional<T>>{static_cast<double>(count)});
  if constexpr (std::same_as<T, float>) {
    if (!__builtin_isfinite(result)) {  // a term or a block may overflow where the mean does not
      const auto wide = [](double x, double y) {
        return Squared ? (x - y) * (x - y) : magnitude(x - y);
      };
      return static_cast<T>(reduce_pairs<double, double>(
          operation, a, b, wide, FloatingSum<double>{static_cast<double>(count)}));
    }
  }
  return result;
}

template <class T>
struct Closeness {
  double rtol;
  double atol;
  bool equal_nan;

  bool operator()(T x, T y) const {
    const auto size = [](T z) { return Complex<T> ? modulus(z) : taxicab_size(z); };
    const double bound = size(y);
    const double distance = size(x - y);
    const bool is_finite = bound < infinity<double>;
    const bool is_near = is_finite & (distance <= atol + rtol * bound);
    const bool is_equal = x == y;
    const bool first_is_nan = x != x;
    const bool second_is_nan = y != y;
    return is_equal | is_near | (equal_nan & first_is_nan & second_is_nan);
  }
};

using AllTrue = Fold<BinaryOp::minimum, bool>;

}  // namespace detail

/// The mean absolute error between broadcast tensors.
template <RealElement A, RealElement B>
auto mae(const Tensor<A>& a, const Tensor<B>& b) {
  return detail::mean_distance<false>("mae", a, b);
}

/// The mean squared error between broadcast tensors.
template <RealElement A, RealElement B>
auto mse(const Tensor<A>& a, const Tensor<B>& b) {
  return detail::mean_distance<true>("mse", a, b);
}

/// A mask of where |a - b| ≤ atol + rtol·|b|. An infinity is close only to itself, and NaN to
/// nothing unless `equal_nan` is set.
template <class A, class B>
  requires Operands<A, B>
Tensor<bool> isclose(const A& a, const B& b, double rtol = 1e-5, double atol = 1e-8,
                     bool equal_nan = false) {
  using T = detail::WithParts<detail::Promoted<A, B>, double>;
  return detail::map_vectors<T>("isclose", detail::Closeness<T>{rtol, atol, equal_nan}, a, b);
}

/// Whether isclose() holds everywhere.
template <class A, class B>
  requires Operands<A, B>
bool allclose(const A& a, const B& b, double rtol = 1e-5, double atol = 1e-8,
              bool equal_nan = false) {
  using T = detail::WithParts<detail::Promoted<A, B>, double>;
  return detail::reduce_pairs<T, T>("allclose", detail::as_tensor(a), detail::as_tensor(b),
                                    detail::Closeness<T>{rtol, atol, equal_nan}, detail::AllTrue{});
}

/// Whether the shapes and all elements are equal.
template <Element A, Element B>
bool array_equal(const Tensor<A>& a, const Tensor<B>& b) {
  using Pair = detail::Comparison<Tensor<A>, Tensor<B>>;
  return a.shape() == b.shape() &&
         detail::reduce_pairs<typename Pair::First, typename Pair::Second>(
             "array_equal", a, b, Pair::equal, detail::AllTrue{});
}

}  // namespace llas
