/// @file
/// Values that lie in memory at any alignment.
#pragma once

#include <cstddef>
#include <cstring>

namespace llas::detail {

template <class T>
T read_unaligned(const std::byte* from) {
  T value;
  std::memcpy(&value, from, sizeof value);
  return value;
}

template <class T>
void write_unaligned(std::byte* to, T value) {
  std::memcpy(to, &value, sizeof value);
}

}  // namespace llas::detail
