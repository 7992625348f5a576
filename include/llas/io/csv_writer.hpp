/// @file
/// Writes CSV files. Include it through csv.hpp.
#pragma once

#include <algorithm>
#include <charconv>
#include <cmath>
#include <concepts>
#include <cstddef>
#include <string>
#include <string_view>

#include "llas/core/detail/warnings.hpp"

LLAS_BEGIN_QUIET

#include "llas/core/error.hpp"
#include "llas/io/atomic_file.hpp"
#include "llas/io/csv_options.hpp"
#include "llas/io/detail/csv/names.hpp"
#include "llas/io/detail/csv/numbers.hpp"
#include "llas/io/detail/parse_number.hpp"
#include "llas/io/text.hpp"
#include "llas/tensor/tensor.hpp"

namespace llas {
namespace detail::csv {

inline void check_save(const Shape& shape, const CsvSaveOptions& options) {
  if (shape.rank() < 1 || shape.rank() > 2)
    fail("save_csv: shape ", shape, " has neither one axis nor two");
  const Index columns = shape.rank() == 1 ? 1 : shape[1];
  if (columns == 0) fail("save_csv: shape ", shape, " has no columns");
  if (!options.header.empty() && std::ssize(options.header) != columns) {
    fail("save_csv: the header has ", options.header.size(), " names for ", columns, " columns");
  }
  if (std::string_view(",;\t| ").find(options.separator) == std::string_view::npos) {
    fail("save_csv: the separator ", quote({&options.separator, 1}),
         " is not a comma, a semicolon, a tab, a bar or a space");
  }
  if (options.decimal_mark != '.' && options.decimal_mark != ',')
    fail("save_csv: decimal_mark is neither '.' nor ','");
  for (const std::string& name : options.header) {
    if (trimmed(name).empty()) fail("save_csv: a column's name is empty");
    if (!is_utf8(name) || name.find('\0') != name.npos)
      fail("save_csv: the name ", quote(name), " is not UTF-8 text");
  }
}

inline bool is_plain_name(std::string_view name) {
  const auto is_plain = [](char c) { return is_letter(c) || is_digit(c) || c == '_' || c == '.'; };
  return is_letter(name[0]) && std::all_of(name.begin(), name.end(), is_plain) && is_text(name) &&
         !may_hide_number(name);
}

/// If any name needs quotes, all get them, which also marks a name such as 2019 as text.
inline std::string format_header(const CsvSaveOptions& options) {
  const bool quotes = !std::all_of(options.header.begin(), options.header.end(), is_plain_name);
  std::string line;
  for (const std::string& name : options.header) {
    line.append(quotes ? "\"" : "").append(needs_apostrophe(name) ? "'" : "");
    for (const char c : name) line.append(c == '"' ? 2 : 1, c);
    line.append(quotes ? "\"" : "") += options.separator;
  }
  if (!line.empty()) line.back() = '\n';
  return line;
}

/// Appends the fewest digits that read back as `value`.
template <RealElement T>
void append_number(std::string& text, T value) {
  char digits[32];
  char* const end = digits + sizeof digits;
  if constexpr (std::integral<T>) {
    text.append(digits, std::to_chars(digits, end, +value).ptr);
  } else if (std::isnan(static_cast<double>(value))) {
    text += "nan";
  } else if (value == 0 && std::signbit(static_cast<double>(value))) {
    text += "-0.0";  // as -0,5 would pass for one number
  } else if constexpr (Real<T>) {
    text.append(digits, std::to_chars(digits, end, value).ptr);
  } else {
    // std::to_chars has no 16-bit types, and would give the digits that a float needs.
    double rounded = 0;
    for (int precision = 1; convert_element<T>(rounded).bits != value.bits; ++precision) {
      const auto exact = static_cast<double>(value);
      parse_number(digits,
                   std::to_chars(digits, end, exact, std::chars_format::general, precision).ptr,
                   rounded);
    }
    append_number(text, rounded);
  }
}

/// Whether load_csv() could not tell the first row from a header of column numbers or of years.
template <RealElement T>
bool starts_like_numbered_header(const Tensor<T>& table) {
  if (table.shape(0) < 2) return false;
  std::string text;
  for (const T value : table.slice(0, 0, 2)) {
    append_number(text, value);
    text += ',';
  }
  Row first;
  Tokeniser(text, ',').read(first);
  const Row second{.cells{first.cells.begin() + table.shape(1), first.cells.end()}};
  first.cells.resize(table.shape(1));
  return may_number_columns(first, second);
}

}  // namespace detail::csv

/// Saves a matrix, or a vector as one column, atomically. Each number has the fewest digits that
/// read back as the same value, whatever the locale.
template <RealElement T>
void save_csv(const std::string& path, const Tensor<T>& x, const CsvSaveOptions& options = {}) {
  constexpr std::size_t piece_bytes = std::size_t{1} << 16;
  detail::csv::check_save(x.shape(), options);
  const Tensor<T> table = x.rank() == 1 ? x.unsqueeze(1) : x;
  const Index columns = table.shape(1);
  // A plus sign changes no value, and no header has one.
  const bool marks_first_row = options.header.empty() && options.separator != ' ' &&
                               detail::csv::starts_like_numbered_header(table);
  const bool comma_needs_quotes =
      options.separator == ',' || options.separator == ' ' || columns == 1;
  AtomicFile file(path);
  std::string text = detail::csv::format_header(options);
  for (Index row = 0; row < table.shape(0); ++row) {
    for (Index column = 0; column < columns; ++column) {
      const std::size_t start = text.size();
      detail::csv::append_number(text, table(row, column));
      if (marks_first_row && row == 0 && column == columns - 1) text.insert(start, 1, '+');
      if (const std::size_t point = options.decimal_mark == ',' ? text.find('.', start) : text.npos;
          point != text.npos) {
        text[point] = ',';
        if (comma_needs_quotes) text.insert(start, 1, '"') += '"';
      }
      text += column + 1 < columns ? options.separator : '\n';
      if (text.size() < piece_bytes) continue;
      file.write(text);
      text.clear();
    }
  }
  file.write(text);
  file.commit();
}

}  // namespace llas

LLAS_END_QUIET
