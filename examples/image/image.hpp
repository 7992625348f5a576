/// @file
/// An 8-bit RGB picture in memory.
#pragma once

#include <cstddef>
#include <cstdint>

#include "image/zeroed_bytes.hpp"

/// Decoding and preprocessing for the example programs. Failures throw llas::Error.
namespace imaging {

inline constexpr int channels = 3;

/// The most pixels in an Image, so that a small file cannot claim all memory: 16384 x 16384.
inline constexpr std::int64_t max_pixels = std::int64_t{1} << 28;

/// A width and a height in pixels.
struct Size {
  int width = 0;
  int height = 0;
  bool operator==(const Size&) const = default;
};

/// That size. Throws if it is empty or exceeds max_pixels.
Size checked_size(std::int64_t width, std::int64_t height);

/// A rectangle of pixels.
struct Window {
  int left = 0;
  int top = 0;
  Size size;
  bool operator==(const Window&) const = default;
};

/// Rows from the top, without padding; each pixel is red, green, blue.
class Image {
 public:
  /// A black picture. Throws if it would be empty or exceed max_pixels.
  Image(std::int64_t width, std::int64_t height);
  explicit Image(Size size) : Image(size.width, size.height) {}

  [[nodiscard]] Size size() const { return size_; }
  [[nodiscard]] int width() const { return size_.width; }
  [[nodiscard]] int height() const { return size_.height; }
  [[nodiscard]] std::ptrdiff_t row_bytes() const { return std::ptrdiff_t{width()} * channels; }

  [[nodiscard]] std::uint8_t* pixel(std::ptrdiff_t x, std::ptrdiff_t y) {
    return bytes_.data() + y * row_bytes() + x * channels;
  }
  [[nodiscard]] const std::uint8_t* pixel(std::ptrdiff_t x, std::ptrdiff_t y) const {
    return bytes_.data() + y * row_bytes() + x * channels;
  }
  [[nodiscard]] std::uint8_t* row(std::ptrdiff_t y) { return pixel(0, y); }
  [[nodiscard]] const std::uint8_t* row(std::ptrdiff_t y) const { return pixel(0, y); }

  bool operator==(const Image&) const = default;

 private:
  Size size_;
  ZeroedBytes bytes_;
};

}  // namespace imaging
