/// @file
/// A tensor that is still in its file, whatever the format.
#pragma once

#include <cstddef>
#include <memory>
#include <span>
#include <string_view>

#include "llas/core/detail/warnings.hpp"

LLAS_BEGIN_QUIET

#include "llas/core/dtype.hpp"
#include "llas/core/error.hpp"
#include "llas/io/detail/element_stream.hpp"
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
    std::size_t position = offset;
    return detail::read_elements<T>({type, big_endian}, shape, detail::ElementOrder::rows, source,
                                    [&](std::span<std::byte> to) {
                                      checked_file().read_into(position, to);
                                      position += to.size();
                                    });
  }

 private:
  [[nodiscard]] const InputFile& checked_file() const {
    if (file == nullptr) detail::fail("StoredTensor: it has no file");
    return *file;
  }
};

}  // namespace llas

LLAS_END_QUIET
