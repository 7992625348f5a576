/// @file
/// The frequencies of a transform's elements, and their order.
#pragma once

#include "llas/ops/arrange/repeat.hpp"
#include "llas/ops/elementwise/arithmetic.hpp"

namespace llas::detail {

/// The frequencies of the whole numbers of cycles from `first` up to `end`.
template <Real T>
Tensor<T> frequencies(const char* operation, Index n, double spacing, Index first, Index end) {
  if (n < 1 || spacing == 0) fail(operation, ": the length is ", n, " and the spacing ", spacing);
  return as_type<T>(arange<WithParts<T, double>>(first, end) / (static_cast<double>(n) * spacing));
}

template <Element T>
Tensor<T> rolled_by_half(const char* operation, const Tensor<T>& x, const Axes& axes,
                         Index direction) {
  IndexList shifts;
  for (const Index axis : axes)
    shifts.push_back(direction * (x.shape(checked_axis(operation, axis, x.rank())) / 2));
  return roll(x, shifts, axes);
}

}  // namespace llas::detail

namespace llas::fft {

/// The frequency of each element of the transform of `n` samples that lie `spacing` apart.
template <Real T = float>
Tensor<T> fftfreq(Index n, double spacing = 1) {
  return roll(detail::frequencies<T>("fftfreq", n, spacing, -(n / 2), n - n / 2), -(n / 2));
}

/// The same for rfft().
template <Real T = float>
Tensor<T> rfftfreq(Index n, double spacing = 1) {
  return detail::frequencies<T>("rfftfreq", n, spacing, 0, n / 2 + 1);
}

/// Moves the frequency 0 to the middle of `axes`.
template <Element T>
Tensor<T> fftshift(const Tensor<T>& x, const Axes& axes) {
  return detail::rolled_by_half("fftshift", x, axes, 1);
}

/// The same along every axis.
template <Element T>
Tensor<T> fftshift(const Tensor<T>& x) {
  return fftshift(x, detail::all_axes(x.rank()));
}

/// The inverse of fftshift().
template <Element T>
Tensor<T> ifftshift(const Tensor<T>& x, const Axes& axes) {
  return detail::rolled_by_half("ifftshift", x, axes, -1);
}

/// The same along every axis.
template <Element T>
Tensor<T> ifftshift(const Tensor<T>& x) {
  return ifftshift(x, detail::all_axes(x.rank()));
}

}  // namespace llas::fft
