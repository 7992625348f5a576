/// @file
/// The compilers' built-in vector types, which bring their own arithmetic and comparisons.
#pragma once

#include "llas/core/types.hpp"

namespace llas::detail {

template <class T, Index Bytes>
struct VectorType {
  // GCC drops the attribute from an alias of a dependent type.
  // NOLINTBEGIN(modernize-use-using)
  typedef T Aligned __attribute__((vector_size(Bytes)));
  typedef T Unaligned __attribute__((vector_size(Bytes), aligned(alignof(T)), may_alias));
  // NOLINTEND(modernize-use-using)
};

/// `Bytes` bytes of T.
template <class T, Index Bytes>
using Vector = typename VectorType<T, Bytes>::Aligned;

/// The signed integer as wide as T: the lanes of a comparison's result.
template <Real T>
using BitsOf = std::conditional_t<sizeof(T) == 4, std::int32_t, std::int64_t>;

}  // namespace llas::detail
