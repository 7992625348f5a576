/// @file
/// Functions that make tensors. The element type is float unless it is named or deduced.
#pragma once

#include "llas/tensor/promotion.hpp"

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

/// start, start + step, ... up to but without `stop`.
template <Element T = float, Number Start, Number Stop, Number Step = int>
Tensor<T> arange(Start start, Stop stop, Step step = 1) {
  if (step == 0) detail::fail("arange: the step is 0");
  constexpr bool whole = std::integral<Start> && std::integral<Stop> && std::integral<Step>;
  using Wide = std::conditional_t<whole, long double, double>;  // to keep all of an int64
  const Wide steps = (static_cast<Wide>(stop) - static_cast<Wide>(start)) / static_cast<Wide>(step);
  if (!(steps < 0x1p62)) detail::fail("arange: the range is not finite, or too long");
  Tensor<T> result = empty<T>({steps > 0 ? static_cast<Index>(__builtin_ceill(steps)) : 0});
  using Value = std::conditional_t<whole, Index, double>;
  for (Index i = 0; i < result.size(); ++i) {
    result(i) = detail::convert_element<T>(static_cast<Value>(start) +
                                           static_cast<Value>(i) * static_cast<Value>(step));
  }
  return result;
}

/// 0, 1, ... up to but without `stop`.
template <Element T = float, Number Stop>
Tensor<T> arange(Stop stop) {
  return arange<T>(0, stop);
}

/// `count` evenly spaced values from `first` to `last`, both included.
template <Element T = float>
Tensor<T> linspace(double first, double last, Index count) {
  Tensor<T> result = empty<T>({count});
  const double step = count > 1 ? (last - first) / static_cast<double>(count - 1) : 0;
  for (Index i = 0; i < count; ++i) {
    const bool is_last = i > 0 && i == count - 1;
    result(i) = detail::convert_element<T>(is_last ? last : first + static_cast<double>(i) * step);
  }
  return result;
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
  return wrap(const_cast<T*>(data), shape).clone();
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
