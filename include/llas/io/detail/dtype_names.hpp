/// @file
/// What each file format calls the element types.
#pragma once

#include <string_view>

#include "llas/core/dtype.hpp"

namespace llas::detail {

/// A format's name for a type, which is empty if the format lacks the type.
using DTypeNaming = std::string_view (*)(DType type);

struct DTypeNames {
  DType type;
  std::string_view safetensors;
  std::string_view npy;
};

inline constexpr DTypeNames dtype_names[] = {
    {DType::boolean, "BOOL", "b1"}, {DType::i8, "I8", "i1"},   {DType::i16, "I16", "i2"},
    {DType::i32, "I32", "i4"},      {DType::i64, "I64", "i8"}, {DType::u8, "U8", "u1"},
    {DType::u16, "U16", "u2"},      {DType::u32, "U32", "u4"}, {DType::u64, "U64", "u8"},
    {DType::f16, "F16", "f2"},      {DType::f32, "F32", "f4"}, {DType::f64, "F64", "f8"},
    {DType::bf16, "BF16", ""},      {DType::c64, "C64", "c8"}, {DType::c128, "", "c16"}};

constexpr DTypeNames names_of(DType type) {
  for (const DTypeNames& names : dtype_names) {
    if (names.type == type) return names;
  }
  return {type, "", ""};
}

constexpr std::string_view safetensors_name(DType type) { return names_of(type).safetensors; }
constexpr std::string_view npy_name(DType type) { return names_of(type).npy; }
constexpr std::string_view json_name(DType type) {
  return is_complex(type) ? "" : numpy_name(type);
}

/// The type that a format calls `name`, or DType::unknown.
constexpr DType find_named(DTypeNaming naming, std::string_view name) {
  for (const DTypeNames& names : dtype_names) {
    if (!name.empty() && naming(names.type) == name) return names.type;
  }
  return DType::unknown;
}

}  // namespace llas::detail
