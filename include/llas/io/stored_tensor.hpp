/// @file
/// A tensor's elements as a binary file holds them.
#pragma once

#include <cstddef>
#include <span>
#include <string_view>

#include "llas/core/error.hpp"
#include "llas/io/convert.hpp"
#include "llas/io/mapped_file.hpp"
#include "llas/tensor/tensor.hpp"

namespace llas::detail {

/// The size of a dense array. Throws if it overflows.
inline std::size_t stored_bytes(const Shape& shape, const ElementType& type) {
  Index bytes = 0;
  if (__builtin_mul_overflow(shape.numel(), type.bytes, &bytes)) {
    fail("shape ", shape, " is too large: its size overflows");
  }
  return static_cast<std::size_t>(bytes);
}

/// The elements of a contiguous tensor.
template <Element T>
std::span<const std::byte> element_bytes(const Tensor<T>& x) {
  return std::as_bytes(x.span());
}

/// Converts `stored`, a part of `file`, piece by piece, so that it is never in memory twice.
template <Element T>
Tensor<T> load_stored(const MappedFile& file, std::span<const std::byte> stored, Encoding encoding,
                      const Shape& shape, std::string_view source) {
  constexpr Index piece_elements = Index{1} << 19;
  const Index width = encoding.type->bytes;
  Tensor<T> result = empty<T>(shape);
  for (Index start = 0; start < result.size(); start += piece_elements) {
    const Index count = at_most(result.size() - start, piece_elements);
    const std::span<const std::byte> piece = stored.subspan(start * width, count * width);
    file.prefetch(piece);
    convert_stored(piece.data(), encoding, count, result.data() + start, source);
    file.release(piece);
  }
  return result;
}

}  // namespace llas::detail
