/// @file
/// An npy file as a stream, whether it stands alone or is part of an npz file.
#pragma once

#include <concepts>
#include <cstddef>
#include <functional>
#include <span>
#include <string>
#include <string_view>
#include <type_traits>
#include <utility>

#include "llas/io/detail/element_stream.hpp"
#include "llas/io/detail/npy_header.hpp"
#include "llas/io/stored_tensor.hpp"
#include "llas/tensor/tensor.hpp"

namespace llas::detail {

/// Reads what follows a header that require_loadable() has passed.
template <Element T>
Tensor<T> read_npy_elements(const NpyHeader& header, std::string_view source,
                            const ReadNext& read_next) {
  const StoredTensor& array = header.array;
  return read_elements<T>({array.type, array.big_endian}, array.shape, header.order, source,
                          read_next);
}

/// The bytes of a tensor's npy file, made a piece at a time.
class NpyBytes {
 public:
  /// Shares the data of `x`.
  template <Element T>
  explicit NpyBytes(const Tensor<T>& x) {
    using Stored = std::conditional_t<std::same_as<T, BFloat16>, float, T>;
    header_ = format_npy_header(dtype_of<Stored>, x.shape());
    size_ = header_.size() + StoredTensor{.type = dtype_of<Stored>, .shape = x.shape()}.bytes();
    next_elements_ = [x, start = Index{0}, dense = Tensor<Stored>()]() mutable {
      dense = Tensor<Stored>();
      if (start == x.size()) return std::span<const std::byte>();
      if constexpr (std::same_as<T, Stored>) {
        dense = piece_from(x, start).contiguous();
      } else {
        dense = piece_from(x, start).template astype<Stored>();
      }
      start += dense.size();
      return std::as_bytes(dense.span());
    };
  }

  /// Of the whole file.
  [[nodiscard]] std::size_t size() const { return size_; }

  /// The next piece, which lasts until the next call. It is empty at the end.
  std::span<const std::byte> next() {
    return std::exchange(has_started_, true) ? next_elements_() : std::as_bytes(std::span(header_));
  }

 private:
  std::string header_;
  std::size_t size_ = 0;
  bool has_started_ = false;
  std::function<std::span<const std::byte>()> next_elements_;
};

}  // namespace llas::detail
