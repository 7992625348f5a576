/// @file
/// Reading the many small fields of a binary model file, in order.
#pragma once

#include <concepts>
#include <cstring>
#include <string>
#include <utility>

#include "vit/formats.hpp"

namespace vit {

/// A place in a checkpoint's file. `what` names the part that is read, for errors.
class Cursor {
 public:
  Cursor(const Checkpoint& checkpoint, const llas::InputFile& file)
      : checkpoint_(checkpoint), file_(file) {}

  [[nodiscard]] std::size_t offset() const { return offset_; }
  [[nodiscard]] bool at_end() const { return offset_ == file_.size(); }

  /// Gives the offset of the bytes that were passed.
  std::size_t skip(std::uint64_t count, const std::string& what) {
    if (count > file_.size() - offset_) checkpoint_.refuse("the file is cut short inside " + what);
    return std::exchange(offset_, offset_ + count);
  }

  std::string text(std::uint64_t length, const std::string& what) {
    constexpr std::uint64_t read_ahead = 4096;
    const std::size_t start = skip(length, what);
    if (offset_ > buffer_start_ + buffer_.size()) {
      buffer_start_ = start;
      buffer_ = file_.read(start, std::max(length, read_ahead));
    }
    return buffer_.substr(start - buffer_start_, length);
  }

  template <class T>
    requires std::integral<T> || std::floating_point<T>
  T number(const std::string& what) {
    T value{};
    std::memcpy(&value, text(sizeof value, what).data(), sizeof value);
    return value;
  }

  /// Passes a tensor's data, and gives its offset.
  std::size_t skip_tensor(const std::string& name, const StoredTensor& tensor) {
    if (is_quantized(tensor.type) && tensor.shape.back() % block_values != 0) {
      checkpoint_.refuse("the rows of " + name + " are not whole blocks");
    }
    // Every type takes over half a byte a value, so a larger count only needs to be refused.
    const Index count = std::min(tensor.shape.numel(), 2 * static_cast<Index>(file_.size()));
    return skip(row_bytes(tensor.type, count), "the tensor " + name);
  }

 protected:
  [[nodiscard]] const Checkpoint& checkpoint() const { return checkpoint_; }

 private:
  const Checkpoint& checkpoint_;
  const llas::InputFile& file_;
  std::size_t offset_ = 0;
  std::size_t buffer_start_ = 0;
  std::string buffer_;
};

}  // namespace vit
