/// @file
/// Iteration over a tensor of any layout.
#pragma once

#include <cstddef>
#include <type_traits>
#include <vector>  // declares the iterator tags at a fraction of the cost of <iterator>

#include "llas/tensor/detail/layout.hpp"

namespace llas::detail {

/// Visits the elements in row-major order.
template <class T>
class ElementIterator {
 public:
  using iterator_category = std::forward_iterator_tag;
  using value_type = std::remove_const_t<T>;
  using difference_type = std::ptrdiff_t;
  using pointer = T*;
  using reference = T&;

  ElementIterator() = default;
  /// `position` is 0 for the first element, or the number of elements for the end.
  ElementIterator(T* data, const Layout& layout, Index position)
      : element_(data), layout_(layout), position_(position) {}

  T& operator*() const { return *element_; }
  T* operator->() const { return element_; }

  ElementIterator& operator++() {
    ++position_;
    for (int axis = layout_.rank() - 1; axis >= 0; --axis) {
      if (++indices_[axis] < layout_.shape[axis]) {
        element_ += layout_.strides[axis];
        break;
      }
      element_ -= (indices_[axis] - 1) * layout_.strides[axis];
      indices_[axis] = 0;
    }
    return *this;
  }

  ElementIterator operator++(int) {
    ElementIterator before = *this;
    ++*this;
    return before;
  }

  bool operator==(const ElementIterator& other) const { return position_ == other.position_; }

 private:
  T* element_ = nullptr;
  Layout layout_;
  Index indices_[max_rank]{};
  Index position_ = 0;
};

}  // namespace llas::detail
