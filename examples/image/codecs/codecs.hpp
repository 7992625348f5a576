/// @file
/// The decoders behind file.hpp, one for each format, and what they share. A lack of memory is
/// std::bad_alloc, and any other failure an llas::Error.
#pragma once

#include <algorithm>
#include <cstdint>
#include <memory>
#include <string>

#include "image/codecs/bytes.hpp"
#include "image/image.hpp"
#include "llas/core/error.hpp"

namespace imaging::codecs {

Image decode_avif(Bytes file);
Image decode_bmp(Bytes file);
Image decode_gif(Bytes file);
Image decode_heic(Bytes file);
Image decode_jpeg(Bytes file);
Image decode_png(Bytes file);
Image decode_pnm(Bytes file);
Image decode_tiff(Bytes file);
Image decode_webp(Bytes file);

std::string encode_png(const Image& image);

/// An object of a C library, with the function that frees it.
template <class Object>
using Owned = std::unique_ptr<Object, void (*)(Object*)>;

[[noreturn]] inline void fail_damaged(const std::string& format, const std::string& cause) {
  throw llas::Error("the " + format + " data is damaged: " + cause, llas::ErrorKind::bad_file);
}

[[noreturn]] inline void fail_unsupported(const std::string& what) {
  throw llas::Error(what + " is not supported; convert it to ordinary JPEG or PNG",
                    llas::ErrorKind::unsupported);
}

/// Any file may claim memory for this many pixels.
inline constexpr std::int64_t harmless_pixels = 1 << 24;

/// checked_size() for what a file claims. One whose format can code at most `pixels_per_byte` is
/// refused if it is too short for a large picture, before that takes any memory.
inline Size claimed_size(std::int64_t width, std::int64_t height, Bytes file,
                         std::int64_t pixels_per_byte) {
  const Size size = checked_size(width, height);
  if (width * height > std::max(harmless_pixels, pixels_per_byte * std::ssize(file))) {
    throw llas::Error("the file is too short for its " + std::to_string(width) + " x " +
                          std::to_string(height) + " pixels",
                      llas::ErrorKind::bad_file);
  }
  return size;
}

/// The most pixels in a tile or a coded frame of a picture, which may overhang it on both axes.
inline std::int64_t largest_tile(Size picture) {
  return std::max(harmless_pixels, std::int64_t{4} * picture.width * picture.height);
}

}  // namespace imaging::codecs
