/// @file
/// A tensor's elements as a binary file holds them.
#pragma once

#include <cstddef>
#include <span>
#include <string>
#include <string_view>

#include "llas/core/error.hpp"
#include "llas/io/detail/convert.hpp"
#include "llas/io/input_file.hpp"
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

/// Converts the elements at `offset` piece by piece, so that they are never in memory twice.
template <Element T>
Tensor<T> load_stored(const InputFile& file, std::size_t offset, Encoding encoding,
                      const Shape& shape, std::string_view source) {
  Tensor<T> result = empty<T>(shape);
  if (is_native<T>(encoding)) {
    file.read_into(offset, std::as_writable_bytes(result.span()));
    return result;
  }
  constexpr Index piece_elements = Index{1} << 15;
  for (const Range piece : blocks({0, result.size()}, piece_elements)) {
    const Index width = encoding.type->bytes;
    const std::string stored = file.read(offset + piece.begin * width, piece.size() * width);
    convert_stored(std::as_bytes(std::span(stored)).data(), encoding, piece.size(),
                   result.data() + piece.begin, source);
  }
  return result;
}

}  // namespace llas::detail
