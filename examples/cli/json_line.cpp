#include "cli/json_line.hpp"

#include <cstdio>
#include <limits>
#include <locale>

namespace cli {
namespace {

/// Takes the first character off `text`.
char32_t take_character(std::string_view& text) {
  using Utf8 = std::codecvt<char32_t, char8_t, std::mbstate_t>;
  const auto* first = reinterpret_cast<const char8_t*>(text.data());
  const char8_t* next = first;
  char32_t character = 0;
  char32_t* end = nullptr;
  std::mbstate_t state{};
  std::use_facet<Utf8>(std::locale::classic())
      .in(state, first, first + text.size(), next, &character, &character + 1, end);
  const bool is_surrogate = character >= 0xD800 && character <= 0xDFFF;
  const bool is_valid = next != first && !is_surrogate;
  text.remove_prefix(is_valid ? next - first : 1);
  return is_valid ? character : 0xDC00 + *first;
}

std::string escape(char32_t character) {
  if (character > 0xFFFF)
    return escape(0xD800 + ((character - 0x10000) >> 10)) + escape(0xDC00 + (character & 0x3FF));
  char text[8];
  std::snprintf(text, sizeof text, "\\u%04x", static_cast<unsigned>(character));
  return text;
}

}  // namespace

std::string json_line(const Json::Value& value) {
  const std::string bytes = llas::format_json(value, std::numeric_limits<float>::max_digits10);
  std::string line;
  for (std::string_view rest = bytes; !rest.empty();) {
    const char32_t character = take_character(rest);
    line += character < 0x7F ? std::string(1, static_cast<char>(character)) : escape(character);
  }
  return line + '\n';
}

}  // namespace cli
