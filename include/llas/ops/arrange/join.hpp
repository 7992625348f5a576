/// @file
/// Joining, cutting, picking from, padding and repeating tensors.
#pragma once

#include <vector>

#include "llas/ops/make/make.hpp"

namespace llas {

/// Joins tensors along an axis that they have. Their other extents must agree.
template <Element T>
Tensor<T> concat(const std::vector<Tensor<T>>& parts, Index axis = 0) {
  if (parts.empty()) detail::fail("concat: there is nothing to join");
  Shape shape = parts[0].shape();
  const int joined = detail::checked_axis("concat", axis, shape.rank());
  Index total = 0;
  for (const Tensor<T>& part : parts) {
    if (part.rank() == shape.rank()) shape[joined] = part.shape(joined);
    if (part.shape() != shape) {
      detail::fail("concat: shapes ", parts[0].shape(), " and ", part.shape(),
                   " do not join along axis ", axis);
    }
    if (__builtin_add_overflow(total, shape[joined], &total)) detail::fail("concat: too long");
  }
  shape[joined] = total;
  const Tensor<T> result = empty<T>(shape);
  Index start = 0;
  for (const Tensor<T>& part : parts) {
    result.slice(joined, start, start + part.shape(joined)).copy_(part);
    start += part.shape(joined);
  }
  return result;
}

/// `concat({a, b}, axis)`.
template <Element T>
Tensor<T> concat(std::initializer_list<Tensor<T>> parts, Index axis = 0) {
  return concat(std::vector<Tensor<T>>(parts), axis);
}

/// Joins tensors of one shape along a new axis.
template <Element T>
Tensor<T> stack(const std::vector<Tensor<T>>& parts, Index axis = 0) {
  if (parts.empty()) detail::fail("stack: there is nothing to join");
  detail::checked_axis("stack", axis, parts[0].rank() + 1);
  std::vector<Tensor<T>> layers;
  layers.reserve(parts.size());
  for (const Tensor<T>& part : parts) {
    if (part.shape() != parts[0].shape()) {
      detail::fail("stack: shapes ", parts[0].shape(), " and ", part.shape(), " differ");
    }
    layers.push_back(part.unsqueeze(axis));
  }
  return concat(layers, axis);
}

/// `stack({a, b}, axis)`.
template <Element T>
Tensor<T> stack(std::initializer_list<Tensor<T>> parts, Index axis = 0) {
  return stack(std::vector<Tensor<T>>(parts), axis);
}

/// Views of the pieces between the positions `cuts`, as NumPy's split with a list.
template <Element T>
std::vector<Tensor<T>> split(const Tensor<T>& x, const std::vector<Index>& cuts, Index axis = 0) {
  detail::checked_axis("split", axis, x.rank());
  std::vector<Tensor<T>> pieces;
  pieces.reserve(cuts.size() + 1);
  Index start = 0;
  for (const Index cut : cuts) pieces.push_back(x.slice(axis, std::exchange(start, cut), cut));
  pieces.push_back(x.slice(axis, start));
  return pieces;
}

/// Views of `count` equal pieces, as NumPy's split with a number.
template <Element T, Integer Count>
std::vector<Tensor<T>> split(const Tensor<T>& x, Count count, Index axis = 0) {
  const Index extent = x.shape(detail::checked_axis("split", axis, x.rank()));
  const auto pieces = static_cast<Index>(count);
  if (pieces < 1 || extent % pieces != 0) {
    detail::fail("split: axis ", axis, " of shape ", x.shape(), " has no ", pieces,
                 " equal pieces");
  }
  std::vector<Index> cuts;
  for (Index i = 1; i < pieces; ++i) cuts.push_back(extent / pieces * i);
  return split(x, cuts, axis);
}

/// The slices at `indices` along `axis`, which the indices' own axes replace. Negative indices
/// count from the end.
template <Element T, Integer Position = Index>
Tensor<T> take(const Tensor<T>& x, const Tensor<Position>& indices, Index axis) {
  const int picked = detail::checked_axis("take", axis, x.rank());
  Shape shape = x.shape();
  shape.erase(picked);
  Shape flat = shape;
  flat.insert(picked, indices.size());
  for (int i = 0; i < indices.rank(); ++i) shape.insert(picked + i, indices.shape(i));
  Tensor<T> result = empty<T>(flat);
  Index next = 0;
  for (const Position position : indices) {
    if (!std::in_range<Index>(position)) detail::fail("take: index ", position, " is out of range");
    const Index index =
        detail::checked_index("take", static_cast<Index>(position), picked, x.shape());
    if (x.rank() == 1) {
      result(next++) = x(index);
    } else {
      result.select(picked, next++).copy_(x.select(picked, index));
    }
  }
  return result.reshape(shape);
}

/// The elements of the flattened tensor at `indices`.
template <Element T, Integer Position = Index>
Tensor<T> take(const Tensor<T>& x, const Tensor<Position>& indices) {
  return take(x.flatten(), indices, 0);
}

/// The elements that pad() adds at the two ends of an axis.
struct Padding {
  Index before;  ///< At the start.
  Index after;   ///< At the end.
};

/// Surrounds `x` with `value`: `pad(x, {{0, 0}, {1, 2}})`. A single pair serves every axis.
template <Element T, Element Value = int>
Tensor<T> pad(const Tensor<T>& x, const std::vector<Padding>& widths, Value value = 0) {
  if (widths.size() != 1 && std::ssize(widths) != x.rank()) {
    detail::fail("pad: ", widths.size(), " pairs of widths given for shape ", x.shape());
  }
  const auto width_of = [&](int axis) { return widths[widths.size() == 1 ? 0 : axis]; };
  Shape shape = x.shape();
  for (int axis = 0; axis < x.rank(); ++axis) {
    for (const Index width : {width_of(axis).before, width_of(axis).after}) {
      if (width < 0 || __builtin_add_overflow(shape[axis], width, &shape[axis])) {
        detail::fail("pad: the width ", width, " is out of range");
      }
    }
  }
  const Tensor<T> result = full(shape, detail::checked_element<T>("pad", value));
  Tensor<T> inside = result;
  for (int axis = 0; axis < x.rank(); ++axis) {
    inside = inside.slice(axis, width_of(axis).before, width_of(axis).before + x.shape(axis));
  }
  inside.copy_(x);
  return result;
}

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

}  // namespace llas
