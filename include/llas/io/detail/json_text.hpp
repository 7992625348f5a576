/// @file
/// JSON text as jsoncpp's values, whatever the locale.
#pragma once

#if __has_include(<json/json.h>)
#include <json/json.h>
#else
#include <jsoncpp/json/json.h>
#endif

#include <algorithm>
#include <cstddef>
#include <cstdlib>
#include <cstring>
#include <memory>
#include <string>
#include <string_view>

#include "llas/core/error.hpp"
#include "llas/core/shape.hpp"
#include "llas/io/text.hpp"

namespace llas::detail {

/// Reading and freeing a value both recurse.
inline constexpr int json_depth_limit = 1000;

/// jsoncpp 1.9.5 reads reals in the global locale, which a library must not change, and in which
/// 1.500 can mean 1500. No locale misreads 1500e-3.
inline std::string without_decimal_points(const std::string& text) {
  std::string result;
  bool in_string = false;
  for (const char* next = text.c_str(); next < text.c_str() + text.size();) {
    const int decimals = *next == '.' ? static_cast<int>(std::strspn(next + 1, "0123456789")) : 0;
    if (!in_string && decimals > 0) {
      char* end = const_cast<char*>(next) + 1 + decimals;
      const long exponent = *end == 'e' || *end == 'E' ? std::strtol(end + 1, &end, 10) : 0;
      result.append(next + 1, decimals) +=
          'e' + std::to_string(std::max(exponent, -9999L) - decimals);
      next = end;
    } else if (!in_string && std::strncmp(next, "1e+9999", 7) == 0) {
      result += "Infinity";  // which jsoncpp writes in that way, but cannot read back
      next += 7;
    } else {
      in_string = in_string != (*next == '"');
      if (*next == '\\') result += *next++;
      result += *next++;
    }
  }
  return result;
}

/// jsoncpp's first complaint, "* Line 1, Column 2\n  Reason\n", as "Line 1: Reason". Its column is
/// one of the text without decimal points.
inline std::string first_complaint(std::string complaints) {
  if (complaints.starts_with("* ")) complaints.erase(0, 2);
  const std::size_t column = complaints.find(',');
  if (const std::size_t gap = complaints.find("\n  "); column < gap && gap != complaints.npos) {
    complaints.replace(column, gap + 3 - column, ": ");
  }
  return printable(complaints.substr(0, complaints.find('\n')));
}

/// Parses strict JSON, plus Python's NaN and Infinity. An error's message names no file.
inline Json::Value parse_json(const std::string& text) {
  Json::CharReaderBuilder builder;
  Json::CharReaderBuilder::strictMode(&builder.settings_);
  builder["allowSpecialFloats"] = true;
  builder["stackLimit"] = json_depth_limit;
  const std::unique_ptr<Json::CharReader> reader(builder.newCharReader());
  const std::string plain = without_decimal_points(text);
  Json::Value root;
  std::string complaints;
  try {
    if (!reader->parse(plain.data(), plain.data() + plain.size(), &root, &complaints)) {
      const std::size_t last = text.find_last_not_of(" \t\r\n");
      const bool cut = skip_space(text).starts_with('{') && text[last] != '}';
      fail(cut ? "the JSON is cut short" : "invalid JSON", " (", first_complaint(complaints), ")");
    }
  } catch (const Json::Exception& error) {
    if (std::string_view(error.what()).find("stackLimit") != std::string_view::npos)
      fail<ErrorKind::limit>("the JSON is nested more than ", json_depth_limit, " deep");
    fail("invalid JSON (", error.what(), ")");
  }
  return root;
}

/// The extents in a JSON list. Throws unless they make a shape.
inline Shape json_shape(const Json::Value& list) {
  if (!list.isArray()) fail("\"shape\" is not a list");
  Shape shape;
  for (const Json::Value& extent : list) {
    if (!extent.isInt64()) fail("\"shape\" holds something other than extents");
    shape.push_back(extent.asInt64());
  }
  static_cast<void>(shape.numel());
  return shape;
}

inline Json::Value json_list(const Shape& shape) {
  Json::Value list(Json::arrayValue);
  for (const Index extent : shape) list.append(Json::Int64{extent});
  return list;
}

/// A user's text, which JSON can hold only as UTF-8. `what` names it in an error.
inline std::string require_utf8(std::string_view what, const std::string& text) {
  if (!is_utf8(text)) fail(what, " ", quote(text), " is not UTF-8");
  return text;
}

}  // namespace llas::detail
