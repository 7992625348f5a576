// Random strided tensors, and plain index loops over them.
#pragma once

#include <doctest/doctest.h>

#include <cmath>
#include <ostream>

#include "llas/llas.hpp"
#include "support/random.hpp"

namespace testing {

using llas::Shape;
using llas::Tensor;

/// Up to `most_axes` axes, now and then empty or long.
inline Shape any_shape(Random& random, Index least_axes = 0, Index most_axes = 4) {
  Shape shape;
  for (Index axes = random.between(least_axes, most_axes); axes > 0; --axes) {
    shape.push_back(random.between(0, 30) == 0 ? 0 : random.between(1, 5));
  }
  if (!shape.empty() && random.coin())
    shape[random.between(0, shape.rank() - 1)] = random.between(6, 70);
  return shape;
}

/// A shape that broadcasts to `shape`.
inline Shape any_broadcast_source(Shape shape, Random& random) {
  for (Index& extent : shape) extent = random.between(0, 3) == 0 ? 1 : extent;
  while (!shape.empty() && random.between(0, 3) == 0) shape.erase(0);
  return shape;
}

/// Random values in a view that may be transposed, stepped and flipped.
template <class T>
Tensor<T> any_view(const Shape& shape, Random& random) {
  const auto any_axis = [&] { return random.between(0, shape.rank() - 1); };
  const bool plain = shape.empty() || random.between(0, 2) == 0;
  const Index first = plain ? 0 : any_axis();
  const Index second = plain ? 0 : any_axis();
  const Index stepped = plain ? 0 : any_axis();
  const Index step = plain ? 1 : random.pick<Index>({1, 1, 2, -1});
  Shape stored = shape;
  if (!plain) {
    stored[stepped] *= std::abs(step);
    std::swap(stored[first], stored[second]);
  }
  const auto x = llas::from_range(random.values<T>(stored.numel()), stored);
  return plain ? x : x.transpose(first, second).slice(stepped, {}, {}, step);
}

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
