/// @file
/// Small text routines for the file formats. None depends on the locale.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <cwchar>
#include <locale>
#include <span>
#include <string>
#include <string_view>

#include "llas/core/detail/warnings.hpp"

LLAS_BEGIN_QUIET

namespace llas {
namespace detail {

inline std::string_view as_text(std::span<const std::byte> bytes) {
  return {reinterpret_cast<const char*>(bytes.data()), bytes.size()};
}

inline std::string_view skip_space(std::string_view text) {
  return text.substr(std::min(text.find_first_not_of(" \t\r\n"), text.size()));
}

inline std::string_view skip_byte_order_mark(std::string_view text) {
  constexpr std::string_view mark = "\xEF\xBB\xBF";
  return text.starts_with(mark) ? text.substr(mark.size()) : text;
}

inline char ascii_lower(char c) {
  return c >= 'A' && c <= 'Z' ? static_cast<char>(c - 'A' + 'a') : c;
}

inline bool starts_with_any_case(std::string_view text, std::string_view lower_case_prefix) {
  const std::string_view start = text.substr(0, lower_case_prefix.size());
  return std::equal(start.begin(), start.end(), lower_case_prefix.begin(), lower_case_prefix.end(),
                    [](char c, char lower) { return ascii_lower(c) == lower; });
}

inline bool equals_any_case(std::string_view text, std::string_view lower_case) {
  return text.size() == lower_case.size() && starts_with_any_case(text, lower_case);
}

/// The length of the UTF-8 character that starts `text`, or 0 if it is malformed.
inline std::size_t utf8_length(std::string_view text) {
  using Utf8 = std::codecvt<char32_t, char8_t, std::mbstate_t>;
  static const Utf8& utf8 = std::use_facet<Utf8>(std::locale::classic());
  const auto* first = reinterpret_cast<const char8_t*>(text.data());
  std::mbstate_t state{};
  const int length = utf8.length(state, first, first + text.size(), 1);
  const bool surrogate = length == 3 && first[0] == 0xED && first[1] >= 0xA0;  // GCC 12 admits them
  return surrogate ? 0 : static_cast<std::size_t>(length);
}

/// Whether the first eight bytes are ASCII, which spares a large file a call for each character.
inline bool starts_with_ascii_word(std::string_view text) {
  std::uint64_t word = 0;
  if (text.size() < sizeof word) return false;
  std::memcpy(&word, text.data(), sizeof word);
  return (word & 0x8080808080808080) == 0;
}

inline bool is_utf8(std::string_view text) {
  while (!text.empty()) {
    const std::size_t length =
        starts_with_ascii_word(text) ? sizeof(std::uint64_t) : utf8_length(text);
    if (length == 0) return false;
    text.remove_prefix(length);
  }
  return true;
}

}  // namespace detail

/// `text` made safe for a terminal: control codes and malformed UTF-8 are spelled out as bytes.
inline std::string printable(std::string_view text) {
  constexpr std::string_view digits = "0123456789abcdef";
  std::string result;
  while (!text.empty()) {
    const auto lead = static_cast<unsigned char>(text.front());
    const std::size_t length = detail::utf8_length(text);
    const bool plain = length > 0 && lead >= 0x20 && lead != 0x7F &&
                       (lead != 0xC2 || static_cast<unsigned char>(text[1]) >= 0xA0);
    if (plain) {
      result += text.substr(0, length);
    } else {
      result += {'\\', 'x', digits[lead / 16], digits[lead % 16]};
    }
    text.remove_prefix(plain ? length : 1);
  }
  return result;
}

namespace detail {

inline std::string quote(std::string_view text) { return '\'' + printable(text) + '\''; }

/// quote() for a file's own text, which may be of any length.
inline std::string quote_start(std::string_view text) {
  constexpr std::size_t most = 200;
  return quote(text.substr(0, most)) + (text.size() > most ? "..." : "");
}

/// The first of a file's names, quoted, for a message about a name that is not among them.
inline std::string quote_list(std::span<const std::string> names) {
  constexpr std::size_t most = 12;
  std::string list = names.empty() ? "none" : "";
  for (const std::string& name : names.first(std::min(names.size(), most))) {
    list.append(list.empty() ? "" : ", ").append(quote_start(name));
  }
  return names.size() > most ? list + ", ..." : list;
}

}  // namespace detail
}  // namespace llas

LLAS_END_QUIET
