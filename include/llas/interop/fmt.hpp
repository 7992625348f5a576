/// @file
/// Lets the fmt library format tensors and shapes. The specification applies to each element, as in
/// `fmt::format("{:.3f}", x)`.
#pragma once

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "llas/core/detail/warnings.hpp"

LLAS_BEGIN_QUIET

#include "llas/interop/detail/formatter.hpp"

namespace llas::detail {

struct FmtLibrary {
  template <class T>
  using Formatter = fmt::formatter<T>;
  using Error = fmt::format_error;

  template <class T>
    requires std::is_arithmetic_v<T>
  static std::string format(const std::string& pattern, T value) {
    return fmt::vformat(pattern, fmt::make_format_args(value));
  }
};

}  // namespace llas::detail

/// @cond
template <llas::Element T>
struct fmt::formatter<llas::Tensor<T>>
    : llas::detail::TensorFormatter<T, llas::detail::FmtLibrary> {};
template <std::derived_from<llas::IndexList> List>
struct fmt::formatter<List> : llas::detail::IndexListFormatter<llas::detail::FmtLibrary> {};

// Both have begin() and end(), so fmt's formatter of ranges would compete for them.
template <llas::Element T>
struct fmt::is_range<llas::Tensor<T>, char> : std::false_type {};
template <std::derived_from<llas::IndexList> List>
struct fmt::is_range<List, char> : std::false_type {};
/// @endcond

LLAS_END_QUIET
