/// @file
/// The parts of complex numbers. A real tensor counts as one whose imaginary parts are zero.
#pragma once

#include "llas/ops/elementwise/map.hpp"

namespace llas {

/// A view of the real parts.
template <Element T>
Tensor<RealOf<T>> real(const Tensor<T>& x) {
  if constexpr (Complex<T>) {
    return detail::TensorAccess::part(x, 0);
  } else {
    return x;
  }
}

/// A view of the imaginary parts. A real tensor gives zeros of their own.
template <Element T>
Tensor<RealOf<T>> imag(const Tensor<T>& x) {
  if constexpr (Complex<T>) {
    return detail::TensorAccess::part(x, 1);
  } else {
    return Tensor<T>(x.shape());
  }
}

/// The complex conjugates, in a new tensor.
template <Element T>
Tensor<T> conj(const Tensor<T>& x) {
  return detail::map_vectors<T>("conj", [](T z) { return detail::conjugate(z); }, x);
}

/// The angles from the positive real axis, from -π to π.
template <Element T>
Tensor<RealOf<detail::Fractional<T>>> angle(const Tensor<T>& x) {
  return detail::mapped<detail::BinaryFunction::atan2>("angle", imag(x), real(x));
}

}  // namespace llas
