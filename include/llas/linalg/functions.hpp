/// @file
/// Powers and the exponential of a matrix.
#pragma once

#include "llas/factor/expm.hpp"
#include "llas/linalg/solve.hpp"

namespace llas::linalg {

/// The product of `exponent` copies of a, or of its inverse if that is negative. As in NumPy,
/// integers stay integers and wrap around, so they have no negative power.
template <Element A>
Tensor<detail::Widened<A>> matrix_power(const Tensor<A>& a, Index exponent) {
  using T = detail::Widened<A>;
  if (a.rank() < 2 || a.shape(-1) != a.shape(-2))
    detail::fail("matrix_power: shape ", a.shape(), " does not end in a square matrix");
  if (exponent == 0) return eye<T>(a.shape(-1)).expand(a.shape()).clone();
  Tensor<T> base = a.template astype<T>();
  if constexpr (std::integral<T>) {
    if (exponent < 0)
      detail::fail("matrix_power: integers have no negative power; convert them with astype");
  } else if (exponent < 0) {
    base = inv(base);
  }
  const auto count = exponent < 0 ? 0 - static_cast<std::uint64_t>(exponent)
                                  : static_cast<std::uint64_t>(exponent);
  Tensor<T> power = base;
  for (int bit = 62 - __builtin_clzll(count); bit >= 0; --bit) {
    power = matmul(power, power);
    if ((count >> bit & 1) != 0) power = matmul(power, base);
  }
  if constexpr (detail::Vectorized<T>) {
    const detail::Stack<T> bases("matrix_power", base);
    const detail::Stack<T> powers("matrix_power", power);
    detail::for_each_matrix("matrix_power", bases.batch(), 1, [&](Index i) {
      return !detail::is_finite(bases.at(i))   ? detail::Verdict::not_finite
             : detail::is_finite(powers.at(i)) ? detail::Verdict::ok
                                               : detail::Verdict::overflow;
    });
  }
  return power;
}

/// The matrix exponential.
template <Element A, class T = detail::Working<A>>
Tensor<T> expm(const Tensor<A>& a) {
  const detail::Stack<T> matrices("expm", a);
  matrices.require_square("expm");
  Tensor<T> result = empty<T>(a.shape());
  detail::for_each_matrix("expm", matrices.batch(), 8 * matrices.work(), [&](Index i) {
    return detail::exponentiate(matrices.at(i), detail::matrix_of(result, i));
  });
  return result;
}

}  // namespace llas::linalg
