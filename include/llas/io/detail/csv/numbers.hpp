/// @file
/// Numbers as people write them in a cell, and the notation that a file's cells share.
#pragma once

#include <algorithm>
#include <cmath>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <initializer_list>
#include <optional>
#include <string>
#include <string_view>
#include <system_error>
#include <type_traits>

#include "llas/core/types.hpp"
#include "llas/io/detail/convert.hpp"
#include "llas/io/detail/parse_number.hpp"
#include "llas/io/text.hpp"

namespace llas::detail::csv {

inline bool is_letter(char c) { return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z'); }
inline bool has_digit(std::string_view text) {
  return std::any_of(text.begin(), text.end(), is_digit);
}
inline char other_mark(char mark) { return mark == '.' ? ',' : '.'; }

inline bool is_one_of(std::string_view text, std::initializer_list<std::string_view> lower_case) {
  return std::any_of(lower_case.begin(), lower_case.end(),
                     [&](std::string_view word) { return equals_any_case(text, word); });
}

inline std::string_view trimmed(std::string_view text) {
  text = skip_space(text);
  return text.substr(0, text.find_last_not_of(" \t\r\n") + 1);
}

inline bool is_missing(std::string_view text) {
  return is_one_of(trimmed(text), {"", "na", "n/a", "#n/a", "<na>", "null", "none"});
}

/// Removes the first of `prefixes` that starts `text`, if any does.
inline bool take_any(std::string_view& text, std::initializer_list<std::string_view> prefixes) {
  for (const std::string_view prefix : prefixes) {
    if (!text.starts_with(prefix)) continue;
    text.remove_prefix(prefix.size());
    return true;
  }
  return false;
}

/// Writes a number that has this decimal mark to `plain` as std::from_chars wants it, without the
/// marks between its thousands. False if the text is no such number.
inline bool respell(std::string_view text, char mark, std::string& plain) {
  text = trimmed(text);
  if (is_one_of(text, {"true", "false"})) {
    plain = equals_any_case(text, "true") ? "1" : "0";
    return true;
  }
  plain.clear();
  if (take_any(text, {"-", "\u2212"})) {
    plain += '-';
  } else {
    take_any(text, {"+"});
  }
  if (is_one_of(text, {"nan", "inf", "infinity"})) {
    plain += text;
    return true;
  }
  const std::string_view leading = take_digits(text);
  plain += leading;
  if (!leading.empty() && leading.size() <= 3 && leading[0] != '0') {
    while (take_any(text,
                    {mark == '.' ? "," : ".", " ", "\u00A0", "\u202F", "\u2009", "'", "\u2019"})) {
      const std::string_view group = take_digits(text);
      if (group.size() != 3) return false;
      plain += group;
    }
  }
  std::string_view fraction;
  if (text.starts_with(mark)) {
    text.remove_prefix(1);
    fraction = take_digits(text);
    plain.append(".").append(fraction);
  }
  if (leading.empty() && fraction.empty()) return false;
  plain += text;
  if (!take_any(text, {"e", "E"})) return text.empty();
  take_any(text, {"+", "-"});
  return !take_digits(text).empty() && text.empty();
}

template <class Number>
bool parse_whole(std::string_view text, Number& value) {
  const char* end = text.data() + text.size();
  const auto [stop, status] = parse_number(text.data(), end, value);
  return status == std::errc{} && stop == end;
}

/// Whether the text is a number with either decimal mark.
inline bool is_number(std::string_view text) {
  if (double value = 0; parse_whole(text, value)) return true;
  std::string plain;
  return respell(text, '.', plain) || respell(text, ',', plain);
}

/// Whether the text has two values, as 1,234 does.
inline bool is_ambiguous(std::string_view text) {
  std::string plain;
  return text.find_first_of(".,") != text.npos && respell(text, '.', plain) &&
         respell(text, ',', plain);
}

/// Which decimal mark a file's cells show.
class Notation {
 public:
  /// `text` holds all the cells.
  Notation(std::string_view text, char separator, std::optional<char> stated_mark)
      : separator_(separator),
        stated_mark_(stated_mark),
        may_have_point_(text.find('.') != text.npos),
        may_have_comma_(text.find(separator == ',' ? '"' : ',') != text.npos) {}

  /// Whether no further cell could change how any is read. In most files that holds from the start.
  [[nodiscard]] bool is_settled() const {
    if (stated_mark_) return true;
    if (may_have_comma_) return !may_have_point_ && comma_.line > 0;
    return !may_have_point_ || separator_ != ';' || point_.line > 0;
  }

  void observe(std::string_view text, Index line) {
    const bool has_point = text.find('.') != text.npos;
    const bool has_comma = text.find(',') != text.npos;
    for (const char mark : {'.', ','}) {
      Evidence& evidence = mark == '.' ? point_ : comma_;
      const bool has_other = mark == '.' ? has_comma : has_point;
      if (!has_other && (evidence.line > 0 || !(has_comma || has_point))) continue;
      if (has_other && !may_group_thousands(text, other_mark(mark))) continue;
      if (!respell(text, mark, plain_) || respell(text, other_mark(mark), plain_)) continue;
      if (evidence.line == 0) evidence = {line, text};
      evidence.groups_thousands |= has_other;
    }
  }

  /// The earlier mark, if the file shows both.
  [[nodiscard]] char mark() const {
    const bool comma_leads = comma_.line > 0 && (point_.line == 0 || comma_.line < point_.line);
    return stated_mark_.value_or(comma_leads ? ',' : '.');
  }

  /// Whether a cell that std::from_chars takes whole means just that.
  [[nodiscard]] bool is_plain() const {
    return mark() == '.' && (stated_mark_ || separator_ != ';' || point_.line > 0);
  }

  /// Whether the file leaves open what this cell means.
  [[nodiscard]] bool leaves_open(std::string_view text) const {
    if (stated_mark_) return false;
    const Evidence& evidence = mark() == '.' ? point_ : comma_;
    if (text.find(other_mark(mark())) == text.npos) {
      return separator_ == ';' && evidence.line == 0 && is_ambiguous(text);
    }
    // One mistyped mark must not multiply other cells by 1000, so decimals alone are weak evidence.
    const bool groups =
        evidence.groups_thousands || (separator_ == ',' && mark() == '.' && evidence.line > 0);
    return !groups && is_ambiguous(text);
  }

  /// Why a number with the other mark is refused.
  [[nodiscard]] std::string describe_conflict() const {
    if (stated_mark_) return "does not have the decimal_mark that was given";
    const Evidence& evidence = mark() == '.' ? point_ : comma_;
    return "has another decimal mark than " + quote_start(evidence.cell) + " on line " +
           std::to_string(evidence.line);
  }

 private:
  /// The first cell that is a number only with one mark.
  struct Evidence {
    Index line = 0;
    std::string_view cell;
    bool groups_thousands = false;  ///< Whether any such cell has the other mark between thousands.
  };

  /// A quick test that spares most cells a closer look.
  static bool may_group_thousands(std::string_view text, char mark) {
    text.remove_prefix(text.find(mark) + 1);
    return take_digits(text).size() == 3;
  }

  char separator_;
  std::optional<char> stated_mark_;
  bool may_have_point_;
  bool may_have_comma_;
  Evidence point_;
  Evidence comma_;
  std::string plain_;
};

/// Reads std::from_chars's spelling. False if that is not what the text is, if a real overflows or
/// if an integer would change.
template <RealElement T>
bool parse_plain(std::string_view text, T& value) {
  if constexpr (Real<T>) {
    if (parse_whole(text, value)) return true;
  } else if constexpr (std::integral<T>) {
    std::conditional_t<std::is_signed_v<T>, std::int64_t, std::uint64_t> whole = 0;
    if (parse_whole(text, whole)) return narrow(whole, value);
  }
  double real = 0;
  if (!parse_whole(text, real) || !narrow(real, value)) return false;
  if constexpr (std::integral<T>) {
    return std::abs(real) < 0x1p53;  // beyond that, the double may have been rounded
  } else {
    return std::isinf(static_cast<double>(value)) == std::isinf(real);
  }
}

}  // namespace llas::detail::csv
