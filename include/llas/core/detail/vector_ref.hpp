/// @file
/// A vector in someone else's memory, on which the unchecked routines work.
#pragma once

#include "llas/core/detail/complex.hpp"

namespace llas::detail {

/// Element i is `data[i * stride]`. T is const for an input.
template <class T>
struct VectorRef {
  T* data;
  Index size;
  Index stride;
  bool conjugates = false;  ///< Whether an input stands for the conjugate of what is stored.

  /// What is stored.
  LLAS_INLINE T& operator[](Index index) const { return data[index * stride]; }
  /// What it stands for.
  [[nodiscard]] LLAS_INLINE auto value(Index index) const {
    return conjugate((*this)[index], conjugates);
  }
  [[nodiscard]] LLAS_INLINE VectorRef conjugated(bool wanted = true) const {
    return {data, size, stride, Complex<T> && conjugates != wanted};
  }

  LLAS_INLINE operator VectorRef<const T>() const
    requires(!std::is_const_v<T>)
  {
    return {data, size, stride, conjugates};
  }
};

}  // namespace llas::detail
