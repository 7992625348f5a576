/// @file
/// Cuts CSV text into rows and cells.
#pragma once

#include <algorithm>
#include <charconv>
#include <cstddef>
#include <span>
#include <string_view>
#include <system_error>
#include <utility>
#include <vector>

#include "llas/core/error.hpp"
#include "llas/core/types.hpp"
#include "llas/io/detail/parse_number.hpp"

namespace llas::detail::csv {

/// As a separator: any run of spaces and tabs.
inline constexpr char blanks = ' ';
/// As a separator: none, in a file of one column. Text never holds this character.
inline constexpr char no_separator = '\0';

template <ErrorKind Kind = ErrorKind::bad_file, class... Parts>
[[noreturn]] void fail_at(Index line, Parts... parts) {
  fail<Kind>("line ", line, ": ", std::move(parts)...);
}

struct Cell {
  std::string_view text;  ///< Without the quotes or blanks around it. Inner quotes stay doubled.
  bool is_quoted = false;
};

struct Row {
  Index line = 0;  ///< Where it starts, from 1.
  std::vector<Cell> cells{};
  bool follows_gap = false;    ///< Whether an empty row or a comment is just above it.
  std::string_view comment{};  ///< The last one in that gap, without its `#`.
  Index comment_line = 0;

  [[nodiscard]] Index size() const { return std::ssize(cells); }

  /// Empty beyond the row's end.
  [[nodiscard]] std::string_view text(Index column) const {
    return column < size() ? cells[column].text : std::string_view();
  }

  /// The number of cells up to the last that is not empty.
  [[nodiscard]] Index extent() const {
    Index count = size();
    while (count > 0 && cells[count - 1].text.empty()) --count;
    return count;
  }

  /// The number of cells from `first` on that are not empty.
  [[nodiscard]] Index filled(Index first = 0) const {
    return std::count_if(cells.begin() + std::min(first, size()), cells.end(),
                         [](const Cell& cell) { return !cell.text.empty(); });
  }
};

/// A place in the text, which is cheap to copy.
class Tokeniser {
 public:
  Tokeniser(std::string_view text, char separator, Index line = 1)
      : next_(text.data()), end_(next_ + text.size()), separator_(separator), line_(line) {}

  [[nodiscard]] std::string_view rest() const { return {next_, end_}; }
  [[nodiscard]] char separator() const { return separator_; }
  [[nodiscard]] Index line() const { return line_; }
  [[nodiscard]] Tokeniser with_separator(char separator) const {
    return {rest(), separator, line_};
  }

  /// Takes the rest of the line as it is.
  std::string_view take_line() {
    const char* start = next_;
    while (!at_line_end()) ++next_;
    const std::string_view text(start, next_);
    pass_line_end();
    return text;
  }

  /// Reads the next row that is neither empty nor a comment. False at the end of the text.
  bool read(Row& row) {
    row.comment = {};
    for (row.follows_gap = false; next_ != end_; row.follows_gap = true) {
      row.line = line_;
      row.cells.clear();
      skip_padding();
      if (at_comment()) {
        row.comment_line = line_;
        row.comment = take_line().substr(1);
        continue;
      }
      read_cells(row.cells);
      // A lone "" is how Python writes a missing value in a table of one column.
      if (row.extent() > 0 || (row.size() == 1 && row.cells[0].is_quoted)) return true;
    }
    return false;
  }

  /// Reads a row of just so many bare numbers, as nearly all rows of a large file are, without
  /// first looking for the ends of its cells. False, with nothing consumed, for any other row.
  template <class Number>
  bool read_bare_numbers(std::span<Number> numbers) {
    const char* next = next_;
    for (Number& number : numbers) {
      if (next != next_) {
        if (next == end_ || *next != separator_) return false;
        ++next;
      }
      const auto [stop, status] = parse_number(next, end_, number);
      if (status != std::errc{}) return false;
      next = stop;
    }
    if (next != end_ && !is_line_end(*next)) return false;
    next_ = next;
    pass_line_end();
    return true;
  }

 private:
  static bool is_line_end(char c) { return c == '\n' || c == '\r'; }
  static bool is_blank(char c) { return c == ' ' || c == '\t'; }

  [[nodiscard]] bool is_padding(char c) const {
    return c == ' ' || (c == '\t' && separator_ != '\t');
  }
  [[nodiscard]] bool at_line_end() const { return next_ == end_ || is_line_end(*next_); }

  /// A space must follow, as `#N/A` and `#12` may start rows of data.
  [[nodiscard]] bool at_comment() const {
    if (next_ == end_ || *next_ != '#') return false;
    const char* after = std::find_if(next_, end_, [](char c) { return c != '#'; });
    if (after == end_ || is_line_end(*after)) return after == next_ + 1;
    return *after == ' ';
  }

  void skip_padding() {
    while (next_ != end_ && is_padding(*next_)) ++next_;
  }

  void pass_line_end() {
    if (next_ == end_) return;
    next_ += rest().starts_with("\r\n") ? 2 : 1;
    ++line_;
  }

  void read_cells(std::vector<Cell>& cells) {
    while (true) {
      Cell& cell = cells.emplace_back();
      if (next_ == end_ || *next_ != '"' || !read_quoted(cell)) read_plain(cell);
      skip_padding();
      if (at_line_end() || (separator_ == blanks && at_comment())) break;
      if (separator_ != blanks) ++next_;
      skip_padding();
    }
    take_line();
  }

  void read_plain(Cell& cell) {
    const char separator = separator_;
    const char other_separator = separator == blanks ? '\t' : separator;
    const char* start = next_;
    const char* stop = start;
    while (stop != end_ && *stop != separator && *stop != other_separator && !is_line_end(*stop))
      ++stop;
    next_ = stop;
    while (stop != start && is_blank(stop[-1])) --stop;
    cell.text = {start, stop};
  }

  /// False, with nothing consumed, if more text follows the closing quote, as in a title.
  bool read_quoted(Cell& cell) {
    const char* opening = next_;
    const Index first_line = line_;
    for (++next_; !rest().starts_with('"') || rest().starts_with("\"\"");) {
      if (next_ == end_) fail_at(first_line, "a quote opens here and never closes");
      if (at_line_end()) {
        pass_line_end();
      } else {
        next_ += *next_ == '"' ? 2 : 1;
      }
    }
    const char* closing = next_++;
    skip_padding();
    if (at_line_end() || (separator_ == blanks ? next_ > closing + 1 : *next_ == separator_)) {
      cell = {{opening + 1, closing}, true};
      return true;
    }
    if (line_ != first_line) {
      fail_at(first_line, "a stray quote opens here, and would swallow the rows up to line ",
              line_);
    }
    next_ = opening;
    return false;
  }

  const char* next_;
  const char* end_;
  char separator_;
  Index line_;
};

}  // namespace llas::detail::csv
