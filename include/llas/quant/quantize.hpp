/// @file
/// Converting a row of floats to and from any weight format, bit for bit as ggml does.
#pragma once

#include <cstdint>
#include <cstring>

#include "llas/core/detail/bytes.hpp"
#include "llas/core/detail/range.hpp"
#include "llas/core/half.hpp"
#include "llas/core/weight_type.hpp"
#include "llas/gemm/detail/checks.hpp"

namespace llas {
namespace detail {

/// A product that is rounded before anything is added to it, even where the compiler likes to fuse.
inline float unfused_product(float a, float b) {
  return static_cast<float>(static_cast<double>(a) * b + 0.0);
}

inline void quantize_block(const BlockFormat& format, const float (&x)[block_values],
                           std::byte* to) {
  float lowest = x[0];
  float highest = x[0];
  float extreme = 0;
  for (const float value : x) {
    if (!__builtin_isfinite(value)) fail("quantize: a weight is NaN or infinite");
    if (value < lowest) lowest = value;
    if (value > highest) highest = value;
    if (__builtin_fabsf(value) > __builtin_fabsf(extreme)) extreme = value;
  }
  const int most = (1 << format.bits) - 1;
  const auto zero_point = static_cast<float>(format.zero_point());
  const float minimum = format.has_minimum ? lowest : 0;
  const float scale = format.bits == 8     ? __builtin_fabsf(extreme) / 127
                      : format.has_minimum ? (highest - lowest) / static_cast<float>(most)
                                           : extreme / -zero_point;
  if (!__builtin_isfinite(Float16(scale) + Float16(minimum))) {
    fail("quantize: the weight ", extreme, " is too large for ", format.name);
  }
  const float inverse = __builtin_fabsf(scale) >= 0x1p-126F ? 1 / scale : 0;
  std::memset(to, 0, static_cast<std::size_t>(format.bytes()));
  write_unaligned(to, Float16(scale));
  if (format.has_minimum) write_unaligned(to + 2, Float16(minimum));

  std::byte* values = to + format.values_offset();
  std::uint32_t fifth_bits = 0;
  for (int i = 0; i < block_values; ++i) {
    const float scaled = unfused_product(x[i] - minimum, inverse);
    if (format.bits == 8) {
      const double half = __builtin_copysign(0.5, scaled);
      values[i] = static_cast<std::byte>(static_cast<int>(scaled + half));
    } else {
      const auto q =
          static_cast<unsigned>(at_most(static_cast<Index>(scaled + (zero_point + 0.5F)), most));
      values[i % 16] |= static_cast<std::byte>((q & 0xf) << (i / 16 * 4));
      fifth_bits |= (q >> 4) << i;
    }
  }
  if (format.bits == 5) write_unaligned(to + format.header_bytes(), fifth_bits);
}

inline void dequantize_block(const BlockFormat& format, const std::byte* from, Index count,
                             float* x) {
  const float scale = read_unaligned<Float16>(from);
  const float minimum = format.has_minimum ? read_unaligned<Float16>(from + 2) : Float16{};
  const auto fifth_bits =
      format.bits == 5 ? read_unaligned<std::uint32_t>(from + format.header_bytes()) : 0;
  const std::byte* values = from + format.values_offset();
  for (int i = 0; i < count; ++i) {
    const int q = format.bits == 8
                      ? static_cast<std::int8_t>(values[i])
                      : (static_cast<int>(values[i % 16] >> (i / 16 * 4)) & 0xf) +
                            static_cast<int>((fifth_bits >> i & 1) << 4) - format.zero_point();
    x[i] = static_cast<float>(q) * scale + minimum;
  }
}

}  // namespace detail

/// Stores `count` floats as `row_bytes(type, count)` bytes, at any address. Throws for a type that
/// is no weight format, for a value that is too large for f16 or a quantised type, and for the
/// latter also for one that is not finite. In bf16, the very largest floats round to infinity.
inline void quantize(DType type, Index count, const float* from, void* to) {
  detail::check_weight_format("quantize", type);
  if (!detail::has_elements("quantize", count, from, to)) return;
  auto* bytes = static_cast<std::byte*>(to);
  detail::check_apart("quantize", "the floats and the stored row",
                      detail::footprint(from, count, 1),
                      detail::footprint(bytes, row_bytes(type, count), 1));
  if (type == DType::f32) {
    std::memcpy(to, from, static_cast<std::size_t>(count) * sizeof(float));
  } else if (type == DType::f16) {
    for (Index i = 0; i < count; ++i) {
      const Float16 value(from[i]);
      if (__builtin_isinf(static_cast<float>(value)) && __builtin_isfinite(from[i])) {
        detail::fail("quantize: the weight ", from[i], " is too large for f16");
      }
      detail::write_unaligned(bytes + 2 * i, value);
    }
  } else if (type == DType::bf16) {
    for (Index i = 0; i < count; ++i) detail::write_unaligned(bytes + 2 * i, BFloat16(from[i]));
  } else {
    for (const detail::Range part : detail::blocks({0, count}, detail::block_values)) {
      float block[detail::block_values]{};
      std::memcpy(block, from + part.begin, static_cast<std::size_t>(part.size()) * sizeof(float));
      detail::quantize_block(detail::format_of(type), block, bytes + row_bytes(type, part.begin));
    }
  }
}

/// The `count` floats that a stored row stands for. Throws unless `type` is a weight format.
inline void dequantize(DType type, Index count, const void* from, float* to) {
  detail::check_weight_format("dequantize", type);
  if (!detail::has_elements("dequantize", count, from, to)) return;
  const auto* bytes = static_cast<const std::byte*>(from);
  detail::check_apart("dequantize", "the floats and the stored row",
                      detail::footprint(to, count, 1),
                      detail::footprint(bytes, row_bytes(type, count), 1));
  if (type == DType::f32) {
    std::memcpy(to, from, static_cast<std::size_t>(count) * sizeof(float));
  } else if (type == DType::f16) {
    for (Index i = 0; i < count; ++i) to[i] = detail::read_unaligned<Float16>(bytes + 2 * i);
  } else if (type == DType::bf16) {
    for (Index i = 0; i < count; ++i) to[i] = detail::read_unaligned<BFloat16>(bytes + 2 * i);
  } else {
    for (const detail::Range part : detail::blocks({0, count}, detail::block_values)) {
      detail::dequantize_block(detail::format_of(type), bytes + row_bytes(type, part.begin),
                               part.size(), to + part.begin);
    }
  }
}

}  // namespace llas
