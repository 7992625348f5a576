/// @file
/// Finds a CSV file's separator from its first rows.
#pragma once

#include <algorithm>
#include <cstddef>
#include <optional>
#include <span>
#include <string_view>
#include <tuple>

#include "llas/core/error.hpp"
#include "llas/io/csv_options.hpp"
#include "llas/io/detail/csv/numbers.hpp"
#include "llas/io/detail/csv/tokeniser.hpp"

namespace llas::detail::csv {

/// Whether the first `rows` rows, of `bytes` in all, are enough to judge a file by.
inline bool is_full_sample(Index rows, std::size_t bytes) {
  return rows >= 200 || (rows >= 8 && bytes >= std::size_t{1} << 16);
}

inline bool can_separate(char c) {
  const bool in_cells = is_digit(c) || is_letter(c) ||
                        std::string_view("\"#.+-()_").find(c) != std::string_view::npos;
  return c == '\t' || (c >= ' ' && c <= '~' && !in_cells);
}

/// How well a separator explains the first rows. Rows that it does not cut count for nothing.
struct SeparatorFit {
  Index number_characters = 0;  ///< The digits and letters in cells that are numbers.
  Index cut_rows = 0;
  Index numbers = 0;
  Index rows_with_numbers = 0;
  Index rows_of_numbers = 0;

  [[nodiscard]] auto rank() const { return std::tuple(number_characters, cut_rows, numbers); }

  void add(const Row& row) {
    constexpr std::size_t most_cells = 1000;
    Index row_numbers = 0;
    const std::span<const Cell> cells(row.cells.data(), std::min(row.cells.size(), most_cells));
    for (const Cell& cell : cells) {
      if (!is_number(cell.text)) continue;
      ++row_numbers;
      number_characters += std::count_if(cell.text.begin(), cell.text.end(),
                                         [](char c) { return is_digit(c) || is_letter(c); });
    }
    ++cut_rows;
    numbers += row_numbers;
    rows_with_numbers += row_numbers > 0 ? 1 : 0;
    rows_of_numbers += row_numbers == std::ssize(cells) ? 1 : 0;
  }
};

inline SeparatorFit measure_fit(const Tokeniser& start, char separator) {
  SeparatorFit fit;
  Tokeniser tokeniser = start.with_separator(separator);
  Row row;
  for (Index rows = 0; !is_full_sample(rows, start.rest().size() - tokeniser.rest().size());
       ++rows) {
    try {
      if (!tokeniser.read(row)) break;
    } catch (const Error&) {
      break;  // if the quotes are wrong with the right separator too, reading will say so
    }
    if (row.size() > 1 || separator == no_separator) fit.add(row);
  }
  return fit;
}

inline char detect_separator(const Tokeniser& start) {
  const SeparatorFit by_blanks = measure_fit(start, blanks);
  const SeparatorFit uncut = measure_fit(start, no_separator);
  // Blanks also stand inside text, so they count only where no other separator does.
  const Index rival_rows = std::max(by_blanks.rows_of_numbers, uncut.rows_of_numbers);
  char best = no_separator;
  SeparatorFit best_fit;
  for (const char separator : {'\t', ';', '|', ','}) {
    const SeparatorFit fit = measure_fit(start, separator);
    // Tabs are blanks too, so they must explain as many rows as all blanks do.
    const bool is_plausible =
        (separator != '\t' || fit.rows_with_numbers >= by_blanks.rows_of_numbers) &&
        2 * fit.rows_with_numbers >= rival_rows && 2 * fit.cut_rows >= by_blanks.rows_with_numbers;
    if (is_plausible && fit.rank() > best_fit.rank())
      std::tie(best, best_fit) = std::tie(separator, fit);
  }
  if (best != no_separator) return best;
  return by_blanks.rows_with_numbers + by_blanks.rows_of_numbers > uncut.rows_of_numbers
             ? blanks
             : no_separator;
}

/// Starts after the skipped lines and Excel's `sep=` line, with the file's separator.
inline Tokeniser start_table(std::string_view text, const CsvOptions& options) {
  Tokeniser start(text, no_separator);
  std::optional<char> separator = options.separator;
  Tokeniser ahead = start;
  std::string_view first_line = ahead.take_line();
  take_any(first_line, {"\""});
  if (starts_with_any_case(first_line, "sep=") && first_line.size() > 4 &&
      can_separate(first_line[4]) &&
      first_line.find_first_not_of("\",;\t ", 5) == first_line.npos) {
    separator = separator.value_or(first_line[4]);
    start = ahead;
  }
  while (start.line() <= options.skip_lines && !start.rest().empty()) start.take_line();
  return start.with_separator(separator ? *separator : detect_separator(start));
}

}  // namespace llas::detail::csv
