/// @file
/// The forms in which weights can be stored.
#pragma once

#include <cstddef>
#include <string_view>

#include "llas/core/error.hpp"
#include "llas/core/types.hpp"

namespace llas {

/// The q types are ggml's blocks of 32 integers q, with a Float16 scale d and minimum m.
enum class WeightType {
  f32,   ///< float
  f16,   ///< Float16
  bf16,  ///< BFloat16
  q8_0,  ///< q·d, 8.5 bits a weight
  q4_0,  ///< (q - 8)·d, 4.5 bits
  q4_1,  ///< q·d + m, 5 bits
  q5_0,  ///< (q - 16)·d, 5.5 bits
  q5_1,  ///< q·d + m, 6 bits
};

namespace detail {

inline constexpr Index block_values = 32;

/// The layout of 32 neighbours in a row: the scale, the minimum, the fifth bits, and the values.
struct BlockFormat {
  const char* name;
  int bits;
  bool has_scale = false;
  bool has_minimum = false;

  [[nodiscard]] constexpr Index header_bytes() const {
    return (has_scale ? 2 : 0) + (has_minimum ? 2 : 0);
  }
  [[nodiscard]] constexpr Index bytes() const { return header_bytes() + block_values * bits / 8; }
  [[nodiscard]] constexpr Index values_offset() const {
    return header_bytes() + (bits == 5 ? 4 : 0);
  }
  /// What is subtracted from a stored 4- or 5-bit integer.
  [[nodiscard]] constexpr int zero_point() const { return has_minimum ? 0 : 1 << (bits - 1); }
  /// A row of scaled blocks is padded to whole ones.
  [[nodiscard]] constexpr Index row_bytes(Index count) const {
    return has_scale ? ceil_div(count, block_values) * bytes() : count * (bits / 8);
  }
};

inline constexpr BlockFormat block_formats[] = {{"f32", 32},       {"f16", 16},
                                                {"bf16", 16},      {"q8_0", 8, true},
                                                {"q4_0", 4, true}, {"q4_1", 4, true, true},
                                                {"q5_0", 5, true}, {"q5_1", 5, true, true}};

inline constexpr BlockFormat plain_bytes{"int8", 8};

constexpr const BlockFormat& format_of(WeightType type) {
  return block_formats[static_cast<int>(type)];
}

}  // namespace detail

/// The type's name, such as "q8_0".
inline std::string to_string(WeightType type) { return detail::format_of(type).name; }

/// Whether the type is one of the integer blocks.
constexpr bool is_quantized(WeightType type) { return detail::format_of(type).has_scale; }

/// The bytes that a row of `count` weights takes. A quantised row is padded to whole blocks.
constexpr Index row_bytes(WeightType type, Index count) {
  return detail::format_of(type).row_bytes(count);
}

}  // namespace llas
