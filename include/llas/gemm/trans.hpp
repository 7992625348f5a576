/// @file
/// The forms in which a product can take an operand.
#pragma once

#include <concepts>

#include "llas/core/types.hpp"

namespace llas {

/// BLAS's op(A). `true` stands for a transposition without conjugation, and `false` for none.
struct Trans {
  bool transposes;  ///< Whether rows and columns change places.
  bool conjugates;  ///< Whether the elements are conjugated, which changes no real one.

  /// A transposition if `transposed`, and a conjugation if `conjugated`.
  template <std::convertible_to<bool> Flag>
  LLAS_INLINE constexpr Trans(Flag transposed, bool conjugated = false)
      : transposes(static_cast<bool>(transposed)), conjugates(conjugated) {}

  /// CblasNoTrans and 'N' would count as `true`. Pass Trans::none and its kin instead.
  template <std::convertible_to<bool> Code>
    requires std::is_enum_v<Code> || std::same_as<Code, char>
  Trans(Code code, bool conjugated = false) = delete;

  static const Trans none;                 ///< A
  static const Trans transpose;            ///< Aᵀ
  static const Trans conjugate;            ///< conj(A)
  static const Trans conjugate_transpose;  ///< Aᴴ
};

/// @cond
inline constexpr Trans Trans::none{false};
inline constexpr Trans Trans::transpose{true};
inline constexpr Trans Trans::conjugate{false, true};
inline constexpr Trans Trans::conjugate_transpose{true, true};
/// @endcond

}  // namespace llas
