/// @file
/// Tells a CSV file's titles and header from its data. A row that could be damaged data is not
/// passed over: it is read as data, or the file is refused.
#pragma once

#include <algorithm>
#include <cstddef>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <tuple>
#include <utility>
#include <variant>
#include <vector>

#include "llas/io/csv_options.hpp"
#include "llas/io/detail/csv/names.hpp"
#include "llas/io/detail/csv/numbers.hpp"
#include "llas/io/detail/csv/separator.hpp"
#include "llas/io/detail/csv/tokeniser.hpp"
#include "llas/io/text.hpp"

namespace llas::detail::csv {

/// The top of a table.
struct Heading {
  std::optional<Row> names;
  Tokeniser data;       ///< At the first row of data.
  Index cells_per_row;  ///< In most of the first rows, with any empty ones at the end.
};

inline bool has_number(const Row& row) {
  return std::any_of(row.cells.begin(), row.cells.end(),
                     [](const Cell& cell) { return is_number(cell.text); });
}

inline Index count_text(const Row& row) {
  return std::count_if(row.cells.begin(), row.cells.end(),
                       [](const Cell& cell) { return is_text(cell.text); });
}

class HeaderSearch {
 public:
  HeaderSearch(const Tokeniser& start, const CsvOptions& options)
      : options_(options), separator_(start.separator()) {
    Tokeniser tokeniser = start;
    places_.push_back(start);
    const Index stated_rows = options.header_rows.value_or(0);
    for (Row row;
         !is_full_sample(size() - stated_rows, start.rest().size() - tokeniser.rest().size()) &&
         tokeniser.read(row);) {
      rows_.push_back(row);
      places_.push_back(tokeniser);
    }
    if (size() <= stated_rows) fail<ErrorKind::bad_file>("it has no rows of data");
    find_typical_row(stated_rows);
  }

  [[nodiscard]] Heading find() const {
    if (options_.header_rows)
      return heading(*options_.header_rows > 0 ? 0 : none, *options_.header_rows);
    if (const Index named = find_by_names(); named != none)
      return heading(named, after_units(named));
    Index first_data = 0;
    while (first_data < size() && is_heading_text(first_data)) ++first_data;
    const Index header = best_header(first_data);
    if (header != none) {
      require_sure_header(header, first_data);
      return heading(header, after_units(header));
    }
    if (first_data == size()) fail_without_data();
    for (Index i = 0; i < first_data; ++i) require_title(i);
    require_no_decimal_commas(first_data);
    return is_numbered_header(first_data) ? heading(first_data, first_data + 1)
                                          : heading(none, first_data);
  }

 private:
  static constexpr Index none = -1;

  [[nodiscard]] Index size() const { return std::ssize(rows_); }
  [[nodiscard]] const Row& typical() const { return rows_[typical_]; }

  /// A row of numbers with the commonest number of cells. Of those it has the most numbers.
  void find_typical_row(Index first) {
    std::map<Index, Index> rows_by_size;
    std::pair<Index, Index> best;
    typical_ = size() - 1;
    for (Index i = first; i < size(); ++i) {
      if (has_number(rows_[i])) ++rows_by_size[rows_[i].size()];
    }
    for (Index i = size() - 1; i >= first; --i) {
      const Row& row = rows_[i];
      const std::pair rank(rows_by_size[row.size()], row.filled() - count_text(row));
      if (rank > best) std::tie(best, typical_) = std::tie(rank, i);
    }
    for (Index i = first; i < size(); ++i) {
      if (rows_[i].size() == typical().size() && has_number(rows_[i]))
        width_ = std::max(width_, rows_[i].extent());
    }
    width_ = std::max({width_, typical().extent(), Index{1}});
    has_text_column_ = count_text(typical()) > 0;
  }

  [[nodiscard]] Heading heading(Index header, Index first_data) const {
    if (first_data == size()) fail_without_data();
    const std::optional<Row> names =
        header == none ? commented_names(rows_[first_data]) : rows_[header];
    return {names, places_[first_data], typical().size()};
  }

  [[noreturn]] void fail_without_data() const {
    fail<ErrorKind::bad_file>("it has no row of numbers up to line ", rows_.back().line,
                              ", which starts with ", quote_start(rows_.back().text(0)));
  }

  [[noreturn]] static void fail_unsure(const Row& row, std::string_view cell) {
    fail_at(row.line, "the row with ", quote_start(cell),
            " could be a title, a header or data; correct it, or set skip_lines or header_rows");
  }

  /// numpy.savetxt writes its header as a comment.
  [[nodiscard]] std::optional<Row> commented_names(const Row& first_data) const {
    Row names;
    const bool may_leave_quote_open = first_data.comment.find('"') != std::string_view::npos;
    if (may_leave_quote_open || !Tokeniser(first_data.comment, separator_).read(names) ||
        names.extent() != width_ || count_text(names) != width_) {
      return std::nullopt;
    }
    return names;
  }

  /// Columns that are chosen by name show which row is the header, even if the names are numbers.
  [[nodiscard]] Index find_by_names() const {
    const auto named = std::find_if(
        options_.columns.begin(), options_.columns.end(),
        [](const CsvColumn& column) { return std::holds_alternative<std::string>(column); });
    if (named == options_.columns.end()) return none;
    const auto is_wanted = [&](const Cell& cell) {
      return name_in(cell) == std::get<std::string>(*named);
    };
    for (Index i = 0; i < size(); ++i) {
      const Row& row = rows_[i];
      if (has_number(row) && row.size() >= width_ &&
          std::any_of(row.cells.begin(), row.cells.end(), is_wanted))
        return i;
      if (!is_heading_text(i) || (could_be_header(i) && row.filled() >= width_)) break;
    }
    return none;
  }

  /// Writers that quote text and not numbers thereby mark a name such as "2019" as text.
  [[nodiscard]] bool is_quoted_as_text(Index i) const {
    const auto is_marked = [&](const Cell& cell) {
      const bool needs_quotes =
          cell.text.find(',') != cell.text.npos || cell.text.find(separator_) != cell.text.npos;
      return cell.is_quoted && !(needs_quotes && is_number(cell.text));
    };
    const auto is_bare_number = [](const Cell& cell) {
      return !cell.is_quoted && is_number(cell.text);
    };
    const Row& row = rows_[i];
    return i + 1 < size() && row.extent() > 0 &&
           std::all_of(row.cells.begin(), row.cells.end(), is_marked) &&
           std::any_of(rows_[i + 1].cells.begin(), rows_[i + 1].cells.end(), is_bare_number);
  }

  /// Whether a row is text, a sentence above numbers that blanks separate, or a detail such as
  /// `Year,2024` with a header below.
  [[nodiscard]] bool is_heading_text(Index i) const {
    const Row& row = rows_[i];
    if (is_quoted_as_text(i)) return true;
    const Index texts = count_text(row);
    if (!has_number(row)) return texts > 0;
    if (separator_ == blanks && !has_text_column_ && texts > 1) {
      const auto is_sound = [](const Cell& cell) {
        return is_number(cell.text) || !has_digit(cell.text);
      };
      return is_text(row.text(0)) &&
             (row.size() != width_ || std::all_of(row.cells.begin(), row.cells.end(), is_sound));
    }
    if (row.filled() == width_ || !is_text(row.text(0)) || resembles_number(row.text(0)))
      return false;
    for (Index below = i + 1; below < typical_; ++below) {
      if (!has_number(rows_[below]) && rows_[below].filled() >= width_) return true;
    }
    return false;
  }

  [[nodiscard]] bool could_be_header(Index i) const {
    const Row& row = rows_[i];
    if (has_number(row) && !is_quoted_as_text(i)) return false;
    return row.size() >= width_ && row.extent() <= typical().size() &&
           (width_ == 1 || (row.filled(1) > 0 && row.filled() >= std::min(width_ - 1, Index{2})));
  }

  /// The first of the fullest rows. Where all data are numbers, a gap sets a title apart.
  [[nodiscard]] Index best_header(Index first_data) const {
    Index best = none;
    for (Index i = 0; i < first_data; ++i) {
      if (!could_be_header(i)) continue;
      const bool below_title =
          rows_[i].follows_gap && !has_text_column_ && i + 1 < size() && !rows_[i + 1].follows_gap;
      if (best == none || rows_[i].filled(1) + (below_title ? 1 : 0) > rows_[best].filled(1))
        best = i;
    }
    return best;
  }

  /// Passes over a row such as `(m),[s]` below the header.
  [[nodiscard]] Index after_units(Index header) const {
    const auto is_unit = [](const Cell& cell) {
      const std::string_view text = cell.text;
      const bool bracketed = (text.starts_with('(') && text.ends_with(')')) ||
                             (text.starts_with('[') && text.ends_with(']'));
      return text.empty() || (bracketed && !is_digit(text[1]) && text[1] != '.' &&
                              std::any_of(text.begin(), text.end(), is_letter));
    };
    const Index next = header + 1;
    const bool has_units = next < size() && rows_[next].extent() > 0 &&
                           std::all_of(rows_[next].cells.begin(), rows_[next].cells.end(), is_unit);
    return has_units ? next + 1 : next;
  }

  /// Throws unless some cell that stands above numbers is clearly a name.
  void require_sure_header(Index header, Index first_data) const {
    require_no_damaged_rows(header);
    if (is_quoted_as_text(header) || first_data == size()) return;
    const Row& row = rows_[header];
    std::vector<std::string_view> above_numbers;
    for (Index i = 0; i < width_; ++i) {
      if (!is_text(typical().text(i)) && is_text(row.text(i))) above_numbers.push_back(row.text(i));
    }
    const auto is_doubtful = above_numbers.size() == 1 ? may_hide_number : resembles_number;
    const bool lacks_values = above_numbers.size() == 1 && count_text(row) < row.filled();
    if (lacks_values || std::all_of(above_numbers.begin(), above_numbers.end(), is_doubtful)) {
      // Text above text and nothing above numbers is a row of data that lacks its values.
      fail_unsure(row, above_numbers.empty() ? row.text(0) : above_numbers.front());
    }
  }

  static bool is_damaged_number(const Cell& cell) {
    return has_digit(cell.text) && resembles_number(cell.text);
  }

  void require_no_damaged_rows(Index count) const {
    for (Index i = 0; i < count; ++i) {
      const Row& row = rows_[i];
      if (row.size() >= width_ &&
          std::all_of(row.cells.begin(), row.cells.begin() + width_, is_damaged_number))
        fail_unsure(row, row.text(0));
    }
  }

  /// Throws if a row above a table with no header may be more than a title.
  void require_title(Index i) const {
    const Row& row = rows_[i];
    if (separator_ != blanks && row.filled() > 1) {
      fail_at(row.line, "it has ", row.extent(), " names, but line ", typical().line, " has ",
              width_, " cells; if it is a title, set skip_lines");
    }
    const Cell& cell = row.cells[separator_ == blanks ? 0 : row.extent() - 1];
    const bool has_row_shape = row.size() >= width_;
    const bool may_hold_value =
        separator_ != blanks && !rows_[i + 1].follows_gap && may_hide_number(cell.text);
    if (is_damaged_number(cell) || (has_row_shape && (has_text_column_ || may_hold_value)))
      fail_unsure(row, cell.text);
  }

  /// Rows such as `1,5` may be one column if one name stands above them, or if some are spelled as
  /// integers are not, as `1,05` and `-0,5` are.
  void require_no_decimal_commas(Index first_data) const {
    if (separator_ != ',' || options_.separator) return;
    const auto is_spelled_as_real = [](const Row& row) {
      return row.text(0) == "-0" || (row.text(1).size() > 1 && row.text(1).starts_with('0'));
    };
    const bool has_one_name =
        first_data > 0 && rows_[first_data - 1].size() == 1 && !rows_[first_data].follows_gap;
    if (!has_one_name && std::none_of(rows_.begin() + first_data, rows_.end(), is_spelled_as_real))
      return;
    std::string joined;
    std::string plain;
    for (Index i = first_data; i < size(); ++i) {
      joined = rows_[i].text(0);
      for (Index column = 1; column < rows_[i].size(); ++column)
        joined.append(",").append(rows_[i].text(column));
      if (rows_[i].cells[0].is_quoted || !respell(joined, ',', plain) ||
          joined.find('.') != joined.npos)
        return;
    }
    fail_at(rows_.back().line, quote_start(joined),
            " could be one number or several; set separator to ';' for one, or to ',' for several");
  }

  /// Whether a row of numbers is pandas' `,0,1,2` above an index. Throws if it could be a header of
  /// column numbers or of years, and could be data too.
  [[nodiscard]] bool is_numbered_header(Index i) const {
    const Row& row = rows_[i];
    if (separator_ == blanks || i + 1 == size()) return false;
    const Row& next = rows_[i + 1];
    bool is_doubtful = false;
    if (row.text(0).empty()) {
      const bool is_above_index = is_text(next.text(0)) || has_index_below(i);
      if (is_above_index && counts_from(row, 1, 0)) return true;
      is_doubtful = is_above_index || counts_from(row, 1, 0);
    } else {
      // With all columns read, such a first cell gets a plainer message.
      is_doubtful =
          !options_.columns.empty() && is_text(row.text(0)) && is_number(typical().text(0));
    }
    if (is_doubtful || may_number_columns(row, next)) {
      const std::string titles =
          i > 0 ? "skip_lines to " + std::to_string(row.line - 1) + " and " : "";
      fail_at(row.line, "its numbers could be the names of the columns; set ", titles,
              "header_rows to 1 if they are, or to 0 if they are data");
    }
    return false;
  }

  [[nodiscard]] bool has_index_below(Index header) const {
    for (Index i = header + 1; i < size(); ++i) {
      if (rows_[i].text(0) != std::to_string(i - header - 1)) return false;
    }
    return true;
  }

  const CsvOptions& options_;
  char separator_;
  std::vector<Row> rows_;
  std::vector<Tokeniser> places_;  ///< Before each row, and after the last.
  Index typical_ = 0;
  bool has_text_column_ = false;
  Index width_ = 0;  ///< The columns that the rows of numbers fill.
};

}  // namespace llas::detail::csv
