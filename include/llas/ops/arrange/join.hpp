/// @file
/// Joining and cutting tensors.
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

/// Views of `count` pieces, of which the first are longer by one if they must be.
template <Element T>
std::vector<Tensor<T>> array_split(const Tensor<T>& x, Index count, Index axis = 0) {
  const Index extent = x.shape(detail::checked_axis("array_split", axis, x.rank()));
  if (count < 1) detail::fail("array_split: the number of pieces is ", count);
  std::vector<Index> cuts;
  for (Index i = 1; i < count; ++i)
    cuts.push_back(extent / count * i + detail::at_most(i, extent % count));
  return split(x, cuts, axis);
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
  return array_split(x, pieces, axis);
}

/// Views of the slices along `axis`: the inverse of stack().
template <Element T>
std::vector<Tensor<T>> unstack(const Tensor<T>& x, Index axis = 0) {
  std::vector<Tensor<T>> slices(x.shape(detail::checked_axis("unstack", axis, x.rank())));
  for (Index i = 0; i < std::ssize(slices); ++i) slices[i] = x.select(axis, i);
  return slices;
}

/// Joins along the first axis, and takes a vector as a row.
template <Element T>
Tensor<T> vstack(std::vector<Tensor<T>> parts) {
  for (Tensor<T>& part : parts) {
    if (part.rank() < 2) part = part.reshape({1, part.size()});
  }
  return concat(parts, 0);
}

/// `vstack({a, b})`.
template <Element T>
Tensor<T> vstack(std::initializer_list<Tensor<T>> parts) {
  return vstack(std::vector<Tensor<T>>(parts));
}

/// Joins along the second axis, or vectors end to end.
template <Element T>
Tensor<T> hstack(std::vector<Tensor<T>> parts) {
  for (Tensor<T>& part : parts) {
    if (part.rank() < 1) part = part.flatten();
  }
  return concat(parts, !parts.empty() && parts[0].rank() > 1 ? 1 : 0);
}

/// `hstack({a, b})`.
template <Element T>
Tensor<T> hstack(std::initializer_list<Tensor<T>> parts) {
  return hstack(std::vector<Tensor<T>>(parts));
}

/// Joins along the second axis, and takes a vector as a column.
template <Element T>
Tensor<T> column_stack(std::vector<Tensor<T>> parts) {
  for (Tensor<T>& part : parts) {
    if (part.rank() < 2) part = part.reshape({part.size(), 1});
  }
  return concat(parts, 1);
}

/// `column_stack({a, b})`.
template <Element T>
Tensor<T> column_stack(std::initializer_list<Tensor<T>> parts) {
  return column_stack(std::vector<Tensor<T>>(parts));
}

}  // namespace llas
