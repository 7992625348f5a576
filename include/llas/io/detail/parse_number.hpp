/// @file
/// std::from_chars, also for the reals, which libc++ lacks before version 20.
#pragma once

#include <algorithm>
#include <charconv>
#include <cmath>
#include <concepts>
#include <cstdint>
#include <cstdlib>
#include <limits>
#include <string>
#include <string_view>
#include <system_error>

#include "llas/core/types.hpp"
#include "llas/io/text.hpp"

namespace llas::detail {

inline bool is_digit(char c) { return c >= '0' && c <= '9'; }

inline std::string_view take_digits(std::string_view& text) {
  const std::string_view digits(text.begin(), std::find_if_not(text.begin(), text.end(), is_digit));
  text.remove_prefix(digits.size());
  return digits;
}

/// Removes an exponent such as `e-3` from the start of `text`, and gives its value, or 0.
inline std::int64_t take_exponent(std::string_view& text) {
  if (!starts_with_any_case(text, "e")) return 0;
  const bool negative = text.substr(1).starts_with('-');
  std::string_view rest = text.substr(negative || text.substr(1).starts_with('+') ? 2 : 1);
  const std::string_view digits = take_digits(rest);
  if (digits.empty()) return 0;
  text = rest;
  std::int64_t exponent = std::int64_t{1} << 62;  // which stays if the digits overflow
  std::from_chars(digits.data(), digits.data() + digits.size(), exponent);
  exponent = std::min(exponent, std::int64_t{1} << 62);
  return negative ? -exponent : exponent;
}

/// std::from_chars by way of std::strtod, apart from `nan(payload)`. No locale misreads 1500e-3, so
/// that is how 1.500 is passed on.
template <Real T>
std::from_chars_result parse_with_strtod(const char* first, const char* last, T& value) {
  std::string_view rest(first, last);
  const T sign = rest.starts_with('-') ? -1 : 1;
  if (sign < 0) rest.remove_prefix(1);
  for (const std::string_view word : {"infinity", "inf", "nan"}) {
    if (!starts_with_any_case(rest, word)) continue;
    using Limits = std::numeric_limits<T>;
    value = std::copysign(word == "nan" ? Limits::quiet_NaN() : Limits::infinity(), sign);
    return {rest.data() + word.size(), std::errc{}};
  }
  std::string digits(take_digits(rest));
  const auto whole_digits = std::ssize(digits);
  if (rest.starts_with('.')) {
    rest.remove_prefix(1);
    digits += take_digits(rest);
  }
  if (digits.empty()) return {first, std::errc::invalid_argument};
  const bool is_zero = digits.find_first_not_of('0') == digits.npos;
  const std::int64_t exponent = take_exponent(rest) - (std::ssize(digits) - whole_digits);
  digits.append("e").append(std::to_string(exponent));
  const auto size = static_cast<T>(std::same_as<T, float> ? std::strtof(digits.c_str(), nullptr)
                                                          : std::strtod(digits.c_str(), nullptr));
  if (std::isinf(size) || (size == 0 && !is_zero))
    return {rest.data(), std::errc::result_out_of_range};
  value = std::copysign(size, sign);
  return {rest.data(), std::errc{}};
}

template <Number T>
std::from_chars_result parse_number(const char* first, const char* last, T& value) {
  if constexpr (requires { std::from_chars(first, last, value); }) {
    return std::from_chars(first, last, value);
  } else {
    return parse_with_strtod(first, last, value);
  }
}

}  // namespace llas::detail
