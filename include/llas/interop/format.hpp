/// @file
/// Lets std::format and std::print format tensors and shapes. The specification applies to each
/// element, as in `std::format("{:.3f}", x)`.
#pragma once

#include <format>

#include "llas/core/detail/warnings.hpp"

LLAS_BEGIN_QUIET

#include "llas/interop/detail/formatter.hpp"

namespace llas::detail {

struct StandardLibrary {
  template <class T>
  using Formatter = std::formatter<T>;
  using Error = std::format_error;

  template <class T>
    requires std::is_arithmetic_v<T>
  static std::string format(const std::string& pattern, T value) {
    return std::vformat(pattern, std::make_format_args(value));
  }
};

}  // namespace llas::detail

/// @cond
template <llas::Element T>
struct std::formatter<llas::Tensor<T>>
    : llas::detail::TensorFormatter<T, llas::detail::StandardLibrary> {};
template <std::derived_from<llas::IndexList> List>
struct std::formatter<List> : llas::detail::IndexListFormatter<llas::detail::StandardLibrary> {};

// Both have begin() and end(), so C++23's formatter of ranges would compete for them.
#ifdef __cpp_lib_format_ranges
template <llas::Element T>
inline constexpr std::range_format std::format_kind<llas::Tensor<T>> = std::range_format::disabled;
template <std::ranges::input_range List>
  requires std::same_as<List, std::remove_cvref_t<List>> && std::derived_from<List, llas::IndexList>
inline constexpr std::range_format std::format_kind<List> = std::range_format::disabled;
#endif
/// @endcond

LLAS_END_QUIET
