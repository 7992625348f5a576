/// @file
/// The index type and the element-type concepts that every layer shares.
#pragma once

#include <concepts>
#include <cstdint>
#include <type_traits>

/// For the small functions that kernels call: inlined even in a build without optimisation.
#define LLAS_INLINE [[gnu::always_inline]] inline

/// Tensors, BLAS routines and neural-network layers.
namespace llas {

/// Sizes, strides and increments.
using Index = std::int64_t;

/// The element types that have vector kernels.
template <class T>
concept Real = std::same_as<T, float> || std::same_as<T, double>;

/// Built-in integers and floating-point types, bool aside.
template <class T>
concept Number = std::is_arithmetic_v<T> && !std::same_as<T, bool>;

/// A type like std::complex, recognised without the cost of including its header.
template <class T>
concept Complex = requires(const T& z) {
  { z.real() } -> std::floating_point;
  { z.imag() } -> std::floating_point;
};

/// std::complex<float> and std::complex<double>, which have vector kernels too.
template <class T>
concept ComplexOfReal = Complex<T> && Real<typename T::value_type>;

/// Anything that gemm can multiply.
template <class T>
concept Scalar = Number<T> || Complex<T>;

/// A parameter such as alpha: it converts to T and plays no part in deducing T.
template <class T>
using Coefficient = std::type_identity_t<T>;

namespace detail {

template <class T>
struct RealType {
  using Type = T;
};
template <Complex T>
struct RealType<T> {
  using Type = typename T::value_type;
};

}  // namespace detail

/// The type of a complex number's parts; for any other type, itself.
template <class T>
using RealOf = typename detail::RealType<T>::Type;

namespace detail {

LLAS_INLINE constexpr Index ceil_div(Index value, Index divisor) {
  return (value + divisor - 1) / divisor;
}
LLAS_INLINE constexpr Index round_up(Index value, Index step) {
  return ceil_div(value, step) * step;
}

/// std::min and std::max for kernels, which keep clear of the standard library.
LLAS_INLINE constexpr Index at_most(Index value, Index limit) {
  return value < limit ? value : limit;
}
LLAS_INLINE constexpr Index at_least(Index value, Index limit) {
  return value < limit ? limit : value;
}

/// std::abs for any type, without the cost of including its header.
template <Number T>
constexpr T magnitude(T value) {
  if constexpr (std::same_as<T, float>) return __builtin_fabsf(value);  // which needs no branch
  if constexpr (std::same_as<T, double>) return __builtin_fabs(value);
  if constexpr (std::is_signed_v<T>) return static_cast<T>(value < 0 ? -value : value + 0);
  return value;
}

template <class T>
inline constexpr Index bytes_of = sizeof(T);

inline constexpr Index cache_line_bytes = 64;

}  // namespace detail
}  // namespace llas
