/// @file
/// The element types that files hold, and what each format calls them.
#pragma once

#include <algorithm>
#include <array>
#include <concepts>
#include <cstdint>
#include <string_view>
#include <type_traits>

#include "llas/core/half.hpp"
#include "llas/core/types.hpp"

namespace llas::detail {

struct ElementType {
  enum class Kind { boolean, signed_integer, unsigned_integer, ieee_float, brain_float };

  Kind kind;
  Index bytes;
  std::string_view name;  // in JSON and in messages
  std::string_view safetensors;
  std::string_view npy;
};

inline constexpr std::array<ElementType, 13> element_types{{
    {ElementType::Kind::boolean, 1, "bool", "BOOL", "b1"},
    {ElementType::Kind::signed_integer, 1, "int8", "I8", "i1"},
    {ElementType::Kind::signed_integer, 2, "int16", "I16", "i2"},
    {ElementType::Kind::signed_integer, 4, "int32", "I32", "i4"},
    {ElementType::Kind::signed_integer, 8, "int64", "I64", "i8"},
    {ElementType::Kind::unsigned_integer, 1, "uint8", "U8", "u1"},
    {ElementType::Kind::unsigned_integer, 2, "uint16", "U16", "u2"},
    {ElementType::Kind::unsigned_integer, 4, "uint32", "U32", "u4"},
    {ElementType::Kind::unsigned_integer, 8, "uint64", "U64", "u8"},
    {ElementType::Kind::ieee_float, 2, "float16", "F16", "f2"},
    {ElementType::Kind::ieee_float, 4, "float32", "F32", "f4"},
    {ElementType::Kind::ieee_float, 8, "float64", "F64", "f8"},
    {ElementType::Kind::brain_float, 2, "bfloat16", "BF16", ""},
}};

/// The type that one format calls `name`, or null.
inline const ElementType* find_element_type(std::string_view ElementType::* format,
                                            std::string_view name) {
  const auto* found = std::find_if(element_types.begin(), element_types.end(),
                                   [&](const ElementType& type) { return type.*format == name; });
  return name.empty() || found == element_types.end() ? nullptr : found;
}

template <class T>
consteval const ElementType& element_type_of() {
  using enum ElementType::Kind;
  const ElementType::Kind kind = std::same_as<T, bool>       ? boolean
                                 : std::same_as<T, BFloat16> ? brain_float
                                 : !std::integral<T>         ? ieee_float
                                 : std::is_signed_v<T>       ? signed_integer
                                                             : unsigned_integer;
  return *std::find_if(element_types.begin(), element_types.end(), [&](const ElementType& type) {
    return type.kind == kind && type.bytes == bytes_of<T>;
  });
}

template <class T>
inline constexpr const ElementType& element_type = element_type_of<T>();

}  // namespace llas::detail
