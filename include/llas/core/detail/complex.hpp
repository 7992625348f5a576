/// @file
/// Arithmetic that is written once for real and complex numbers.
#pragma once

#include "llas/core/types.hpp"

namespace llas::detail {

/// The types that have vector kernels.
template <class T>
concept Vectorized = Real<T> || ComplexOfReal<T>;

/// The real numbers in one T.
template <class T>
inline constexpr int parts_of = Complex<T> ? 2 : 1;

/// T with parts of another type: for a real T, that type itself.
template <class T, class Part>
struct WithPartsOf {
  using Type = Part;
};
template <template <class> class Template, class Old, class Part>
  requires Complex<Template<Old>>
struct WithPartsOf<Template<Old>, Part> {
  using Type = Template<Part>;
};
template <class T, class Part>
using WithParts = typename WithPartsOf<T, Part>::Type;

/// An array of complex numbers as twice as many reals, which the standard allows.
template <class T>
LLAS_INLINE const RealOf<T>* as_parts(const T* data) {
  return reinterpret_cast<const RealOf<T>*>(data);
}
template <class T>
LLAS_INLINE RealOf<T>* as_parts(T* data) {
  return reinterpret_cast<RealOf<T>*>(data);
}

template <class T>
LLAS_INLINE constexpr RealOf<T> real_part(T value) {
  if constexpr (Complex<T>) {
    return value.real();
  } else {
    return value;
  }
}

template <class T>
LLAS_INLINE constexpr RealOf<T> imaginary_part([[maybe_unused]] T value) {
  if constexpr (Complex<T>) {
    return value.imag();
  } else {
    return {};
  }
}

/// |value|, without overflow or underflow on the way.
template <Vectorized T>
RealOf<T> modulus(T value) {
  const double x = real_part(value);
  const double y = imaginary_part(value);
  const double square = x * x + y * y;
  return static_cast<RealOf<T>>(__builtin_isnormal(square) ? __builtin_sqrt(square)
                                                           : __builtin_hypot(x, y));
}

template <class T>
LLAS_INLINE constexpr T conjugate(T value, [[maybe_unused]] bool wanted = true) {
  if constexpr (Complex<T>) {
    return {value.real(), wanted ? -value.imag() : value.imag()};
  } else {
    return value;
  }
}

/// a·b as in Fortran and NumPy, without the library call by which C++ recovers infinities.
template <class T>
LLAS_INLINE constexpr T times(T a, T b) {
  if constexpr (Complex<T>) {
    return {a.real() * b.real() - a.imag() * b.imag(), a.real() * b.imag() + a.imag() * b.real()};
  } else {
    return static_cast<T>(a * b);
  }
}

/// a / b. For complex numbers it is Smith's method (1962), which squares nothing and so overflows
/// only near the ends of the range.
template <class T>
LLAS_INLINE constexpr T quotient(T a, T b) {
  if constexpr (Complex<T>) {
    const bool real_leads = magnitude(b.real()) >= magnitude(b.imag());
    const RealOf<T> larger = real_leads ? b.real() : b.imag();
    const RealOf<T> smaller = real_leads ? b.imag() : b.real();
    const RealOf<T> ratio = larger == 0 ? smaller : smaller / larger;
    return times(a, real_leads ? T{1, -ratio} : T{ratio, -1}) / (larger + smaller * ratio);
  } else {
    return a / b;
  }
}

/// BLAS's cheap measure of size: |x|, or |re| + |im|.
template <class T>
constexpr RealOf<T> taxicab_size(T value) {
  if constexpr (Complex<T>) {
    return magnitude(value.real()) + magnitude(value.imag());
  } else {
    return magnitude(value);
  }
}

}  // namespace llas::detail
