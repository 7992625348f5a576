// Turns a picture upright, as its EXIF or XMP orientation asks.
#include <libexif/exif-data.h>

#include <algorithm>
#include <cstring>
#include <memory>
#include <new>
#include <optional>
#include <string>

#include "image/codecs.hpp"

namespace imaging::codecs {
namespace {

std::optional<int> exif_orientation(std::string_view exif) {
  if (exif.empty()) return std::nullopt;
  // libexif wants the prefix that JPEG has and that PNG and WebP may leave out.
  constexpr std::string_view prefix("Exif\0\0", 6);
  std::string block(exif.starts_with(prefix) ? "" : prefix);
  block += exif;
  const std::unique_ptr<ExifData, decltype(&exif_data_unref)> data(
      exif_data_new_from_data(reinterpret_cast<const unsigned char*>(block.data()), block.size()),
      exif_data_unref);
  if (!data) throw std::bad_alloc();

  const ExifEntry* entry = exif_content_get_entry(data->ifd[EXIF_IFD_0], EXIF_TAG_ORIENTATION);
  if (entry == nullptr || entry->components == 0) return std::nullopt;
  const ExifByteOrder order = exif_data_get_byte_order(data.get());
  if (entry->format == EXIF_FORMAT_SHORT) return exif_get_short(entry->data, order);
  if (entry->format == EXIF_FORMAT_LONG) return static_cast<int>(exif_get_long(entry->data, order));
  return std::nullopt;
}

int xmp_orientation(std::string_view xmp) {
  for (const std::string_view key : {"tiff:Orientation=\"", "tiff:Orientation>"}) {
    const std::size_t start = xmp.find(key);
    if (start != std::string_view::npos && start + key.size() < xmp.size()) {
      return xmp[start + key.size()] - '0';
    }
  }
  return 1;
}

}  // namespace

Image upright(Image stored, const Metadata& metadata) {
  const int orientation = exif_orientation(metadata.exif).value_or(xmp_orientation(metadata.xmp));
  if (orientation < 2 || orientation > 8) return stored;

  // The stored corner that belongs at the top left, and the steps that lead away from it.
  const bool from_right = orientation == 2 || orientation == 3 || orientation >= 7;
  const bool from_bottom =
      orientation == 3 || orientation == 4 || orientation == 6 || orientation == 7;
  const std::uint8_t* corner =
      stored.pixel(from_right ? stored.width() - 1 : 0, from_bottom ? stored.height() - 1 : 0);
  std::ptrdiff_t x_step = from_right ? -channels : channels;
  std::ptrdiff_t y_step = from_bottom ? -stored.row_bytes() : stored.row_bytes();
  Size size = stored.size();
  if (orientation >= 5) {
    std::swap(x_step, y_step);
    std::swap(size.width, size.height);
  }

  // In strips, so that the cache lines of a quarter turn's source stay in the first-level cache.
  constexpr int strip = 64;
  Image result(size);
  for (int left = 0; left < size.width; left += strip) {
    const int right = std::min(left + strip, size.width);
    for (int y = 0; y < size.height; ++y) {
      std::uint8_t* out = result.pixel(left, y);
      for (int x = left; x < right; ++x, out += channels) {
        std::memcpy(out, corner + y * y_step + x * x_step, channels);
      }
    }
  }
  return result;
}

}  // namespace imaging::codecs
