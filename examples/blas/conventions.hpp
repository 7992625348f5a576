// How Fortran and CBLAS each pass a routine's parameters, and how those are read.
#pragma once

#include <complex>
#include <concepts>
#include <cstddef>

#include "blas/call.hpp"
#include "blas/level1.hpp"

namespace blas {

/// Each choice of an option: Fortran's letter, and the value of CBLAS's enumerator.
template <class Option>
struct Choice {
  char letter;
  int code;
  Option value;
};
template <class Option>
inline constexpr std::nullptr_t choices{};
template <>
inline constexpr Choice<Order> choices<Order>[] = {{'R', 101, Order::row_major},
                                                   {'C', 102, Order::column_major}};
template <>
inline constexpr Choice<Trans> choices<Trans>[] = {
    {'N', 111, Trans::none}, {'T', 112, Trans::transpose}, {'C', 113, Trans::conjugate_transpose}};
template <>
inline constexpr Choice<Uplo> choices<Uplo>[] = {{'U', 121, Uplo::upper}, {'L', 122, Uplo::lower}};
template <>
inline constexpr Choice<Diag> choices<Diag>[] = {{'N', 131, Diag::non_unit},
                                                 {'U', 132, Diag::unit}};
template <>
inline constexpr Choice<Side> choices<Side>[] = {{'L', 141, Side::left}, {'R', 142, Side::right}};

template <class P>
concept Option = std::is_enum_v<P> || std::same_as<P, Trans> || std::same_as<P, Placed<Trans>>;
template <class P>
concept Number = std::floating_point<P> || llas::Complex<P>;

/// gfortran passes everything by address. The lengths of strings follow the last argument, but C
/// callers leave them out, so they are not declared: only an option's first letter counts.
struct Fortran {
  template <class P>
  using Raw = std::conditional_t<
      std::is_pointer_v<P>, P,
      const std::conditional_t<Option<P>, char, std::conditional_t<Number<P>, P, Int>>*>;

  static Int result(Ordinal place) { return static_cast<Int>(place.value); }
  static __complex__ float result(std::complex<float> z) {
    return __builtin_bit_cast(__complex__ float, z);
  }
  static __complex__ double result(std::complex<double> z) {
    return __builtin_bit_cast(__complex__ double, z);
  }
  static auto result(std::floating_point auto value) { return value; }
};

/// CBLAS passes only arrays and complex numbers by address, and counts from 0.
struct Cblas {
  template <class P>
  using Raw = std::conditional_t<
      std::is_pointer_v<P> || std::floating_point<P>, P,
      std::conditional_t<Option<P>, int, std::conditional_t<Number<P>, const P*, Int>>>;

  static std::size_t result(Ordinal place) { return core::at_least(place.value - 1, 0); }
  static auto result(Number auto value) { return value; }
};

constexpr char upper_case(char c) { return c >= 'a' && c <= 'z' ? static_cast<char>(c - 32) : c; }

/// The parameter of type P that the caller passed as `raw`.
template <class P, class Raw>
LLAS_INLINE P read(Call& call, int position, Raw raw) {
  if constexpr (std::is_pointer_v<Raw> && !std::is_pointer_v<P>) {
    return read<P>(call, position, *raw);
  } else if constexpr (std::same_as<P, Placed<Trans>>) {
    return {read<Trans>(call, position, raw), position};
  } else if constexpr (Option<P>) {
    for (const Choice<P>& choice : choices<P>) {
      if (std::same_as<Raw, char> ? choice.letter == upper_case(raw) : choice.code == raw)
        return choice.value;
    }
    call.require(false, position);
    return choices<P>[0].value;
  } else if constexpr (std::same_as<P, Placed<Index>>) {
    return {raw, position};
  } else if constexpr (std::same_as<P, Size> || std::same_as<P, Length>) {
    call.require(raw >= 0 || std::same_as<P, Length>, position);
    return {core::at_least(raw, 0)};
  } else {
    return raw;
  }
}

}  // namespace blas
