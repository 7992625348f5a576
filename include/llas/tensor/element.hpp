/// @file
/// The types that a tensor can hold, and conversion between them.
#pragma once

#include <concepts>
#include <cstdint>
#include <limits>
#include <utility>

#include "llas/core/detail/complex.hpp"
#include "llas/core/error.hpp"
#include "llas/core/half.hpp"
#include "llas/core/types.hpp"

namespace llas {

/// The elements that have an order: float, double, the integers, bool, Float16 and BFloat16.
template <class T>
concept RealElement = Real<T> || Half<T> || (std::integral<T> && !std::is_const_v<T>);

/// What a tensor can hold: those, std::complex<float> and std::complex<double>.
template <class T>
concept Element = RealElement<T> || (ComplexOfReal<T> && !std::is_const_v<T>);

namespace detail {

/// The way from a double to a 16-bit type: rounding to nearest twice could make a tie of what was
/// none.
constexpr float rounded_to_odd(double value) {
  const auto single = static_cast<float>(value);
  const std::uint32_t toward_zero =
      bits_of(single) - (magnitude(single) > magnitude(value) ? 1 : 0);
  return float_from_bits(toward_zero | (single != value ? 1 : 0));
}

/// static_cast, but defined for every value: a float that no `To` can hold saturates, and NaN
/// becomes the integer 0.
template <Element To, Element From>
constexpr To convert_element(From value) {
  if constexpr (std::same_as<To, From>) {
    return value;
  } else if constexpr (Complex<To>) {
    return {convert_element<RealOf<To>>(real_part(value)),
            convert_element<RealOf<To>>(imaginary_part(value))};
  } else if constexpr (Complex<From>) {
    static_assert(std::same_as<To, bool>,
                  "this would drop the imaginary parts; choose real(x), imag(x) or abs(x)");
    return value != From{};
  } else if constexpr (Half<From>) {
    return convert_element<To>(static_cast<float>(value));
  } else if constexpr (Half<To> && std::same_as<From, float>) {
    return To(value);
  } else if constexpr (Half<To>) {
    return To(rounded_to_odd(static_cast<double>(value)));
  } else if constexpr (std::same_as<To, bool>) {
    return value != 0;
  } else if constexpr (Real<From> && std::integral<To>) {
    // The bits are masked because GCC vectorises no conversion that a condition guards.
    using Limits = std::numeric_limits<To>;
    using Bits = std::conditional_t<sizeof(From) == 4, std::uint32_t, std::uint64_t>;
    const bool high = value >= static_cast<From>(Limits::max());
    const bool low = value <= static_cast<From>(Limits::min());
    const Bits kept = -static_cast<Bits>(!high & !low & (value == value));
    const auto whole =
        static_cast<To>(__builtin_bit_cast(From, __builtin_bit_cast(Bits, value) & kept));
    return static_cast<To>(whole | (high ? Limits::max() : To{0}) | (low ? Limits::min() : To{0}));
  } else {
    return static_cast<To>(value);
  }
}

/// convert_element for a value that the caller wrote. Throws if an integer would wrap around.
template <Element To, Element From>
To checked_element(const char* operation, From value) {
  const To result = convert_element<To>(value);
  if constexpr (std::integral<To> && std::integral<From> && !std::same_as<To, bool>) {
    if (std::cmp_not_equal(+result, +value))
      fail(operation, ": ", value, " does not fit the tensor's element type");
  }
  return result;
}

}  // namespace detail
}  // namespace llas
