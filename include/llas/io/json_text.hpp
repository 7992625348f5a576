/// @file
/// JSON text as jsoncpp's values, whatever the locale.
#pragma once

#if __has_include(<json/json.h>)
#include <json/json.h>
#else
#include <jsoncpp/json/json.h>
#endif

#include <charconv>
#include <cstddef>
#include <limits>
#include <memory>
#include <string>
#include <string_view>
#include <system_error>

#include "llas/core/error.hpp"
#include "llas/core/shape.hpp"
#include "llas/io/text.hpp"

namespace llas::detail {

/// Reading and freeing a value both recurse.
inline constexpr int json_depth_limit = 1000;

/// The run of characters that can belong to a number, at the start of `text`.
inline std::string_view number_token(std::string_view text) {
  return text.substr(0, text.find_first_not_of("0123456789+-.eE"));
}

/// False unless all of `token` is a number. One beyond a double's range becomes infinite or zero.
inline bool parse_real(std::string_view token, double& value) {
  const char* last = token.data() + token.size();
  const auto [end, status] = std::from_chars(token.data(), last, value);
  if (status == std::errc::result_out_of_range) {
    const std::size_t exponent = token.find_first_of("eE");
    const bool tiny = exponent == token.npos ? token[token.find_first_not_of('-')] == '0'
                                             : token.substr(exponent + 1).starts_with('-');
    value = tiny ? 0.0 : std::numeric_limits<double>::infinity();
    if (token.front() == '-') value = -value;
  }
  return end == last && status != std::errc::invalid_argument;
}

inline bool is_real_token(std::string_view token) {
  return token.find_first_of(".eE") != token.npos || token == "-0";
}

// jsoncpp 1.9.5 reads reals in the global locale, where 1.500 can mean 1500, and refuses 1e+9999,
// its own spelling of infinity. So it sees each real as a padded 0, and restore_reals() reads them.
inline std::string hide_reals(std::string_view text) {
  std::string hidden(text);
  bool in_string = false;
  for (std::size_t i = 0; i < text.size(); ++i) {
    if (text[i] == '"') {
      in_string = !in_string;
    } else if (in_string) {
      i += text[i] == '\\';
    } else if (text[i] == '-' || (text[i] >= '0' && text[i] <= '9')) {
      const std::string_view token = number_token(text.substr(i));
      if (double value = 0; is_real_token(token) && parse_real(token, value)) {
        hidden.replace(i, token.size(), token.size(), ' ')[i] = '0';
      }
      i += token.size() - 1;
    }
  }
  return hidden;
}

inline void restore_reals(Json::Value& value, std::string_view text) {
  for (Json::Value& child : value) restore_reals(child, text);
  if (value.type() != Json::intValue) return;
  const std::string_view token = number_token(text.substr(value.getOffsetStart()));
  if (double real = 0; is_real_token(token) && parse_real(token, real)) value = real;
}

/// jsoncpp's first complaint, "* Line 1, Column 2\n  Reason\n", on one line.
inline std::string first_complaint(std::string complaints) {
  if (complaints.starts_with("* ")) complaints.erase(0, 2);
  if (const std::size_t gap = complaints.find("\n  "); gap != complaints.npos) {
    complaints.replace(gap, 3, ": ");
  }
  return printable(complaints.substr(0, complaints.find('\n')));
}

/// Parses strict JSON, plus Python's NaN and Infinity. An error's message names no file.
inline Json::Value parse_json(std::string_view text) {
  Json::CharReaderBuilder builder;
  Json::CharReaderBuilder::strictMode(&builder.settings_);
  builder["allowSpecialFloats"] = true;
  builder["stackLimit"] = json_depth_limit;
  builder["skipBom"] = false;  // it would shift the offsets
  const std::unique_ptr<Json::CharReader> reader(builder.newCharReader());
  const std::string hidden = hide_reals(text);
  Json::Value root;
  std::string complaints;
  try {
    if (!reader->parse(hidden.data(), hidden.data() + hidden.size(), &root, &complaints)) {
      const std::size_t last = text.find_last_not_of(" \t\r\n");
      const bool cut = skip_space(text).starts_with('{') && text[last] != '}';
      fail(cut ? "the JSON is cut short" : "invalid JSON", " (", first_complaint(complaints), ")");
    }
  } catch (const Json::Exception& error) {
    if (std::string_view(error.what()).find("stackLimit") != std::string_view::npos)
      fail("the JSON is nested more than ", json_depth_limit, " deep");
    fail("invalid JSON (", error.what(), ")");
  }
  restore_reals(root, text);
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
