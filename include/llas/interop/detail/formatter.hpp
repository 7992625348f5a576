/// @file
/// What the formatters for fmt and for std::format have in common.
#pragma once

#include <algorithm>
#include <string>
#include <string_view>

#include "llas/tensor/detail/printer.hpp"

namespace llas::detail {

/// The built-in type that an element, or each part of one, is formatted as. Characters count as
/// integers.
template <Element T>
using Formatted = std::conditional_t<std::same_as<T, bool>, bool, decltype(+RealOf<T>{})>;

/// Applies a format specification to each element. `Library` supplies its `Formatter<T>`, its
/// `Error`, and `format(pattern, value)`.
template <Element T, class Library>
class TensorFormatter {
 public:
  constexpr auto parse(auto& context) {
    const auto first = context.begin();
    // The element's own formatter checks the specification, at compile time where it can.
    const auto last = typename Library::template Formatter<Formatted<T>>().parse(context);
    specification_ = std::string_view(first, last);
    if (std::find(first, last, '{') != last) {
      throw typename Library::Error("a tensor's width or precision cannot come from an argument");
    }
    return last;
  }

  auto format(const Tensor<T>& x, auto& context) const {
    const std::string pattern = std::string("{:").append(specification_) + '}';
    const std::string text = tensor_text(x, [&](T value) {
      if (specification_.empty()) return element_text(value, default_digits);
      if constexpr (Complex<T>) {
        return complex_text(Library::format(pattern, value.real()),
                            Library::format(pattern, value.imag()));
      } else {
        return Library::format(pattern, static_cast<Formatted<T>>(value));
      }
    });
    return std::copy(text.begin(), text.end(), context.out());
  }

 private:
  std::string_view specification_;
};

/// Formats a Shape, Strides or Axes as the string that to_string() gives.
template <class Library>
struct IndexListFormatter {
  constexpr auto parse(auto& context) { return text.parse(context); }
  auto format(const IndexList& list, auto& context) const {
    return text.format(to_string(list), context);
  }

  typename Library::template Formatter<std::string_view> text;
};

}  // namespace llas::detail
