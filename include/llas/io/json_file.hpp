/// @file
/// Any JSON document, such as a model's configuration. Link jsoncpp.
#pragma once

#include <limits>
#include <string>

#include "llas/core/detail/warnings.hpp"

LLAS_BEGIN_QUIET

#include "llas/core/error.hpp"
#include "llas/io/detail/json_text.hpp"
#include "llas/io/input_file.hpp"

namespace llas {

/// Parses a UTF-8 file that holds a JSON object or array, in any locale. It allows a byte-order
/// mark and Python's NaN and Infinity. An error names the file, the line and the cause.
inline Json::Value read_json_file(const InputFile& file) {
  const std::string text = file.read_text("JSON");
  try {
    return detail::parse_json(text);
  } catch (const Error& error) {
    file.reject("JSON", error);
  }
}

/// The same, by name.
inline Json::Value read_json_file(const std::string& path) {
  return read_json_file(InputFile(path));
}

/// `root` as one line of JSON, whose reals have up to `digits` significant digits.
inline std::string format_json(const Json::Value& root,
                               int digits = std::numeric_limits<double>::max_digits10) {
  Json::StreamWriterBuilder builder;
  builder["indentation"] = "";
  builder["emitUTF8"] = true;
  builder["precision"] = digits;
  return Json::writeString(builder, root);
}

}  // namespace llas

LLAS_END_QUIET
