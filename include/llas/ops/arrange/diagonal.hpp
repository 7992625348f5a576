/// @file
/// Diagonals and triangles. A positive offset lies above the main diagonal.
#pragma once

#include "llas/ops/make/make.hpp"
#include "llas/ops/reduce/reduce.hpp"

namespace llas {
namespace detail {

/// A copy in which each row keeps the columns before, or from, that of its diagonal element.
template <Element T>
Tensor<T> triangle(const char* operation, const Tensor<T>& x, Index offset, bool upper) {
  if (x.rank() == 1) return triangle(operation, x.expand({x.size(), x.size()}), offset, upper);
  if (x.rank() == 0) fail(operation, ": the tensor has no axes");
  const Index rows = x.shape(-2);
  const Index cols = x.shape(-1);
  const Index shift = at_least(at_most(offset, cols), -rows - 1) + (upper ? 0 : 1);
  Tensor<T> result = empty<T>(x.shape());
  const T* from = x.is_contiguous() ? x.data() : result.copy_(x).data();
  parallel_ranges(
      x.size() / at_least(cols, 1), 1, threads_for(x.size(), Threading::cheap), [&](Range part) {
        for (Index row = part.begin; row < part.end; ++row) {
          const Index edge = row * cols + at_least(at_most(row % rows + shift, cols), 0);
          const Range left{row * cols, edge};
          const Range right{edge, (row + 1) * cols};
          const auto [kept, cleared] = upper ? std::pair(right, left) : std::pair(left, right);
          std::memmove(result.data() + kept.begin, from + kept.begin, kept.size() * sizeof(T));
          std::memset(static_cast<void*>(result.data() + cleared.begin), 0,
                      cleared.size() * sizeof(T));
        }
      });
  return result;
}

}  // namespace detail

/// A view of a diagonal of two axes, which a last axis replaces. It can be written to.
template <Element T>
Tensor<T> diagonal(const Tensor<T>& x, Index offset = 0, Index row_axis = 0, Index col_axis = 1) {
  const detail::AxisSet both("diagonal", {row_axis, col_axis}, x.rank());
  const Index shift = detail::at_least(offset, -x.shape(row_axis));
  const Tensor<T> corner = shift < 0 ? x.slice(row_axis, -shift) : x.slice(col_axis, shift);
  detail::Layout layout;
  for (int axis = 0; axis < x.rank(); ++axis) {
    if (!both.contains(axis)) layout.push_back(x.shape(axis), x.stride(axis));
  }
  layout.push_back(detail::at_most(corner.shape(row_axis), corner.shape(col_axis)),
                   x.stride(row_axis) + x.stride(col_axis));
  return detail::TensorAccess::view(corner, {layout});
}

/// The matrix with a vector on a diagonal, or a copy of a matrix's diagonal.
template <Element T>
Tensor<T> diag(const Tensor<T>& x, Index offset = 0) {
  if (x.rank() == 2) return diagonal(x, offset).clone();
  if (x.rank() != 1)
    detail::fail("diag: shape ", x.shape(), " is neither a vector's nor a matrix's");
  const Index side = x.size() + detail::magnitude(offset);
  Tensor<T> result(side, side);
  diagonal(result, offset).copy_(x);
  return result;
}

/// The sums of a diagonal of two axes.
template <Element T>
Tensor<detail::SumOf<T>> trace(const Tensor<T>& x, Index offset, Index row_axis, Index col_axis) {
  return sum(diagonal(x, offset, row_axis, col_axis), -1);
}

/// The sum of a matrix's diagonal.
template <Element T>
detail::SumOf<T> trace(const Tensor<T>& x, Index offset = 0) {
  if (x.rank() != 2)
    detail::fail("trace: shape ", x.shape(), " is not a matrix's; name the two axes");
  return sum(diagonal(x, offset));
}

/// A copy of the matrices in the last two axes, with zeros below a diagonal.
template <Element T>
Tensor<T> triu(const Tensor<T>& x, Index offset = 0) {
  return detail::triangle("triu", x, offset, true);
}

/// The same with zeros above it.
template <Element T>
Tensor<T> tril(const Tensor<T>& x, Index offset = 0) {
  return detail::triangle("tril", x, offset, false);
}

}  // namespace llas
