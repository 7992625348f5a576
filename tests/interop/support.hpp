// What the tests of the conversions share.
#pragma once

#include <doctest/doctest.h>

#include <numeric>
#include <vector>

#include "llas/tensor/tensor.hpp"

#define CHECK_REFUSED(expression, cause) \
  CHECK_THROWS_WITH_AS(static_cast<void>(expression), doctest::Contains(cause), llas::Error)

using Values = std::vector<float>;

/// 0, 1, 2 and so on, in row-major order.
inline llas::Tensor<float> counting(const llas::Shape& shape) {
  llas::Tensor<float> x(shape);
  std::iota(x.begin(), x.end(), 0.0F);
  return x;
}

inline Values values_of(const llas::Tensor<float>& x) { return {x.begin(), x.end()}; }
