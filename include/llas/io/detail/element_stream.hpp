/// @file
/// Moves a tensor's elements to and from a stream a piece at a time, so that they are never in
/// memory twice.
#pragma once

#include <algorithm>
#include <cstddef>
#include <functional>
#include <span>
#include <string>
#include <string_view>

#include "llas/core/dtype.hpp"
#include "llas/core/error.hpp"
#include "llas/io/detail/convert.hpp"
#include "llas/tensor/tensor.hpp"

namespace llas::detail {

/// Fills its argument with a stream's next bytes, or throws.
using ReadNext = std::function<void(std::span<std::byte>)>;

/// C's order, or Fortran's.
enum class ElementOrder { rows, columns };

/// A view of some of the elements that come next in row-major order. `start` is 0, or where the
/// piece before ended.
template <Element T>
Tensor<T> piece_from(Tensor<T> x, Index start) {
  // A transposing copy is quick only if a piece spans many rows, so pieces grow with the tensor.
  const Index most = std::clamp(x.size() / 16, Index{1} << 16, Index{1} << 24);
  while (x.rank() > 0) {
    const Index row_size = x.size() / x.shape(0);
    const Index row = start / row_size;
    if (row_size <= most) return x.slice(0, row, row + most / row_size);
    x = x.select(0, row);
    start %= row_size;
  }
  return x;
}

template <Element T>
void read_converted(Encoding encoding, std::span<T> to, std::string_view source,
                    const ReadNext& read_next) {
  if (is_native<T>(encoding)) return read_next(std::as_writable_bytes(to));
  constexpr Index block_elements = Index{1} << 15;
  std::string stored;
  for (const Range block : blocks({0, std::ssize(to)}, block_elements)) {
    stored.resize(row_bytes(encoding.type, block.size()));
    const std::span<std::byte> from = std::as_writable_bytes(std::span(stored));
    read_next(from);
    convert_stored(from.data(), encoding, block.size(), to.data() + block.begin, source);
  }
}

/// A contiguous tensor of a stream's elements. `source` names them in an error.
template <Element T>
Tensor<T> read_elements(Encoding encoding, const Shape& shape, ElementOrder order,
                        std::string_view source, const ReadNext& read_next) {
  const DType type = encoding.type;
  if (type == DType::unknown || is_quantized(type)) {
    fail<ErrorKind::unsupported>("cannot load ", source, ": its element type is ", type);
  }
  if (is_complex(type) && !Complex<T>) {
    fail("cannot load ", source, " as ", numpy_name(dtype_of<T>), ": it holds ", numpy_name(type),
         " numbers, whose imaginary parts would be lost");
  }
  Tensor<T> result = empty<T>(shape);
  if (order == ElementOrder::rows) {
    read_converted(encoding, result.span(), source, read_next);
    return result;
  }
  for (Index start = 0; start < result.size();) {
    Tensor<T> piece = piece_from(result.transpose(), start);
    Tensor<T> dense = empty<T>(piece.shape());
    read_converted(encoding, dense.span(), source, read_next);
    piece.copy_(dense);
    start += piece.size();
  }
  return result;
}

}  // namespace llas::detail
