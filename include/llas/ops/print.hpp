/// @file
/// Tensors as text.
#pragma once

#include <charconv>
#include <iosfwd>
#include <string>

#include "llas/tensor/tensor.hpp"

namespace llas {
namespace detail {

template <Element T>
std::string element_text(T value, int digits) {
  if constexpr (std::same_as<T, bool>) {
    return value ? "true" : "false";
  } else if constexpr (std::integral<T>) {
    return std::to_string(value);
  } else if constexpr (Complex<T>) {
    const std::string imaginary = element_text(value.imag(), digits);
    return element_text(value.real(), digits) + (imaginary[0] == '-' ? "" : "+") + imaginary + 'i';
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
  static constexpr std::size_t line_width = 100;

  const Layout& layout;
  FunctionRef<std::string(Index offset)> text_at;
  std::size_t width = 0;  ///< Of the widest element so far.
  std::string out{};

  void separate(int axis, bool wraps) {
    const int newlines = axis == layout.rank() - 1 ? int{wraps} : axis == layout.rank() - 2 ? 1 : 2;
    out += ',';
    out.append(newlines, '\n').append(newlines == 0 ? 1 : axis + 1, ' ');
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
    const auto per_line = static_cast<Index>((line_width - layout.rank()) / (width + 2));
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

}  // namespace detail

/// The elements in aligned, nested brackets, under a line with the name if there is one. Beyond
/// 1000 elements, only three at each end of each axis are shown.
template <Element T>
std::string to_string(const Tensor<T>& x, int digits = 6) {
  const std::string heading = x.name().empty() ? "" : x.name() + " =\n";
  if (x.empty()) return heading + "[] of shape " + to_string(x.shape());
  const auto text_at = [&](Index offset) { return detail::element_text(x.data()[offset], digits); };
  return heading + detail::Printer{*detail::loop_operand(x).layout, text_at}.aligned_text();
}

/// Writes to_string(x), with as many significant digits as the stream's precision.
template <class Traits, Element T>
std::basic_ostream<char, Traits>& operator<<(std::basic_ostream<char, Traits>& stream,
                                             const Tensor<T>& x) {
  return stream << to_string(x, static_cast<int>(stream.precision()));
}

/// Writes a shape as Python does.
template <class Traits, std::derived_from<IndexList> Extents>
std::basic_ostream<char, Traits>& operator<<(std::basic_ostream<char, Traits>& stream,
                                             const Extents& shape) {
  return stream << to_string(shape);
}

}  // namespace llas
