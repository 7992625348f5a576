// Random shapes and strided tensors.
#pragma once

#include <cstdlib>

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

}  // namespace testing
