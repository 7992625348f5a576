// Plain index loops over tensors, and checks of their elements.
#pragma once

#include <doctest/doctest.h>

#include <cmath>
#include <ostream>

#include "support/views.hpp"

namespace testing {

inline void for_each_index(const Shape& shape, const std::invocable<const Shape&> auto& visit) {
  for (Index flat = 0; flat < shape.numel(); ++flat) {
    Shape index = shape;
    for (Index axis = shape.rank() - 1, rest = flat; axis >= 0; rest /= shape[axis--]) {
      index[axis] = rest % shape[axis];
    }
    visit(index);
  }
}

/// The element at `index` of a shape to which `x` broadcasts.
template <class T>
T element(const Tensor<T>& x, const Shape& index) {
  Index offset = 0;
  for (int axis = -x.rank(); axis < 0; ++axis) {
    if (x.shape(axis) > 1) offset += index[axis] * x.stride(axis);
  }
  return x.data()[offset];
}

/// Requires that `x` has the shape and that each element is `expected(index)`.
template <class T>
void require_elements(const Tensor<T>& x, const Shape& shape, const auto& expected,
                      double tolerance = 0) {
  REQUIRE(x.shape() == shape);
  for_each_index(shape, [&](const Shape& index) {
    const auto actual = static_cast<double>(element(x, index));
    const auto wanted = static_cast<double>(expected(index));
    const bool agrees = actual == wanted || (std::isnan(actual) && std::isnan(wanted)) ||
                        std::abs(actual - wanted) <= tolerance * std::max(1.0, std::abs(wanted));
    if (!agrees) FAIL("at ", index, " of ", shape, ": ", actual, " is not ", wanted);
  });
}

/// Requires the shape and values of `expected`.
template <class T>
void require_values(const Tensor<T>& x, const Tensor<double>& expected, double tolerance = 0) {
  require_elements(
      x, expected.shape(), [&](const Shape& i) { return element(expected, i); }, tolerance);
}

}  // namespace testing
