/// @file
/// The types that a tensor can hold, and conversion between them.
#pragma once

#include <concepts>
#include <limits>

#include "llas/core/half.hpp"
#include "llas/core/types.hpp"

namespace llas {

/// What a tensor can hold: float, double, the integers, bool, Float16 and BFloat16.
template <class T>
concept Element = Real<T> || Half<T> || (std::integral<T> && !std::is_const_v<T>);

namespace detail {

/// static_cast, but defined for every value: a float that no `To` can hold saturates, and NaN
/// becomes the integer 0.
template <Element To, Element From>
constexpr To convert_element(From value) {
  if constexpr (std::same_as<To, From>) {
    return value;
  } else if constexpr (Half<From>) {
    return convert_element<To>(static_cast<float>(value));
  } else if constexpr (Half<To>) {
    return To(static_cast<float>(value));
  } else if constexpr (std::same_as<To, bool>) {
    return value != 0;
  } else if constexpr (Real<From> && std::integral<To>) {
    using Limits = std::numeric_limits<To>;
    if (value >= static_cast<From>(Limits::max())) return Limits::max();
    if (value <= static_cast<From>(Limits::min())) return Limits::min();
    return __builtin_isnan(value) ? To{0} : static_cast<To>(value);
  } else {
    return static_cast<To>(value);
  }
}

}  // namespace detail
}  // namespace llas
