/// @file
/// A tensor that is still in its file, whatever the format.
#pragma once

#include <cstddef>
#include <memory>
#include <span>
#include <string>
#include <string_view>

#include "llas/core/dtype.hpp"
#include "llas/core/error.hpp"
#include "llas/io/detail/convert.hpp"
#include "llas/io/input_file.hpp"
#include "llas/tensor/tensor.hpp"

namespace llas {

/// Where a dense row-major tensor lies in a file. Reading it is an error once the file has changed.
struct StoredTensor {
  DType type = DType::unknown;              ///< A quantised type needs rows of whole blocks.
  Shape shape{};                            ///< Its extents.
  std::shared_ptr<const InputFile> file{};  ///< Stays open as long as this object.
  std::size_t offset = 0;                   ///< Where the elements start, at any alignment.
  bool big_endian = false;                  ///< The order of each element's bytes.

  /// Whether the stored type is T.
  template <Element T>
  [[nodiscard]] bool holds() const {
    return type == dtype_of<T>;
  }

  /// The size in the file, or 0 if the type is unknown. Throws if it overflows.
  [[nodiscard]] Index bytes() const {
    const Index count = shape.numel();
    const Index block_bytes = detail::format_of(type).bytes();
    Index total = 0;
    if (__builtin_mul_overflow(count / detail::block_values, block_bytes, &total) ||
        __builtin_add_overflow(total, row_bytes(type, count % detail::block_values), &total)) {
      detail::fail("shape ", shape, " is too large: its size overflows");
    }
    return total;
  }

  /// Copies the stored bytes, unconverted, to the start of `to`. Throws if they do not fit.
  void read_into(std::span<std::byte> to) const {
    const auto size = static_cast<std::size_t>(bytes());
    if (to.size() < size) detail::fail("read_into: ", size, " bytes do not fit in ", to.size());
    checked_file().read_into(offset, to.first(size));
  }

  /// A copy that no longer depends on the file, converted as load_npy() converts. `source` names
  /// the tensor in an error. Quantised blocks are for read_into() and dequantize().
  template <Element T = float>
  [[nodiscard]] Tensor<T> read(std::string_view source = "a tensor") const {
    if (type == DType::unknown || is_quantized(type)) {
      detail::fail<ErrorKind::unsupported>("cannot load ", source, ": its element type is ", type);
    }
    if (is_complex(type) && !Complex<T>) {
      detail::fail("cannot load ", source, " as ", numpy_name(dtype_of<T>), ": it holds ",
                   numpy_name(type), " numbers, whose imaginary parts would be lost");
    }
    Tensor<T> result = empty<T>(shape);
    const detail::Encoding encoding{type, big_endian};
    if (detail::is_native<T>(encoding)) {
      read_into(std::as_writable_bytes(result.span()));
      return result;
    }
    // Piece by piece, so that the elements are never in memory twice.
    constexpr Index piece_elements = Index{1} << 15;
    std::string stored;
    for (const detail::Range piece : detail::blocks({0, result.size()}, piece_elements)) {
      stored.resize(row_bytes(type, piece.size()));
      const std::span<std::byte> from = std::as_writable_bytes(std::span(stored));
      checked_file().read_into(offset + row_bytes(type, piece.begin), from);
      detail::convert_stored(from.data(), encoding, piece.size(), result.data() + piece.begin,
                             source);
    }
    return result;
  }

 private:
  [[nodiscard]] const InputFile& checked_file() const {
    if (file == nullptr) detail::fail("StoredTensor: it has no file");
    return *file;
  }
};

}  // namespace llas
