/// @file
/// Turns a file's elements into the caller's type. Reals may round; integers must keep their value.
#pragma once

#include <algorithm>
#include <bit>
#include <charconv>
#include <cmath>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <limits>
#include <string>
#include <string_view>

#include "llas/core/detail/bytes.hpp"
#include "llas/core/dtype.hpp"
#include "llas/core/error.hpp"
#include "llas/core/half.hpp"
#include "llas/tensor/element.hpp"

namespace llas::detail {

static_assert(std::endian::native == std::endian::little, "llas/io needs a little-endian machine");

/// Whether `value` is a whole number in the range of T.
template <std::integral T>
bool is_value_of(double value) {
  using Limits = std::numeric_limits<T>;
  constexpr double past_max = 2 * static_cast<double>(std::uint64_t{1} << (Limits::digits - 1));
  return value >= static_cast<double>(Limits::min()) && value < past_max &&
         value == std::trunc(value);
}

/// Converts a double, int64 or uint64. False if an integer, on either side, would change the value.
template <class T, class Wide>
bool narrow(Wide value, T& result) {
  if constexpr (std::integral<T> && std::integral<Wide>) {
    result = static_cast<T>(value);
    return static_cast<Wide>(result) == value && (result > T{0}) == (value > 0);
  } else if constexpr (std::integral<T>) {
    if (!is_value_of<T>(value)) return false;
    result = static_cast<T>(value);
    return true;
  } else if constexpr (std::integral<Wide>) {
    result = convert_element<T>(static_cast<double>(value));
    return is_value_of<Wide>(result) && static_cast<Wide>(static_cast<double>(result)) == value;
  } else {
    result = convert_element<T>(value);
    return true;
  }
}

/// narrow(), or an error that starts with `source`.
template <class T, class Wide>
T convert_value(Wide value, std::string_view source) {
  T result{};
  if (!narrow(value, result)) {
    char digits[32];
    const char* end = std::to_chars(digits, digits + sizeof digits, value).ptr;
    fail("cannot load ", source, " as ", numpy_name(dtype_of<T>), ": the value ",
         std::string_view(digits, end - digits), " would change");
  }
  return result;
}

/// How a file stores its elements, which may lie at any address.
struct Encoding {
  DType type;
  bool big_endian = false;
};

template <class Stored>
Stored read_stored(const std::byte* bytes, bool big_endian) {
  if (!big_endian) return read_unaligned<Stored>(bytes);
  std::byte ordered[sizeof(Stored)];
  std::reverse_copy(bytes, bytes + sizeof(Stored), ordered);
  return read_unaligned<Stored>(ordered);
}

template <class Stored, class Wide>
void widen_from(const std::byte* bytes, bool big_endian, Index count, Wide* wide) {
  for (Index i = 0; i < count; ++i) {
    wide[i] = Wide{read_stored<Stored>(bytes + i * bytes_of<Stored>, big_endian)};
  }
}

/// Widens from whichever of the Stored types the encoding names.
template <class... Stored, class Wide>
void widen_from_any(const std::byte* bytes, Encoding encoding, Index count, Wide* wide) {
  ((encoding.type == dtype_of<Stored> ? widen_from<Stored>(bytes, encoding.big_endian, count, wide)
                                      : void()),
   ...);
}

template <class Wide>
void widen_stored(const std::byte* bytes, Encoding encoding, Index count, Wide* wide) {
  if constexpr (std::same_as<Wide, double>) {
    widen_from_any<Float16, BFloat16, float, double>(bytes, encoding, count, wide);
  } else if constexpr (std::same_as<Wide, std::int64_t>) {
    widen_from_any<std::int8_t, std::int16_t, std::int32_t, Wide>(bytes, encoding, count, wide);
  } else if (encoding.type == dtype_of<bool>) {
    for (Index i = 0; i < count; ++i) wide[i] = bytes[i] != std::byte{0};
  } else {
    widen_from_any<std::uint8_t, std::uint16_t, std::uint32_t, Wide>(bytes, encoding, count, wide);
  }
}

// By way of the widest type of each kind, a T costs three loops to compile and not thirteen.
template <class Wide, class T>
void convert_through(const std::byte* bytes, Encoding encoding, Index count, T* result,
                     std::string_view source) {
  constexpr Index block = 512;
  Wide wide[block] = {};
  for (Index start = 0; start < count; start += block) {
    const Index size = at_most(count - start, block);
    widen_stored(bytes + row_bytes(encoding.type, start), encoding, size, wide);
    for (Index i = 0; i < size; ++i) result[start + i] = convert_value<T>(wide[i], source);
  }
}

/// Whether stored bytes are already elements of type T. A stored bool may be any byte.
template <class T>
bool is_native(Encoding encoding) {
  return encoding.type == dtype_of<T> && !encoding.big_endian && !std::same_as<T, bool>;
}

/// Converts `count` stored elements, of a type that a tensor can hold. `source` names them in an
/// error.
template <class T>
void convert_stored(const std::byte* bytes, Encoding encoding, Index count, T* result,
                    std::string_view source) {
  if (is_floating_point(encoding.type)) {
    convert_through<double>(bytes, encoding, count, result, source);
  } else if (encoding.type >= DType::i8 && encoding.type <= DType::i64) {
    convert_through<std::int64_t>(bytes, encoding, count, result, source);
  } else {
    convert_through<std::uint64_t>(bytes, encoding, count, result, source);
  }
}

template <ComplexOfReal T>
void convert_stored(const std::byte* bytes, Encoding encoding, Index count, T* result,
                    std::string_view source) {
  RealOf<T>* const parts = as_parts(result);
  if (is_complex(encoding.type)) {
    encoding.type = encoding.type == DType::c64 ? DType::f32 : DType::f64;
    return convert_stored(bytes, encoding, 2 * count, parts, source);
  }
  convert_stored(bytes, encoding, count, parts, source);
  for (Index i = count - 1; i >= 0; --i) result[i] = T{parts[i]};  // backwards, as they spread out
}

}  // namespace llas::detail
