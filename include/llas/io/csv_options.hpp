/// @file
/// What a caller can say about a CSV file. Include it through csv.hpp.
#pragma once

#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "llas/core/types.hpp"

namespace llas {

/// A column's name, or its place in the file, counted from 0.
using CsvColumn = std::variant<Index, std::string>;

/// How to read a CSV file. Whatever is not set is worked out from the file.
struct CsvOptions {
  /// The columns to read, in this order; the others may hold any text. By default, all but a first
  /// column that the header leaves unnamed, which is an index.
  std::vector<CsvColumn> columns{};
  /// What stands between cells. A space means any run of spaces and tabs.
  std::optional<char> separator{};
  /// A point or a comma. The other may then separate thousands.
  std::optional<char> decimal_mark{};
  /// The lines to pass over at the start, whatever they hold.
  Index skip_lines = 0;
  /// The rows between those lines and the data, without empty ones and comments. The first holds
  /// the names.
  std::optional<Index> header_rows{};
  /// The rows to leave out at the end, such as totals, without empty ones and comments.
  std::optional<Index> footer_rows{};
};

/// How to write a CSV file.
struct CsvSaveOptions {
  std::vector<std::string> header{};  ///< A name for each column, or none.
  char separator = ',';               ///< A comma, a semicolon, a tab, a bar or a space.
  char decimal_mark = '.';            ///< A point or a comma.
};

}  // namespace llas
