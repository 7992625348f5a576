/// @file
/// The two 16-bit floating-point formats. They store numbers; arithmetic happens in float.
#pragma once

#include <concepts>
#include <cstdint>

namespace llas {
namespace detail {

constexpr std::uint32_t bits_of(float value) { return __builtin_bit_cast(std::uint32_t, value); }
constexpr float float_from_bits(std::uint32_t bits) { return __builtin_bit_cast(float, bits); }

/// Drops the low `count` bits, rounding to nearest and ties to even.
constexpr std::uint32_t shift_rounding(std::uint32_t bits, std::uint32_t count) {
  return (bits + (1U << (count - 1)) - 1 + ((bits >> count) & 1)) >> count;
}

inline constexpr std::uint32_t float_sign_bit = 0x80000000;
inline constexpr std::uint32_t float_infinity_bits = 0x7f800000;

}  // namespace detail

/// IEEE 754 binary16: 11 significant bits, up to 65504.
struct Float16 {
  /// The encoding.
  std::uint16_t bits;

  /// Uninitialised, like a float; `Float16{}` is zero.
  Float16() = default;

  /// The nearest value, ties to even. Too large a magnitude becomes infinite; NaN stays NaN.
  constexpr explicit Float16(float value) : bits(encode(detail::bits_of(value))) {}

  /// The number with this encoding.
  static constexpr Float16 from_bits(std::uint16_t encoding) {
    return __builtin_bit_cast(Float16, encoding);
  }

  /// The same number, exactly.
  constexpr operator float() const {
    const std::uint32_t magnitude = bits & 0x7fffU;
    std::uint32_t wide = (magnitude << 13) + exponent_offset;
    if (magnitude >= infinity) wide |= detail::float_infinity_bits;
    if (magnitude < 0x400) wide = detail::bits_of(static_cast<float>(magnitude) * 0x1p-24F);
    return detail::float_from_bits(wide | (bits & 0x8000U) << 16);
  }

 private:
  static constexpr std::uint32_t infinity = 0x7c00;
  static constexpr std::uint32_t exponent_offset = (127 - 15) << 23;

  static constexpr std::uint32_t encode_magnitude(std::uint32_t wide) {
    if (wide > detail::float_infinity_bits) return infinity | 0x200 | ((wide >> 13) & 0x3ff);
    if (wide >= detail::bits_of(0x1p16F)) return infinity;
    if (wide >= detail::bits_of(0x1p-14F)) {
      return detail::shift_rounding(wide - exponent_offset, 13);
    }
    if (wide <= detail::bits_of(0x1p-25F)) return 0;
    return detail::shift_rounding((wide & 0x7fffff) | 0x800000, 126 - (wide >> 23));  // subnormal
  }

  static constexpr std::uint16_t encode(std::uint32_t wide) {
    const std::uint32_t sign = wide & detail::float_sign_bit;
    return static_cast<std::uint16_t>(sign >> 16 | encode_magnitude(wide ^ sign));
  }
};

/// bfloat16, the upper half of a float: its whole range, with 8 significant bits.
struct BFloat16 {
  /// The encoding.
  std::uint16_t bits;

  /// Uninitialised, like a float; `BFloat16{}` is zero.
  BFloat16() = default;

  /// The nearest value, ties to even. NaN stays NaN.
  constexpr explicit BFloat16(float value) : bits(encode(detail::bits_of(value))) {}

  /// The number with this encoding.
  static constexpr BFloat16 from_bits(std::uint16_t encoding) {
    return __builtin_bit_cast(BFloat16, encoding);
  }

  /// The same number, exactly.
  constexpr operator float() const { return detail::float_from_bits(std::uint32_t{bits} << 16); }

 private:
  static constexpr std::uint16_t encode(std::uint32_t wide) {
    const bool nan = (wide & ~detail::float_sign_bit) > detail::float_infinity_bits;
    return static_cast<std::uint16_t>(nan ? wide >> 16 | 0x40 : detail::shift_rounding(wide, 16));
  }
};

/// Either 16-bit floating-point type.
template <class T>
concept Half = std::same_as<T, Float16> || std::same_as<T, BFloat16>;

}  // namespace llas
