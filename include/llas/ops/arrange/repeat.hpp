/// @file
/// Repeating and rolling tensors.
#pragma once

#include <tuple>
#include <vector>

#include "llas/ops/arrange/indexing.hpp"

namespace llas {

/// Repeats `x` along each axis. The shorter of its shape and `repeats` gains leading ones.
template <Element T>
Tensor<T> tile(const Tensor<T>& x, const Shape& repeats) {
  Tensor<T> source = x;
  while (source.rank() < repeats.rank()) source = source.unsqueeze(0);
  Shape shape = source.shape();
  for (int axis = -repeats.rank(); axis < 0; ++axis) {
    shape[axis] = Shape{shape[axis], repeats[axis]}.numel();
  }
  const Tensor<T> result = empty<T>(shape);
  if (result.empty()) return result;
  // Fills a corner, and then doubles it along one axis after another.
  Shape filled = source.shape();
  const auto corner = [&] {
    Tensor<T> view = result;
    for (int axis = 0; axis < shape.rank(); ++axis) view = view.slice(axis, 0, filled[axis]);
    return view;
  };
  corner().copy_(source);
  for (int axis = shape.rank() - 1; axis >= 0; --axis) {
    while (filled[axis] < shape[axis]) {
      const Index done = filled[axis];
      filled[axis] = detail::at_most(2 * done, shape[axis]);
      const Tensor<T> view = corner();
      view.slice(axis, done).copy_(view.slice(axis, 0, filled[axis] - done));
    }
  }
  return result;
}

/// Repeats each slice along `axis` `count` times in a row.
template <Element T>
Tensor<T> repeat(const Tensor<T>& x, Index count, Index axis) {
  const int along = detail::checked_axis("repeat", axis, x.rank());
  if (count < 0) detail::fail("repeat: the count is negative (", count, ")");
  Shape shape = x.shape();
  shape[along] = Shape{shape[along], count}.numel();
  const Tensor<T> result = empty<T>(shape);
  const Index inner = detail::extents_between(shape, along + 1, x.rank()).numel();
  const Index slices = detail::extents_between(x.shape(), 0, along + 1).numel();
  result.reshape({slices, count, inner}).copy_(x.reshape({slices, 1, inner}));
  return result;
}

/// Repeats each slice as often as its element of `counts` says.
template <Element T, Integer Count = Index>
Tensor<T> repeat(const Tensor<T>& x, const Tensor<Count>& counts, Index axis) {
  if (counts.size() == 1)
    return repeat(x, detail::checked_element<Index>("repeat", counts.item()), axis);
  if (counts.shape() != Shape{x.shape(detail::checked_axis("repeat", axis, x.rank()))}) {
    detail::fail("repeat: counts of shape ", counts.shape(), " do not match axis ", axis,
                 " of shape ", x.shape());
  }
  Index total = 0;
  for (const Count count : counts) {
    if (std::cmp_less(+count, 0) || __builtin_add_overflow(total, count, &total)) {
      detail::fail("repeat: the count ", count, " is out of range");
    }
  }
  std::vector<Index> sources;
  sources.reserve(total);
  for (Index i = 0; i < counts.size(); ++i) sources.insert(sources.end(), counts(i), i);
  return take(x, sources, axis);
}

/// Repeats each element of the flattened tensor.
template <Element T>
Tensor<T> repeat(const Tensor<T>& x, Index count) {
  return repeat(x.flatten(), count, 0);
}

/// The same with a count for each.
template <Element T, Integer Count = Index>
Tensor<T> repeat(const Tensor<T>& x, const Tensor<Count>& counts) {
  return repeat(x.flatten(), counts, 0);
}

/// Moves the elements `shifts` places along `axes`. Those that leave one end come in at the other.
/// One shift may serve several axes.
template <Element T>
Tensor<T> roll(const Tensor<T>& x, const IndexList& shifts, const Axes& axes) {
  if (shifts.rank() != 1 && shifts.rank() != axes.rank()) {
    detail::fail("roll: shifts ", shifts, " do not match axes ", axes);
  }
  Tensor<T> result = axes.empty() ? x.clone() : x;
  for (int i = 0; i < axes.rank(); ++i) {
    const int axis = detail::checked_axis("roll", axes[i], x.rank());
    const Index extent = detail::at_least(x.shape(axis), 1);
    const Index shift = (shifts[shifts.rank() == 1 ? 0 : i] % extent + extent) % extent;
    const Tensor<T> before = std::exchange(result, empty<T>(x.shape()));
    result.slice(axis, shift).copy_(before.slice(axis, 0, extent - shift));
    result.slice(axis, 0, shift).copy_(before.slice(axis, extent - shift));
  }
  return result;
}

/// Rolls the elements in row-major order, and keeps the shape.
template <Element T>
Tensor<T> roll(const Tensor<T>& x, Index shift) {
  return roll(x.flatten(), shift, 0).reshape(x.shape());
}

/// The order of meshgrid()'s first two axes.
enum class GridOrder {
  xy,  ///< The first vector runs along the rows, as x does in a picture.
  ij,  ///< Vector i runs along axis i.
};

/// The coordinates of a grid: `auto [x, y] = meshgrid(xs, ys)`, or `meshgrid<GridOrder::ij>(...)`.
template <GridOrder Order = GridOrder::xy, Element... T>
std::tuple<Tensor<T>...> meshgrid(const Tensor<T>&... vectors) {
  constexpr bool swaps = Order == GridOrder::xy && sizeof...(T) > 1;
  Shape shape{vectors.size()...};
  if (swaps) std::swap(shape[0], shape[1]);
  int next = 0;
  const auto spread = [&](const auto& vector) {
    Shape thin{(static_cast<void>(vectors), 1)...};
    thin[swaps && next < 2 ? 1 - next : next] = vector.size();
    ++next;
    return vector.reshape(thin).expand(shape).clone();
  };
  return {spread(vectors)...};
}

}  // namespace llas
