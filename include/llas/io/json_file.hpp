/// @file
/// Any JSON document, such as a model's configuration. Link jsoncpp.
#pragma once

#include <limits>
#include <string>
#include <string_view>

#include "llas/core/error.hpp"
#include "llas/io/json_text.hpp"
#include "llas/io/mapped_file.hpp"
#include "llas/io/text.hpp"

namespace llas {

/// Parses a UTF-8 file that holds a JSON object or array, in any locale. It allows a byte-order
/// mark and Python's NaN and Infinity. An error names the file, the line and the cause.
inline Json::Value read_json_file(const std::string& path) {
  const MappedFile file(path);
  const std::string_view text = file.text();
  if (text.starts_with("\xFF\xFE") || text.starts_with("\xFE\xFF")) {
    file.reject("JSON", "it is UTF-16; save it as UTF-8");
  }
  if (!detail::is_utf8(text)) file.reject("JSON", "it is not UTF-8 text");
  try {
    return detail::parse_json(detail::skip_byte_order_mark(text));
  } catch (const Error& error) {
    file.reject("JSON", error.what());
  }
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
