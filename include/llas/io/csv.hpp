/// @file
/// Tables of numbers in CSV and similar text files. Nothing needs to be linked.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "llas/core/detail/warnings.hpp"

LLAS_BEGIN_QUIET

#include "llas/core/error.hpp"
#include "llas/io/csv_options.hpp"
#include "llas/io/csv_writer.hpp"
#include "llas/io/detail/csv/body.hpp"
#include "llas/io/detail/csv/columns.hpp"
#include "llas/io/detail/csv/header.hpp"
#include "llas/io/detail/csv/separator.hpp"
#include "llas/io/input_file.hpp"
#include "llas/tensor/tensor.hpp"

namespace llas {

/// The numbers of a CSV file, with their columns' names.
template <RealElement T>
struct CsvTable {
  Tensor<T> values;                ///< Contiguous, rows × columns.
  std::vector<std::string> names;  ///< One for each column, or none if the file has no header.
};

namespace detail::csv {

inline void check_load(const CsvOptions& options) {
  if (options.separator && !can_separate(*options.separator)) {
    fail("load_csv: ", quote({&*options.separator, 1}), " cannot be a separator");
  }
  if (options.decimal_mark && options.decimal_mark != '.' && options.decimal_mark != ',') {
    fail("load_csv: decimal_mark is neither '.' nor ','");
  }
  if (options.skip_lines < 0 || options.header_rows.value_or(0) < 0 ||
      options.footer_rows.value_or(0) < 0) {
    fail("load_csv: skip_lines, header_rows and footer_rows cannot be negative");
  }
}

}  // namespace detail::csv

/// As load_csv(), with the names of the columns.
template <RealElement T = float>
CsvTable<T> load_csv_table(const std::string& path, const CsvOptions& options = {}) {
  namespace csv = detail::csv;
  constexpr std::string_view expected = "a CSV file";
  csv::check_load(options);
  const InputFile file(path);
  file.require_data(expected);
  if (file.read(0, 4) == "PK\3\4")
    file.reject(expected, "it is a ZIP archive, such as a workbook; export it as CSV");
  const std::string text = file.read_text(expected);
  try {
    const csv::Heading heading = csv::HeaderSearch(csv::start_table(text, options), options).find();
    const csv::Columns columns(heading, options.columns);
    return {csv::read_body<T>(heading.data, columns, options), columns.chosen_names()};
  } catch (const Error& error) {
    file.reject(expected, error.what(), error.kind());
  }
}

/// Loads a table as a contiguous tensor of rows × columns. It finds the separator, the decimal
/// mark, titles and the header, and throws, naming the line, where they are in doubt. Reals round
/// to the nearest T, and a missing cell is NaN; for an integer T, that and any fraction are errors.
template <RealElement T = float>
Tensor<T> load_csv(const std::string& path, const CsvOptions& options = {}) {
  return load_csv_table<T>(path, options).values;
}

}  // namespace llas

LLAS_END_QUIET
