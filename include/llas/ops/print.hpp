/// @file
/// Tensors as text.
#pragma once

#include <iosfwd>
#include <string>

#include "llas/tensor/detail/printer.hpp"
#include "llas/tensor/tensor.hpp"

namespace llas {

/// The elements in aligned, nested brackets, under a line with the name if there is one. Beyond
/// 1000 elements, only three at each end of each axis are shown.
template <Element T>
std::string to_string(const Tensor<T>& x, int digits = detail::default_digits) {
  return detail::tensor_text(x, [&](T value) { return detail::element_text(value, digits); });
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
