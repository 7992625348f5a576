/// @file
/// A CSV table's columns, and those of them that the caller wants.
#pragma once

#include <algorithm>
#include <functional>
#include <numeric>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include "llas/core/error.hpp"
#include "llas/io/csv_options.hpp"
#include "llas/io/detail/csv/header.hpp"
#include "llas/io/detail/csv/names.hpp"
#include "llas/io/detail/csv/tokeniser.hpp"
#include "llas/io/text.hpp"

namespace llas::detail::csv {

class Columns {
 public:
  Columns(const Heading& heading, const std::vector<CsvColumn>& wanted)
      : count_(count_columns(heading)) {
    if (heading.names) {
      for (const Cell& cell : heading.names->cells) names_.push_back(name_in(cell));
      names_.resize(count_);
    }
    for (const CsvColumn& column : wanted) {
      chosen_.push_back(std::visit([&](const auto& key) { return this->find(key); }, column));
    }
    if (!wanted.empty()) return;
    const bool has_index = count_ > 1 && heading.names && heading.names->text(0).empty();
    chosen_.resize(has_index ? count_ - 1 : count_);
    std::iota(chosen_.begin(), chosen_.end(), has_index ? 1 : 0);
  }

  /// In the file, without empty ones at the end.
  [[nodiscard]] Index count() const { return count_; }

  [[nodiscard]] const std::vector<Index>& chosen() const { return chosen_; }

  /// Whether they are the file's columns, in its order.
  [[nodiscard]] bool are_all_chosen() const {
    return std::ssize(chosen_) == count_ &&
           std::adjacent_find(chosen_.begin(), chosen_.end(), std::greater_equal<>()) ==
               chosen_.end();
  }

  /// None if the file has no header.
  [[nodiscard]] std::vector<std::string> chosen_names() const {
    std::vector<std::string> names;
    if (names_.empty()) return names;
    names.reserve(chosen_.size());
    for (const Index column : chosen_) names.push_back(names_[column]);
    return names;
  }

  [[nodiscard]] std::string describe(Index column) const {
    const bool is_named = !names_.empty() && !names_[column].empty();
    return "column " +
           (is_named ? quote_start(names_[column]) : std::to_string(column) + " (counted from 0)");
  }

 private:
  /// A separator at the end of each row adds no column, but a late value in that place does.
  static Index count_columns(const Heading& heading) {
    Index count = std::max(heading.names ? heading.names->extent() : 0, Index{1});
    Tokeniser data = heading.data;
    for (Row row; count < heading.cells_per_row && data.read(row);) {
      // Under a header that ends there, more cells are a fault, such as an unquoted decimal comma.
      if (heading.names && count >= heading.names->size()) break;
      if (row.size() == heading.cells_per_row) count = std::max(count, row.extent());
    }
    return count;
  }

  [[nodiscard]] Index find(Index number) const {
    if (number < 0 || number >= count_) {
      fail("it has no column ", number, ": its columns are 0 to ", count_ - 1);
    }
    return number;
  }

  /// The exact name, or else one that differs only in case.
  [[nodiscard]] Index find(const std::string& name) const {
    if (names_.empty()) fail("it has no header, and so no column ", quote(name));
    std::string lower_case = name;
    for (char& c : lower_case) c = ascii_lower(c);
    const bool has_exact = std::find(names_.begin(), names_.end(), name) != names_.end();
    const auto matches = [&](const std::string& other) {
      return has_exact ? other == name : equals_any_case(other, lower_case);
    };
    const auto found = std::find_if(names_.begin(), names_.end(), matches);
    if (found == names_.end())
      fail("it has no column ", quote(name), "; its columns are: ", quote_list(names_));
    if (std::any_of(found + 1, names_.end(), matches))
      fail("two columns are named ", quote(name), "; choose one by its number");
    return found - names_.begin();
  }

  Index count_;
  std::vector<std::string> names_;
  std::vector<Index> chosen_;
};

}  // namespace llas::detail::csv
