/// @file
/// What the operators on quantised tensors share.
#pragma once

#include "onnx/operator.hpp"

namespace llas_onnx {

/// A convolution whose groups have fewer input channels is faster in floats.
inline constexpr Index least_integer_group = 16;

inline bool is_byte(DType type) { return type == DType::u8 || type == DType::i8; }

/// `function` of a tensor of either type of byte.
Value on_bytes(const auto& function, const Value& x) {
  return x.type() == DType::u8 ? function(x.as<std::uint8_t>()) : function(x.as<std::int8_t>());
}

/// Reals rounded, halves to even, plus the zero points, and saturated.
Value to_levels(Value x, const Value& zero_points, DType type);

/// Scales or zero points in a shape that broadcasts to `shape`: one for all, a list of them along
/// `axis`, or any others as they are.
Value fitted_along(const Value& numbers, Index axis, const Shape& shape);

/// An input of zero points, which are 0 if it is left out.
Value zero_points_at(const Call& call, std::size_t index, DType type);

}  // namespace llas_onnx
