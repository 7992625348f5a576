/// @file
/// Element types as values, for when a file or a model decides the type.
#pragma once

#include <concepts>
#include <string>
#include <type_traits>

#include "llas/core/half.hpp"
#include "llas/core/types.hpp"

namespace llas {

/// How elements are stored. The q types are ggml's blocks of 32 integers q, with a Float16 scale d
/// and minimum m.
enum class DType {
  f32,      ///< float
  f16,      ///< Float16
  bf16,     ///< BFloat16
  q8_0,     ///< q·d, 8.5 bits a weight
  q4_0,     ///< (q - 8)·d, 4.5 bits
  q4_1,     ///< q·d + m, 5 bits
  q5_0,     ///< (q - 16)·d, 5.5 bits
  q5_1,     ///< q·d + m, 6 bits
  f64,      ///< double
  i8,       ///< std::int8_t
  i16,      ///< std::int16_t
  i32,      ///< std::int32_t
  i64,      ///< std::int64_t
  u8,       ///< std::uint8_t
  u16,      ///< std::uint16_t
  u32,      ///< std::uint32_t
  u64,      ///< std::uint64_t
  boolean,  ///< bool
  c64,      ///< std::complex<float>
  c128,     ///< std::complex<double>
  unknown,  ///< One that a file holds and llas lacks, such as an 8-bit float.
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

/// In the order of DType.
inline constexpr BlockFormat block_formats[] = {{"f32", 32},       {"f16", 16},
                                                {"bf16", 16},      {"q8_0", 8, true},
                                                {"q4_0", 4, true}, {"q4_1", 4, true, true},
                                                {"q5_0", 5, true}, {"q5_1", 5, true, true},
                                                {"f64", 64},       {"i8", 8},
                                                {"i16", 16},       {"i32", 32},
                                                {"i64", 64},       {"u8", 8},
                                                {"u16", 16},       {"u32", 32},
                                                {"u64", 64},       {"bool", 8},
                                                {"c64", 64},       {"c128", 128},
                                                {"unknown", 0}};

constexpr const BlockFormat& format_of(DType type) { return block_formats[static_cast<int>(type)]; }

template <class T>
consteval DType find_dtype() {
  if constexpr (std::same_as<T, bool>) {
    return DType::boolean;
  } else if constexpr (std::integral<T>) {
    constexpr DType narrowest = std::is_signed_v<T> ? DType::i8 : DType::u8;
    return static_cast<DType>(static_cast<int>(narrowest) + __builtin_ctz(sizeof(T)));
  } else if constexpr (Complex<T>) {
    return std::same_as<RealOf<T>, float> ? DType::c64 : DType::c128;
  } else if constexpr (Half<T>) {
    return std::same_as<T, Float16> ? DType::f16 : DType::bf16;
  } else {
    return std::same_as<T, float> ? DType::f32 : DType::f64;
  }
}

}  // namespace detail

/// The DType of a tensor's elements.
template <class T>
  requires Real<T> || ComplexOfReal<T> || Half<T> || (std::integral<T> && sizeof(T) <= 8)
inline constexpr DType dtype_of = detail::find_dtype<T>();

/// The type's short name, such as "f32" or "q8_0".
inline std::string to_string(DType type) { return detail::format_of(type).name; }

/// NumPy's name for the type, such as "float32". Those that NumPy lacks are "bfloat16" and the
/// short names.
constexpr const char* numpy_name(DType type) {
  switch (type) {
    case DType::f16:
      return "float16";
    case DType::bf16:
      return "bfloat16";
    case DType::f32:
      return "float32";
    case DType::f64:
      return "float64";
    case DType::i8:
      return "int8";
    case DType::i16:
      return "int16";
    case DType::i32:
      return "int32";
    case DType::i64:
      return "int64";
    case DType::u8:
      return "uint8";
    case DType::u16:
      return "uint16";
    case DType::u32:
      return "uint32";
    case DType::u64:
      return "uint64";
    case DType::c64:
      return "complex64";
    case DType::c128:
      return "complex128";
    default:
      return detail::format_of(type).name;
  }
}

/// Whether the type is f16, bf16, f32 or f64.
constexpr bool is_floating_point(DType type) {
  return type == DType::f16 || type == DType::bf16 || type == DType::f32 || type == DType::f64;
}

/// Whether the type is c64 or c128.
constexpr bool is_complex(DType type) { return type == DType::c64 || type == DType::c128; }

/// Whether the type is one of the integer blocks.
constexpr bool is_quantized(DType type) { return detail::format_of(type).has_scale; }

/// The bytes that a row of `count` elements takes. A quantised row is padded to whole blocks.
constexpr Index row_bytes(DType type, Index count) {
  return detail::format_of(type).row_bytes(count);
}

}  // namespace llas
