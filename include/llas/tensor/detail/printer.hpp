/// @file
/// The text of a tensor, which streams and the formatting libraries share.
#pragma once

#include <charconv>
#include <string>

#include "llas/tensor/tensor.hpp"

namespace llas::detail {

inline constexpr int default_digits = 6;

/// Joins the text of a complex number's parts, either of which may be padded with spaces.
inline std::string complex_text(const std::string& real, const std::string& imaginary) {
  const std::size_t first = imaginary.find_first_not_of(' ');
  const bool has_sign = imaginary[first] == '-' || imaginary[first] == '+';
  return real.substr(0, real.find_last_not_of(' ') + 1) + (has_sign ? "" : "+") +
         imaginary.substr(first, imaginary.find_last_not_of(' ') + 1 - first) + 'i';
}

template <Element T>
std::string element_text(T value, int digits) {
  if constexpr (std::same_as<T, bool>) {
    return value ? "true" : "false";
  } else if constexpr (std::integral<T>) {
    return std::to_string(value);
  } else if constexpr (Complex<T>) {
    return complex_text(element_text(value.real(), digits), element_text(value.imag(), digits));
  } else {
    char text[32];
    const int kept = digits < 1 ? 1 : static_cast<int>(at_most(digits, 17));
    return {text, std::to_chars(text, text + sizeof text, static_cast<double>(value),
                                std::chars_format::general, kept)
                      .ptr};
  }
}

/// Lays out a tensor in nested brackets, as NumPy does.
struct Printer {
  static constexpr Index most_elements = 1000;
  static constexpr Index edge_items = 3;
  static constexpr Index line_width = 100;

  const Layout& layout;
  FunctionRef<std::string(Index offset)> text_at;
  std::size_t width = 0;  ///< Of the widest element so far.
  std::string out{};

  void separate(int axis, bool wraps) {
    const int newlines = axis == layout.rank() - 1 ? int{wraps} : axis == layout.rank() - 2 ? 1 : 2;
    out += ',';
    out.append(static_cast<std::size_t>(newlines), '\n');
    out.append(static_cast<std::size_t>(newlines == 0 ? 1 : axis + 1), ' ');
  }

  void print(int axis, Index offset) {
    if (axis == layout.rank()) {
      const std::string text = text_at(offset);
      if (text.size() > width) width = text.size();
      out.append(width - text.size(), ' ') += text;
      return;
    }
    const Index extent = layout.shape[axis];
    const bool elides = layout.shape.numel() > most_elements && extent > 2 * edge_items;
    const Index per_line =
        at_least((line_width - layout.rank()) / static_cast<Index>(width + 2), 1);
    out += '[';
    for (Index i = 0; i < extent; ++i) {
      if (i > 0) separate(axis, !elides && i % per_line == 0);
      if (elides && i == edge_items) {
        out += "...";
        i = extent - edge_items - 1;
      } else {
        print(axis + 1, offset + i * layout.strides[axis]);
      }
    }
    out += ']';
  }

  std::string aligned_text() {
    print(0, 0);  // finds the width
    out.clear();
    print(0, 0);
    return out;
  }
};

/// The name of `x`, if it has one, and its elements as `text_of` writes them.
template <Element T>
std::string tensor_text(const Tensor<T>& x, const std::invocable<T> auto& text_of) {
  const std::string heading = x.name().empty() ? "" : x.name() + " =\n";
  if (x.empty()) return heading + "[] of shape " + to_string(x.shape());
  const auto text_at = [&](Index offset) { return text_of(x.data()[offset]); };
  return heading + Printer{*loop_operand(x).layout, text_at}.aligned_text();
}

}  // namespace llas::detail
