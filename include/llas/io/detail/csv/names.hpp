/// @file
/// Column names: how a cell holds one, and what tells one from a damaged number.
#pragma once

#include <algorithm>
#include <cstddef>
#include <string>
#include <string_view>

#include "llas/io/detail/csv/numbers.hpp"
#include "llas/io/detail/csv/tokeniser.hpp"

namespace llas::detail::csv {

/// Whether a name needs an apostrophe in front for a spreadsheet to take it as text. One that
/// starts with an apostrophe gets another, so that it can be taken off again.
inline bool needs_apostrophe(std::string_view name) {
  const bool is_number_despite_quotes = name.find_first_of(", ") != name.npos && is_number(name);
  return name.find_first_of("=+-@ \t\r\n'") == 0 || is_number_despite_quotes;
}

inline std::string name_in(const Cell& cell) {
  std::string_view text = cell.is_quoted ? trimmed(cell.text) : cell.text;
  if (text.starts_with('\'') && needs_apostrophe(text.substr(1))) text.remove_prefix(1);
  std::string name;
  for (std::size_t i = 0; i < text.size(); i += cell.is_quoted && text[i] == '"' ? 2 : 1)
    name += text[i];
  return name;
}

inline bool is_text(std::string_view text) { return !is_missing(text) && !is_number(text); }

/// Whether text may be a number with a fault, as `1..5`, `$12`, `3kg`, `?` and `#DIV/0!` are.
inline bool resembles_number(std::string_view text) {
  if (text.empty() || is_letter(text[0])) return false;
  if (text[0] == '#' && (text.ends_with('!') || text.ends_with('?'))) return true;
  const auto starts_wide_character = [](char c) { return static_cast<unsigned char>(c) >= 0xC0; };
  const auto digits = std::count_if(text.begin(), text.end(), is_digit);
  const auto letters = std::count_if(
      text.begin(), text.end(), [&](char c) { return is_letter(c) || starts_wide_character(c); });
  return digits > 0 ? letters <= digits + 1 : letters == 0;
}

/// The stricter test, for a cell with no neighbours to vouch for it: `about 5`, `O.5` and `x1.5`
/// fail it too, but `x1` and `CO2` pass.
inline bool may_hide_number(std::string_view text) {
  if (text.empty()) return false;
  const bool starts_like_digit = text.find_first_of("OolI") == 0;
  const bool stray_first_letter =
      is_number(text.substr(1)) && (starts_like_digit || text.size() > 2);
  return resembles_number(text) || stray_first_letter ||
         is_number(text.substr(text.rfind(' ') + 1)) || is_number(text.substr(0, text.find(' ')));
}

/// Whether the cells from `column` on are the integers from `first` up.
inline bool counts_from(const Row& row, Index column, Index first) {
  for (Index i = column; i < row.extent(); ++i) {
    if (row.text(i) != std::to_string(first + i - column)) return false;
  }
  return column < row.extent();
}

/// Whether the last two numbers are years, one soon after the other.
inline bool ends_with_years(const Row& row) {
  const Index last = row.extent() - 1;
  Index earlier = 0;
  Index later = 0;
  return last > 0 && parse_whole(row.text(last - 1), earlier) &&
         parse_whole(row.text(last), later) && earlier >= 1800 && earlier <= 2200 &&
         later > earlier && later <= earlier + 10;
}

/// Whether a row could be pandas' `0,1,2`, or years, rather than data like the row below.
inline bool may_number_columns(const Row& row, const Row& below) {
  if (!counts_from(row, 0, 0)) return ends_with_years(row) && !ends_with_years(below);
  const bool has_reals = below.text(0).find_first_of(".,") != std::string_view::npos;
  return row.extent() > 1 ? !counts_from(below, 0, row.extent()) : has_reals;
}

}  // namespace llas::detail::csv
