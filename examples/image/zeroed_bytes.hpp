/// @file
/// Memory that costs nothing until it is written to.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <cstdlib>
#include <memory>
#include <new>
#include <utility>

namespace imaging {

/// Bytes that start as zeros. A vector would write them all, where calloc leaves the pages of a
/// large block untouched: a file that breaks off early takes memory only for what it held.
class ZeroedBytes {
 public:
  explicit ZeroedBytes(std::size_t size)
      : size_(size),
        data_(static_cast<std::uint8_t*>(std::calloc(std::max<std::size_t>(size, 1), 1))) {
    if (!data_) throw std::bad_alloc();
  }
  ZeroedBytes(const ZeroedBytes& other) : ZeroedBytes(other.size_) {
    std::copy_n(other.data(), size_, data());
  }
  ZeroedBytes(ZeroedBytes&& other) noexcept
      : size_(std::exchange(other.size_, 0)), data_(std::move(other.data_)) {}
  ZeroedBytes& operator=(ZeroedBytes other) noexcept {
    size_ = other.size_;
    data_ = std::move(other.data_);
    return *this;
  }

  [[nodiscard]] std::size_t size() const { return size_; }
  [[nodiscard]] std::uint8_t* data() { return data_.get(); }
  [[nodiscard]] const std::uint8_t* data() const { return data_.get(); }

  bool operator==(const ZeroedBytes& other) const {
    return std::equal(data(), data() + size_, other.data(), other.data() + other.size_);
  }

 private:
  struct Free {
    void operator()(std::uint8_t* data) const { std::free(data); }
  };

  std::size_t size_;
  std::unique_ptr<std::uint8_t, Free> data_;
};

}  // namespace imaging
