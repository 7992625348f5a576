/// @file
/// Picking elements by their indices, and finding the indices of some.
#pragma once

#include <array>
#include <vector>

#include "llas/ops/make/make.hpp"

namespace llas {
namespace detail {

template <Element T>
Tensor<T> take_slices(const char* operation, const Tensor<T>& x, const AnySubscript& indices,
                      Index axis) {
  AnySubscript before{.kind = AnySubscript::Kind::whole_axes,
                      .axes = checked_axis(operation, axis, x.rank())};
  return gather(operation, x, {before, indices});
}

/// `x` and indices along one of its axes, broadcast together on the other axes.
struct AlongAxis {
  Shape shape;     ///< Of what the indices select.
  Layout origins;  ///< Of the elements of `x` at index 0.
  IndexedAxis indexed;
  Index stride;

  /// The indices are dense. For a write, they are all checked here.
  AlongAxis(const char* operation, const Layout& x, const LoopOperand& indices, Index any_axis,
            bool writes)
      : origins(x) {
    const int axis = checked_axis(operation, any_axis, x.rank());
    const Shape& picks = indices.layout->shape;
    indexed = {operation, &x.shape, axis, static_cast<std::uint64_t>(x.shape[axis] - 1)};
    stride = x.strides[axis];
    origins.shape[axis] = 1;
    const std::optional<Shape> both = try_broadcast(origins.shape, picks);
    if (!both || picks.rank() != x.rank()) {
      fail(operation, ": indices of shape ", picks, " do not match shape ", x.shape,
           " beside axis ", any_axis);
    }
    shape = *both;
    if (writes || x.shape[axis] == 0)
      check_indices(operation, static_cast<const Index*>(indices.data), picks.numel(), axis,
                    x.shape);
  }

  [[nodiscard]] Index offset(Index index) const { return indexed.from_front(index) * stride; }
};

template <Element T>
void gather_run(const AlongAxis& along, Index count, const T* from, const Index* indices, T* to) {
  const IndexedAxis axis = along.indexed;
  const Index stride = along.stride;
#pragma GCC unroll 4
  for (Index i = 0; i < count; ++i) to[i] = from[axis.from_front(indices[i]) * stride];
}

template <Write How, Element T, Integer Position, Operand Values>
void write_along_axis(const char* operation, Tensor<T>& x, const Tensor<Position>& indices,
                      const Values& values, Index axis) {
  const LoopOperand target = loop_operand(x);
  auto dense = dense_indices(indices);
  if (may_overlap(target, loop_operand(dense))) dense = dense.clone();
  const AlongAxis along(operation, *target.layout, loop_operand(dense), axis, /*writes*/ true);
  const Tensor<T> converted = values_for<How>(operation, x, values, along.shape);
  dense = dense.expand(along.shape);
  const auto write_tile = [along](const OperandTile& tile) {
    const auto& [index, origin, value, unused] = tile.operands;
    for (Index row = 0; row < tile.rows; ++row) {
      for (Index col = 0; col < tile.cols; ++col) {
        T& element =
            origin.row<T>(row)[col * origin.col_stride +
                               along.offset(index.row<Index>(row)[col * index.col_stride])];
        element = written<How>(element, value.row<T>(row)[col * value.col_stride]);
      }
    }
  };
  for_each_tile(
      {loop_operand(dense), {x.data(), &along.origins, sizeof(T)}, loop_operand(converted)},
      write_tile, Threading::never);
}

}  // namespace detail

/// The slices at `indices` along `axis`, which the indices' own axes replace. Negative indices
/// count from the end.
template <Element T, Integer Position = Index>
Tensor<T> take(const Tensor<T>& x, const Tensor<Position>& indices, Index axis) {
  return detail::take_slices("take", x, detail::parsed(indices), axis);
}

/// The same with a std::vector of indices.
template <Element T>
Tensor<T> take(const Tensor<T>& x, const IntegerArray auto& indices, Index axis) {
  return detail::take_slices("take", x, detail::parsed(indices), axis);
}

/// The elements of the flattened tensor at `indices`.
template <Element T, Integer Position = Index>
Tensor<T> take(const Tensor<T>& x, const Tensor<Position>& indices) {
  return take(x.flatten(), indices, 0);
}

/// The same with a std::vector of indices.
template <Element T>
Tensor<T> take(const Tensor<T>& x, const IntegerArray auto& indices) {
  return take(x.flatten(), indices, 0);
}

/// From each run along `axis`, the elements at that run's own indices, such as argsort() gives. The
/// ranks are equal, and the other axes broadcast.
template <Element T, Integer Position>
Tensor<T> take_along_axis(const Tensor<T>& x, const Tensor<Position>& indices, Index axis = -1) {
  const auto dense = detail::dense_indices(indices);
  const detail::AlongAxis along("take_along_axis", *detail::loop_operand(x).layout,
                                detail::loop_operand(dense), axis, /*writes*/ false);
  Tensor<T> result = empty<T>(along.shape);
  const auto read_tile = [&](const detail::OperandTile& tile) {
    const auto [out, index, origin, unused] = tile.operands;
    if (out.col_stride == 1 && index.col_stride == 1 && origin.col_stride == 0) {
      for (Index row = 0; row < tile.rows; ++row) {
        detail::gather_run(along, tile.cols, origin.row<T>(row), index.row<Index>(row),
                           out.row<T>(row));
      }
      return;
    }
    detail::transform_tile<T, Index, T>(
        tile, [along](Index i, const T& first) { return (&first)[along.offset(i)]; });
  };
  detail::for_each_tile({detail::loop_operand(result),
                         detail::loop_operand(dense),
                         {x.data(), &along.origins, sizeof(T)}},
                        read_tile, detail::Threading::math);
  return result;
}

/// Writes `values`, which broadcast, to the elements that take_along_axis() would read.
template <WritableTensor X, Integer Position>
void put_along_axis(X&& x, const Tensor<Position>& indices, const Operand auto& values,
                    Index axis) {
  detail::write_along_axis<detail::Write::replace>("put_along_axis", x, indices, values, axis);
}

/// Adds them instead, once for each time that an index occurs: PyTorch's `scatter_add_`.
template <WritableTensor X, Integer Position>
void add_along_axis(X&& x, const Tensor<Position>& indices, const Operand auto& values,
                    Index axis) {
  detail::write_along_axis<detail::Write::add>("add_along_axis", x, indices, values, axis);
}

/// The row-major positions of the non-zero elements.
template <Element T>
Tensor<Index> flatnonzero(const Tensor<T>& x) {
  const detail::AnySubscript mask = detail::parsed(detail::as_type<bool>(x));
  return wrap(static_cast<Index*>(mask.indices.data), mask.indices_shape, mask.indices.owner);
}

/// For each axis of `shape`, the indices along it of row-major positions.
template <Integer Position>
std::vector<Tensor<Index>> unravel_index(const Tensor<Position>& positions, const Shape& shape) {
  auto rest = detail::dense_indices(positions).clone();
  if (!detail::all_below(rest.data(), rest.size(), shape.numel())) {
    detail::fail("unravel_index: a position is out of range for shape ", shape);
  }
  std::vector<decltype(rest)> indices(shape.rank(), rest);
  for (int axis = shape.rank() - 1; axis > 0; --axis) {
    indices[axis] = empty_like(rest);
    Index* const along = indices[axis].data();
    Index* const above = rest.data();
    const Index extent = shape[axis];
    for (Index i = 0, n = rest.size(); i < n; ++i)
      along[i] = std::exchange(above[i], above[i] / extent) % extent;
  }
  return indices;
}

/// The indices of one row-major position, such as argmax() gives.
inline IndexList unravel_index(Index position, const Shape& shape) {
  if (position < 0 || position >= shape.numel()) {
    detail::fail("unravel_index: position ", position, " is out of range for shape ", shape);
  }
  IndexList indices(shape);
  for (int axis = shape.rank() - 1; axis >= 0; position /= shape[axis--])
    indices[axis] = position % shape[axis];
  return indices;
}

/// For each axis, the indices of the non-zero elements.
template <Element T>
std::vector<Tensor<Index>> nonzero(const Tensor<T>& x) {
  if (x.rank() == 0) detail::fail("nonzero: the tensor has no axes");
  if (x.rank() == 1) return {flatnonzero(x)};
  return unravel_index(flatnonzero(x), x.shape());
}

/// The same as an array: `auto [rows, cols] = nonzero<2>(mask)`. Throws for another rank.
template <int Rank, Element T>
auto nonzero(const Tensor<T>& x) {
  if (x.rank() != Rank)
    detail::fail("nonzero: shape ", x.shape(), " does not have ", Rank, " axes");
  const auto each = nonzero(x);
  std::array<typename decltype(each)::value_type, Rank> indices;
  for (int axis = 0; axis < Rank; ++axis) indices[axis] = each[axis];
  return indices;
}

/// The indices of the non-zero elements, with a row for each element.
template <Element T>
Tensor<Index> argwhere(const Tensor<T>& x) {
  const auto positions = flatnonzero(x);
  const auto each = unravel_index(positions, x.shape());
  auto result = empty<typename decltype(positions)::value_type>({positions.size(), x.rank()});
  for (int axis = 0; axis < x.rank(); ++axis) result.select(1, axis).copy_(each[axis]);
  return result;
}

/// `x` without the slices that indices or a mask select along `axis`: NumPy's `delete`.
template <Element T, std::integral Position = Index>
Tensor<T> drop(const Tensor<T>& x, const Tensor<Position>& indices, Index axis) {
  auto kept = full({x.shape(detail::checked_axis("drop", axis, x.rank()))}, true);
  detail::scatter<detail::Write::replace>("drop", kept, {detail::parsed(indices)}, false);
  return detail::take_slices("drop", x, detail::parsed(kept), axis);
}

/// The same with a mask in braces.
template <Element T, std::same_as<bool> Flag>
Tensor<T> drop(const Tensor<T>& x, std::initializer_list<Flag> mask, Index axis) {
  return drop(x, from_range(mask), axis);
}

}  // namespace llas
