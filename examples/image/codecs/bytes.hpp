/// @file
/// Reading a file's bytes without passing their end.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <span>
#include <string_view>

#include "llas/core/error.hpp"

namespace imaging::codecs {

using Bytes = std::span<const std::uint8_t>;

inline std::string_view as_text(Bytes bytes) {
  return {reinterpret_cast<const char*>(bytes.data()), bytes.size()};
}

inline Bytes as_bytes(std::string_view text) {
  return {reinterpret_cast<const std::uint8_t*>(text.data()), text.size()};
}

/// The sample at `index` in a row of samples of 1 to 16 `bits`, packed from the high bit down.
inline unsigned packed_sample(const std::uint8_t* row, std::size_t index, unsigned bits) {
  const std::size_t end = (index + 1) * bits;
  unsigned value = 0;
  for (std::size_t byte = index * bits / 8; byte * 8 < end; ++byte) value = value << 8 | row[byte];
  return value >> (8 - end % 8) % 8 & ((1U << bits) - 1);
}

[[noreturn]] inline void fail_cut_short() {
  throw llas::Error("the file is cut short", llas::ErrorKind::bad_file);
}

/// Takes bytes from the front of a file, and throws at its end.
class Reader {
 public:
  explicit Reader(Bytes bytes) : rest_(bytes) {}

  [[nodiscard]] Bytes rest() const { return rest_; }

  Bytes take(std::size_t count) {
    if (count > rest_.size()) fail_cut_short();
    const Bytes taken = rest_.first(count);
    rest_ = rest_.subspan(count);
    return taken;
  }

  /// Gives fewer bytes at the end, and never throws, so a C library may call it.
  Bytes take_up_to(std::size_t count) { return take(std::min(count, rest_.size())); }

  std::uint8_t byte() { return take(1).front(); }

  std::uint32_t big_endian(int size) {
    std::uint32_t value = 0;
    for (const std::uint8_t part : take(size)) value = value << 8 | part;
    return value;
  }

  std::uint32_t little_endian(int size) {
    std::uint32_t value = 0;
    for (int i = 0; i < size; ++i) value |= std::uint32_t{byte()} << (8 * i);
    return value;
  }

 private:
  Bytes rest_;
};

}  // namespace imaging::codecs
