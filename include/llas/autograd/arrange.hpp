/// @file
/// Joining, picking from and rearranging Vars.
#pragma once

#include <vector>

#include "llas/autograd/arithmetic.hpp"
#include "llas/ops/arrange/diagonal.hpp"
#include "llas/ops/arrange/join.hpp"
#include "llas/ops/arrange/pad.hpp"
#include "llas/ops/arrange/repeat.hpp"
#include "llas/ops/arrange/views.hpp"
#include "llas/ops/order/sort.hpp"

namespace llas {
namespace detail {

/// Each element's row-major position. What an operation makes of these says where it moves the
/// elements. The type depends on T, so that only a program that calls this compiles arange().
template <Real T>
auto positions_in(const Var<T>& x) {
  return arange<std::conditional_t<true, Index, T>>(x.size()).reshape(x.shape());
}

}  // namespace detail

/// Joins Vars along an axis that they have.
template <Real T>
Var<T> concat(const std::vector<Var<T>>& parts, Index axis = 0) {
  std::vector<Tensor<T>> values(parts.size());
  for (std::size_t i = 0; i < parts.size(); ++i) values[i] = detail::tensor_of(parts[i]);
  Tensor<T> joined = concat(values, axis);
  detail::Operation<T> operation("concat");
  Index end = 0;
  for (const Var<T>& part : parts) {
    const Index start = std::exchange(end, end + part.shape(axis));
    operation.add(part, [=](const Var<T>& g) { return g.slice(axis, start, end); });
  }
  return operation.finish(std::move(joined));
}

/// `concat({a, b}, axis)`.
template <Real T>
Var<T> concat(std::initializer_list<Var<T>> parts, Index axis = 0) {
  return concat(std::vector<Var<T>>(parts), axis);
}

/// Joins Vars of one shape along a new axis.
template <Real T>
Var<T> stack(std::vector<Var<T>> parts, Index axis = 0) {
  for (Var<T>& part : parts) part = part.unsqueeze(axis);
  return concat(parts, axis);
}

/// `stack({a, b}, axis)`.
template <Real T>
Var<T> stack(std::initializer_list<Var<T>> parts, Index axis = 0) {
  return stack(std::vector<Var<T>>(parts), axis);
}

/// `count` equal pieces along `axis`.
template <Real T>
std::vector<Var<T>> split(const Var<T>& x, Index count, Index axis = 0) {
  const Index extent = split(detail::tensor_of(x), count, axis)[0].shape(axis);
  std::vector<Var<T>> pieces(count);
  for (Index i = 0; i < count; ++i) pieces[i] = x.slice(axis, i * extent, (i + 1) * extent);
  return pieces;
}

/// The slices at `indices` along `axis`.
template <Real T, Integer Position = Index>
Var<T> take(const Var<T>& x, const Tensor<Position>& indices, Index axis) {
  const int along = detail::checked_axis("take", axis, x.rank());
  return moveaxis(moveaxis(x, along, 0)[indices], detail::all_axes(indices.rank()),
                  detail::axes_between(along, along + indices.rank()));
}

/// From each run along `axis`, the elements at that run's own indices.
template <Real T, Integer Position>
Var<T> take_along_axis(const Var<T>& x, const Tensor<Position>& indices, Index axis = -1) {
  const Tensor<Position> kept = indices.clone();
  return detail::linear_map(
      "take_along_axis", x,
      [=](const Tensor<T>& values) { return take_along_axis(values, kept, axis); },
      [=, shape = x.shape()](const Tensor<T>& g) {
        Tensor<T> sums(shape);
        add_along_axis(sums, kept, g, axis);
        return sums;
      });
}

/// Sorted along `axis`.
template <Real T>
Var<T> sort(const Var<T>& x, Index axis = -1, bool descending = false) {
  return take_along_axis(x, argsort(detail::tensor_of(x), axis, descending), axis);
}

/// Moves axes to new places.
template <Real T>
Var<T> moveaxis(const Var<T>& x, const Axes& sources, const Axes& destinations) {
  return detail::linear_map(
      "moveaxis", x,
      [=](const Tensor<T>& values) { return moveaxis(values, sources, destinations); },
      [=](const Tensor<T>& g) { return moveaxis(g, destinations, sources); });
}

/// A diagonal of two axes.
template <Real T>
Var<T> diagonal(const Var<T>& x, Index offset = 0, Index row_axis = 0, Index col_axis = 1) {
  return detail::view_map("diagonal", x, [=](const Tensor<T>& values) {
    return diagonal(values, offset, row_axis, col_axis);
  });
}

/// With zeros below a diagonal.
template <Real T>
Var<T> triu(const Var<T>& x, Index offset = 0) {
  return where(triu(full(x.shape(), true), offset), x, T{0});
}

/// With zeros above a diagonal.
template <Real T>
Var<T> tril(const Var<T>& x, Index offset = 0) {
  return where(tril(full(x.shape(), true), offset), x, T{0});
}

/// Surrounded with a constant.
template <Real T>
Var<T> pad(const Var<T>& x, const std::vector<Padding>& widths, double value = 0) {
  Tensor<T> padded = pad(detail::tensor_of(x), widths, value);
  detail::Operation<T> operation("pad");
  operation.add(x, [widths, shape = x.shape()](Var<T> g) {
    for (int axis = 0; axis < shape.rank(); ++axis) {
      const Index before = widths[widths.size() == 1 ? 0 : axis].before;
      g = g.slice(axis, before, before + shape[axis]);
    }
    return g;
  });
  return operation.finish(std::move(padded));
}

/// Surrounded with its own elements.
template <Real T>
Var<T> pad(const Var<T>& x, const std::vector<Padding>& widths, PadMode mode) {
  return x.flatten()[pad(detail::positions_in(x), widths, mode)];
}

/// Rolled along `axes`.
template <Real T>
Var<T> roll(const Var<T>& x, const IndexList& shifts, const Axes& axes) {
  return x.flatten()[roll(detail::positions_in(x), shifts, axes)];
}

/// With each slice along `axis` repeated.
template <Real T>
Var<T> repeat(const Var<T>& x, Index count, Index axis) {
  return x.flatten()[repeat(detail::positions_in(x), count, axis)];
}

/// Repeated along each axis.
template <Real T>
Var<T> tile(const Var<T>& x, const Shape& repeats) {
  return x.flatten()[tile(detail::positions_in(x), repeats)];
}

}  // namespace llas
