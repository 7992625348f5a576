/// @file
/// The decoders behind file.hpp, one for each format.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <span>
#include <string_view>

#include "image/image.hpp"
#include "llas/core/error.hpp"

namespace imaging::codecs {

using Bytes = std::span<const std::uint8_t>;

Image decode_jpeg(Bytes file);
Image decode_png(Bytes file);
Image decode_webp(Bytes file);
Image decode_bmp(Bytes file);
Image decode_gif(Bytes file);
Image decode_pnm(Bytes file);

/// The pixels of a PNG, BMP or GIF file as stb_image reads them.
Image decode_with_stb(Bytes file);

/// Where a file can say which way is up. Either part may be empty.
struct Metadata {
  std::string_view exif;
  std::string_view xmp;
};

/// The picture turned and mirrored as its metadata ask.
Image upright(Image stored, const Metadata& metadata);

[[noreturn]] inline void fail_cut_short() { throw llas::Error("the file is cut short"); }

/// checked_size() for what a file claims. One whose format can code at most `pixels_per_byte` is
/// refused if it is too short for a large picture, before that takes any memory.
inline Size claimed_size(std::int64_t width, std::int64_t height, Bytes file,
                         std::int64_t pixels_per_byte) {
  constexpr std::int64_t harmless_pixels = 1 << 24;
  const Size size = checked_size(width, height);
  if (width * height > std::max(harmless_pixels, pixels_per_byte * std::ssize(file))) {
    throw llas::Error("the file is too short for its " + std::to_string(width) + " x " +
                      std::to_string(height) + " pixels");
  }
  return size;
}

inline std::string_view as_text(Bytes bytes) {
  return {reinterpret_cast<const char*>(bytes.data()), bytes.size()};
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
