/// @file
/// A strided or conjugated vector as the kernels need it.
#pragma once

#include "llas/core/detail/memory.hpp"
#include "llas/core/detail/vector_ref.hpp"

namespace llas::detail {

/// The values of a vector as neighbours: its own elements if they are that, and otherwise a copy.
template <class T>
class Contiguous {
 public:
  /// `is_read` is false for an output whose old values play no part.
  explicit Contiguous(VectorRef<T> x, bool is_read = true)
      : x_(x), copies_(x.conjugates || (x.stride != 1 && x.size > 1)), copy_(copies_ ? x.size : 0) {
    for (Index i = 0; copies_ && is_read && i < x.size; ++i) copy_.data()[i] = x.value(i);
  }

  [[nodiscard]] T* data() const { return copies_ ? copy_.data() : x_.data; }

  void write_back() const {
    for (Index i = 0; copies_ && i < x_.size; ++i)
      x_[i] = conjugate(copy_.data()[i], x_.conjugates);
  }

 private:
  VectorRef<T> x_;
  bool copies_;
  Scratch<std::remove_const_t<T>> copy_;
};

}  // namespace llas::detail
