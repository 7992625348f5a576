/// @file
/// Braced lists of any depth, such as `{{1, 2}, {3, 4}}`.
#pragma once

#include <initializer_list>

#include "llas/core/shape.hpp"
#include "llas/tensor/detail/operand.hpp"

namespace llas::detail {

/// A value, or a list of such. It refers to the caller's braces, so it is only ever a parameter.
template <Element T>
class NestedList {
 public:
  /// A fraction is no value for an integer tensor, nor a complex number for a real one.
  template <Element Value>
    requires OperandFor<Value, T>
  NestedList(Value value) : value_(checked_element<T>("Tensor", value)), is_value_(true) {}

  NestedList(std::initializer_list<NestedList> items) : items_(items) {}

  /// The shape that the first item at each depth implies.
  [[nodiscard]] Shape shape() const {
    Shape shape;
    for (const NestedList* list = this; !list->is_value_; list = list->items_.begin()) {
      shape.push_back(static_cast<Index>(list->items_.size()));
      if (shape.back() == 0) break;
    }
    return shape;
  }

  /// Writes the values in order and returns the end of them. Throws if the list is ragged.
  T* write(T* to, const Shape& shape, int depth = 0) const {
    const bool fits = depth == shape.rank()
                          ? is_value_
                          : !is_value_ && static_cast<Index>(items_.size()) == shape[depth];
    if (!fits) fail("Tensor: the nested lists are ragged; the first ones imply shape ", shape);
    if (is_value_) *to++ = value_;
    for (const NestedList& item : items_) to = item.write(to, shape, depth + 1);
    return to;
  }

 private:
  std::initializer_list<NestedList> items_;
  T value_{};
  bool is_value_ = false;
};

}  // namespace llas::detail
