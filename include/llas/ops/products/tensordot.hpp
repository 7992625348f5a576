/// @file
/// Products over chosen axes, and the Kronecker and cross products.
#pragma once

#include "llas/ops/arrange/join.hpp"
#include "llas/ops/arrange/views.hpp"
#include "llas/ops/products/matmul.hpp"
#include "llas/ops/reduce/reduce.hpp"

namespace llas {

/// Sums the products over the paired axes. The other axes of `a` come first, and then those of `b`.
template <Element A, Element B>
auto tensordot(const Tensor<A>& a, const Tensor<B>& b, const Axes& a_axes, const Axes& b_axes) {
  [[maybe_unused]] const detail::AxisSet in_a("tensordot", a_axes, a.rank());
  [[maybe_unused]] const detail::AxisSet in_b("tensordot", b_axes, b.rank());
  const int free = a.rank() - a_axes.rank();
  const int summed = b_axes.rank();
  const Tensor<A> left = moveaxis(a, a_axes, detail::axes_between(free, a.rank()));
  const Tensor<B> right = moveaxis(b, b_axes, detail::all_axes(summed));
  const Shape depth = detail::extents_between(left.shape(), free, a.rank());
  if (depth != detail::extents_between(right.shape(), 0, summed)) {
    detail::fail("tensordot: axes ", a_axes, " of shape ", a.shape(), " do not match axes ", b_axes,
                 " of shape ", b.shape());
  }
  const Shape rows = detail::extents_between(left.shape(), 0, free);
  const Shape cols = detail::extents_between(right.shape(), summed, b.rank());
  Shape shape = rows;
  for (const Index extent : cols) shape.push_back(extent);
  return matmul(left.reshape({rows.numel(), depth.numel()}),
                right.reshape({depth.numel(), cols.numel()}))
      .reshape(shape);
}

/// The same over the last `count` axes of `a` and the first of `b`.
template <Element A, Element B>
auto tensordot(const Tensor<A>& a, const Tensor<B>& b, int count = 2) {
  if (count < 0 || count > a.rank() || count > b.rank()) {
    detail::fail("tensordot: shapes ", a.shape(), " and ", b.shape(), " do not have ", count,
                 " axes to sum");
  }
  return tensordot(a, b, detail::axes_between(-count, 0), detail::all_axes(count));
}

/// The sums of conj(a)·b along `axis`, which is counted in each tensor. The other axes broadcast.
template <Element A, Element B>
auto vecdot(const Tensor<A>& a, const Tensor<B>& b, Index axis = -1) {
  const Tensor<A> left =
      moveaxis(Complex<A> ? conj(a) : a, detail::checked_axis("vecdot", axis, a.rank()), -1);
  const Tensor<B> right = moveaxis(b, detail::checked_axis("vecdot", axis, b.rank()), -1);
  if (left.shape(-1) != right.shape(-1)) {
    detail::fail("vecdot: shapes ", a.shape(), " and ", b.shape(), " differ along axis ", axis);
  }
  return matmul(left.unsqueeze(-2), right.unsqueeze(-1)).squeeze({-2, -1});
}

/// The Kronecker product: a block `a[i]·b` for each element of `a`.
template <Element A, Element B>
auto kron(const Tensor<A>& a, const Tensor<B>& b) {
  // Each axis of the result is a pair, of which those of extent 1 are left out.
  Shape shape;
  Shape outer;
  Shape inner;
  for (int axis = -(a.rank() > b.rank() ? a.rank() : b.rank()); axis < 0; ++axis) {
    const Index blocks = -axis > a.rank() ? 1 : a.shape(axis);
    const Index within = -axis > b.rank() ? 1 : b.shape(axis);
    shape.push_back(Shape{blocks, within}.numel());
    for (const auto& [of_a, of_b] : {std::pair(blocks, Index{1}), std::pair(Index{1}, within)}) {
      if (of_a * of_b == 1) continue;
      outer.push_back(of_a);
      inner.push_back(of_b);
    }
  }
  return (a.reshape(outer) * b.reshape(inner)).reshape(shape);
}

/// The cross products of vectors of three elements along the last axis. The other axes broadcast.
template <Element A, Element B>
auto cross(const Tensor<A>& a, const Tensor<B>& b) {
  if (a.rank() == 0 || b.rank() == 0 || a.shape(-1) != 3 || b.shape(-1) != 3) {
    detail::fail("cross: shapes ", a.shape(), " and ", b.shape(), " do not both end in 3");
  }
  const auto area = [&](Index i, Index j) {
    return a.select(-1, i) * b.select(-1, j) - a.select(-1, j) * b.select(-1, i);
  };
  return stack({area(1, 2), area(2, 0), area(0, 1)}, -1);
}

}  // namespace llas
