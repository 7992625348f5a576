/// @file
/// Functions that make tensors. The element type is float unless it is named or deduced.
#pragma once

#include "llas/ops/make/ranges.hpp"

namespace llas {

/// A tensor filled with `value`, whose type it takes: `full<float>({2, 3}, 0.5)` names another.
template <Element T>
Tensor<T> full(const Shape& shape, T value) {
  Tensor<T> result = empty<T>(shape);
  result.fill_(value);
  return result;
}

/// A tensor of zeros.
template <Element T = float>
Tensor<T> zeros(const Shape& shape) {
  return Tensor<T>(shape);
}

/// A tensor of ones.
template <Element T = float>
Tensor<T> ones(const Shape& shape) {
  return full(shape, detail::convert_element<T>(1));
}

/// An uninitialised tensor with the shape and type of `x`.
template <Element T>
Tensor<T> empty_like(const Tensor<T>& x) {
  return empty<T>(x.shape());
}

/// Zeros with the shape and type of `x`.
template <Element T>
Tensor<T> zeros_like(const Tensor<T>& x) {
  return zeros<T>(x.shape());
}

/// Ones with the shape and type of `x`.
template <Element T>
Tensor<T> ones_like(const Tensor<T>& x) {
  return ones<T>(x.shape());
}

/// `value` with the shape and type of `x`.
template <Element T, Element Value>
Tensor<T> full_like(const Tensor<T>& x, Value value) {
  return full(x.shape(), detail::checked_element<T>("full_like", value));
}

/// Ones on the diagonal and zeros elsewhere; square unless `cols` is given.
template <Element T = float>
Tensor<T> eye(Index rows, std::optional<Index> cols = {}) {
  Tensor<T> result(rows, cols.value_or(rows));
  for (Index i = 0; i < rows && i < result.shape(1); ++i) {
    result(i, i) = detail::convert_element<T>(1);
  }
  return result;
}

/// A copy of a dense row-major array. To share it instead, use wrap().
template <Element T>
Tensor<T> from_data(const T* data, const Shape& shape) {
  return wrap(data, shape).clone();
}

/// A copy of a container's values, as a vector or in the given shape, where one extent may be -1.
template <class Container>
  requires Element<std::iter_value_t<decltype(std::begin(std::declval<const Container&>()))>>
auto from_range(const Container& values, const Shape& shape = {-1}) {
  using T = std::iter_value_t<decltype(std::begin(values))>;
  Tensor<T> result = empty<T>({std::distance(std::begin(values), std::end(values))});
  T* to = result.data();
  for (const T value : values) *to++ = value;
  return result.reshape(shape);
}

}  // namespace llas
