/// @file
/// Reads the rows below a CSV file's header.
#pragma once

#include <algorithm>
#include <charconv>
#include <cmath>
#include <concepts>
#include <cstddef>
#include <limits>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <utility>

#include "llas/core/dtype.hpp"
#include "llas/io/csv_options.hpp"
#include "llas/io/detail/csv/columns.hpp"
#include "llas/io/detail/csv/names.hpp"
#include "llas/io/detail/csv/numbers.hpp"
#include "llas/io/detail/csv/tokeniser.hpp"
#include "llas/tensor/tensor.hpp"

namespace llas::detail::csv {

/// The rows of data, without the footer, each with a cell for every column.
class DataRows {
 public:
  DataRows(const Tokeniser& start, const Columns& columns, std::optional<Index> footer_rows)
      : tokeniser_(start), columns_(columns), finds_footer_(!footer_rows) {
    if (!footer_rows || *footer_rows == 0) return;
    Tokeniser ahead = start;
    rows_left_ = -*footer_rows;
    for (Row row; ahead.read(row);) ++rows_left_;
  }

  /// No fewer than read() will give, and few enough that their cells would fit in the text.
  [[nodiscard]] Index most_rows() const {
    const std::string_view text = tokeniser_.rest();
    Index lines = 1;
    for (const char end : {'\n', '\r'}) {
      for (std::size_t i = text.find(end); i != text.npos; i = text.find(end, i + 1)) {
        lines += text.substr(i).starts_with("\r\n") ? 0 : 1;
      }
    }
    return std::min(lines, (std::ssize(text) + 1) / columns_.count());
  }

  bool read(Row& row) {
    if (rows_left_ <= 0) return false;
    const bool has_row = tokeniser_.read(row);
    if (!row.comment.empty() && !starts_with_number_ && !(has_row && is_number(row.text(0))))
      require_mere_comment(row);
    if (!has_row) return false;
    if (finds_footer_ && starts_with_number_ && is_note(row)) {
      if (only_notes_follow()) return false;
      fail_at(row.line, "the text ", quote_start(row.text(0)), " stands between rows of data");
    }
    --rows_left_;
    if (row.size() < columns_.count() ||
        (row.size() > columns_.count() && row.extent() > columns_.count())) {
      const Index cells = row.size() < columns_.count() ? row.size() : row.extent();
      fail_at(row.line, "it has ", cells, cells == 1 ? " cell" : " cells", ", but the table has ",
              columns_.count(), columns_.count() == 1 ? " column" : " columns", "; it starts with ",
              quote_start(row.text(0)));
    }
    starts_with_number_ = starts_with_number_ || is_number(row.text(0));
    return true;
  }

  /// As Tokeniser::read_bare_numbers().
  template <class Number>
  bool read_bare_numbers(std::span<Number> numbers) {
    if (rows_left_ <= 0 || !tokeniser_.read_bare_numbers(numbers)) return false;
    --rows_left_;
    starts_with_number_ = true;
    return true;
  }

  [[nodiscard]] const Tokeniser& place() const { return tokeniser_; }

 private:
  /// Where rows start with text, `# 2,5` may be one of them.
  void require_mere_comment(const Row& below) const {
    const char separator = tokeniser_.separator();
    const std::string_view comment = below.comment;
    const bool has_row_shape =
        separator != blanks &&
        std::count(comment.begin(), comment.end(), separator) + 1 == columns_.count();
    if (columns_.count() > 1 && has_row_shape &&
        is_number(comment.substr(comment.rfind(separator) + 1))) {
      fail_at(below.comment_line,
              "the comment could be a row of data; quote its first cell if it is, or remove it");
    }
  }

  /// Words alone on a line, such as `Source: a survey`, below a column of numbers.
  [[nodiscard]] bool is_note(const Row& row) const {
    if (columns_.count() == 1) return false;
    const std::string_view first = row.text(0);
    if (!is_text(first)) return false;
    const auto breaks =
        std::count_if(first.begin(), first.end(), [](char c) { return c == ' ' || c == ':'; });
    const bool is_prose = has_digit(first) ? is_letter(first[0]) && breaks > 1
                                           : first.size() > 2 && !first.starts_with('#');
    if (tokeniser_.separator() == blanks)
      return is_prose && row.size() != columns_.count() && !has_number(row);
    // In a column that is left out, text is no sign of a note.
    return is_prose && row.extent() == 1 &&
           (row.size() < columns_.count() || columns_.chosen().front() == 0);
  }

  [[nodiscard]] bool only_notes_follow() const {
    Tokeniser ahead = tokeniser_;
    for (Row row; ahead.read(row);) {
      if (!is_note(row)) return false;
    }
    return true;
  }

  Tokeniser tokeniser_;
  const Columns& columns_;
  bool finds_footer_;
  bool starts_with_number_ = false;
  Index rows_left_ = std::numeric_limits<Index>::max();
};

inline Notation survey_notation(const Tokeniser& start, DataRows rows, const Columns& columns,
                                std::optional<char> stated_mark) {
  Notation notation(start.rest(), start.separator(), stated_mark);
  for (Row row; !notation.is_settled() && rows.read(row);) {
    for (const Index column : columns.chosen()) notation.observe(row.cells[column].text, row.line);
  }
  return notation;
}

inline bool is_summary_label(std::string_view text) {
  text = text.substr(0, text.find_last_not_of(": ") + 1);
  return starts_with_any_case(text, "total ") ||
         is_one_of(text, {"total", "totals", "subtotal", "grand total", "sum", "all", "mean",
                          "average", "summe", "gesamt"});
}

/// Turns cells into numbers, or says why it cannot.
class CellReader {
 public:
  CellReader(const Columns& columns, Notation notation)
      : columns_(columns),
        notation_(std::move(notation)),
        is_plain_(notation_.is_plain()),
        has_decimal_commas_(notation_.mark() == ',') {}

  template <RealElement T>
  T read(const Row& row, Index column) {
    const std::string_view text = row.cells[column].text;
    T value{};
    if (is_plain_ && parse_plain(text, value)) return value;
    if (has_decimal_commas_ && swap_marks(text) && parse_plain(plain_, value)) return value;
    if (!respell(text, notation_.mark(), plain_)) {
      if (!is_missing(text)) fail_as_text(row, column);
      if constexpr (std::integral<T>) {
        fail_cell<ErrorKind::invalid_argument>(
            row, column,
            std::string("is a missing value, which ") + numpy_name(dtype_of<T>) +
                " cannot hold; load a floating-point type to get NaN");
      }
      return convert_element<T>(std::numeric_limits<double>::quiet_NaN());
    }
    if (notation_.leaves_open(text)) {
      fail_cell(row, column, "could have decimals or thousands; set decimal_mark to '.' or ','");
    }
    if (!parse_plain(plain_, value)) {
      fail_cell<ErrorKind::invalid_argument>(
          row, column,
          std::string(std::integral<T> ? "would change as " : "is beyond the range of ") +
              numpy_name(dtype_of<T>));
    }
    return value;
  }

 private:
  /// The short way for a cell such as 1,5. False if it has a point.
  bool swap_marks(std::string_view text) {
    plain_ = text;
    for (char& c : plain_) {
      if (c == '.') return false;
      if (c == ',') c = '.';
    }
    return true;
  }

  template <ErrorKind Kind = ErrorKind::bad_file>
  [[noreturn]] void fail_cell(const Row& row, Index column, const std::string& cause) const {
    fail_at<Kind>(row.line, quote_start(row.text(column)), " in ", columns_.describe(column), " ",
                  cause);
  }

  [[noreturn]] void fail_as_text(const Row& row, Index column) const {
    const std::string_view text = row.text(column);
    if (is_number(text)) fail_cell(row, column, notation_.describe_conflict());
    std::string cause = "is not a number";
    if (is_summary_label(text)) {
      cause += "; footer_rows leaves out totals";
    } else if (!resembles_number(text)) {
      cause += "; columns leaves out a column of text, and header_rows a row of names or units";
    }
    fail_cell(row, column, cause);
  }

  const Columns& columns_;
  Notation notation_;
  bool is_plain_;
  bool has_decimal_commas_;
  std::string plain_;
};

/// Whether each value of the last row is missing or the sum of its column, and some are sums.
template <RealElement T>
bool ends_with_sums(const Tensor<T>& values) {
  const Index last = values.shape(0) - 1;
  bool has_sum = false;
  for (Index column = 0; column < values.shape(1) && last >= 2; ++column) {
    const auto stated = static_cast<double>(values(last, column));
    if (std::isnan(stated)) continue;
    double sum = 0;
    for (Index row = 0; row < last; ++row) {
      const auto value = static_cast<double>(values(row, column));
      sum += std::isnan(value) ? 0 : value;
    }
    if (!(std::abs(sum - stated) <= 1e-5 * std::abs(stated))) return false;
    has_sum = has_sum || stated != 0;
  }
  return has_sum;
}

/// A footer's label is not read if its column is left out, so the row would pass for data.
template <RealElement T>
void require_no_footer(Tokeniser last_two_rows, const Tensor<T>& values) {
  Row before;
  Row last;
  last_two_rows.read(before);
  last_two_rows.read(last);
  const auto refuse = [&](const std::string& cause) {
    fail_at(last.line, cause, "; set footer_rows to leave it out, or to 0 if it is data");
  };
  const bool is_bare_label = last.extent() == 1 && before.extent() > 1 && is_text(last.text(0));
  for (Index column = 0; column < last.size(); ++column) {
    const std::string_view text = last.text(column);
    if (is_bare_label || (is_summary_label(text) && text != before.text(column))) {
      refuse("the row with " + quote_start(text) + " could be a footer");
    }
  }
  if (last.text(0).empty() && !before.text(0).empty() && ends_with_sums(values)) {
    refuse("the row holds the sums of those above");
  }
}

/// Reads the next row if it is all bare numbers, and all are wanted.
template <RealElement T>
bool read_bare_row(DataRows& rows, std::span<T> to) {
  if constexpr (Real<T> || (std::integral<T> && requires(const char* text, T value) {
                  std::from_chars(text, text, value);
                })) {
    return rows.read_bare_numbers(to);
  } else {
    return false;
  }
}

template <RealElement T>
Tensor<T> read_body(const Tokeniser& start, const Columns& columns, const CsvOptions& options) {
  DataRows rows(start, columns, options.footer_rows);
  const Notation notation = survey_notation(start, rows, columns, options.decimal_mark);
  const bool may_be_bare = notation.is_plain() && columns.are_all_chosen();
  CellReader cells(columns, notation);
  const std::size_t width = columns.chosen().size();
  // With a spare row, as an attempt at a bare row writes before it knows that there is one.
  Tensor<T> values = empty<T>({rows.most_rows() + 1, static_cast<Index>(width)});
  Tokeniser last_row = start;
  Tokeniser last_two_rows = start;
  Index count = 0;
  for (Row row;; ++count) {
    const Tokeniser place = rows.place();
    const std::span<T> to(&values(count, 0), width);
    if (!may_be_bare || !read_bare_row(rows, to)) {
      if (!rows.read(row)) break;
      for (std::size_t i = 0; i < width; ++i) to[i] = cells.read<T>(row, columns.chosen()[i]);
    }
    last_two_rows = std::exchange(last_row, place);
  }
  if (count == 0) fail<ErrorKind::bad_file>("it has no rows of data");
  const bool is_mostly_unused = count < values.shape(0) / 2;
  values = values.slice(0, 0, count);
  if (!options.footer_rows && count > 1) require_no_footer(last_two_rows, values);
  return is_mostly_unused ? values.clone() : values;
}

}  // namespace llas::detail::csv
