#include "image/codecs/orientation.hpp"

#include <libexif/exif-data.h>

#include <algorithm>
#include <cstring>
#include <new>
#include <string>

#include "image/codecs/codecs.hpp"

namespace imaging::codecs {
namespace {

using namespace std::string_view_literals;

// libexif wants the prefix, and reads only the 64 KB that one JPEG segment holds. If the first
// directory lies far into a longer block, it is moved up: its entries hold whole numbers in place.
std::string block_for_libexif(std::string_view exif) {
  constexpr std::size_t header_size = 8;
  constexpr std::size_t longest = 1 << 16;
  while (exif.starts_with(exif_prefix)) exif.remove_prefix(exif_prefix.size());
  if (exif.size() < header_size) return "";
  const bool big_endian = exif.starts_with("MM");
  Reader pointer(as_bytes(exif.substr(4)));
  const std::size_t offset = big_endian ? pointer.big_endian(4) : pointer.little_endian(4);
  std::string block(exif_prefix);
  if (offset < longest / 2) return block.append(exif.substr(0, longest));
  return block.append(exif.substr(0, 4))
      .append(big_endian ? "\0\0\0\x08"sv : "\x08\0\0\0"sv)
      .append(exif.substr(std::min(offset, exif.size()), longest));
}

}  // namespace

std::optional<int> exif_orientation(std::string_view exif) {
  const std::string block = block_for_libexif(exif);
  if (block.empty()) return std::nullopt;
  const Owned<ExifData> data(exif_data_new_from_data(as_bytes(block).data(), block.size()),
                             exif_data_unref);
  if (!data) throw std::bad_alloc();

  const ExifEntry* entry = exif_content_get_entry(data->ifd[EXIF_IFD_0], EXIF_TAG_ORIENTATION);
  if (entry == nullptr || entry->components == 0) return std::nullopt;
  const ExifByteOrder order = exif_data_get_byte_order(data.get());
  switch (entry->format) {
    case EXIF_FORMAT_SHORT:
    case EXIF_FORMAT_SSHORT:
      return exif_get_sshort(entry->data, order);
    case EXIF_FORMAT_LONG:
    case EXIF_FORMAT_SLONG:
      return exif_get_slong(entry->data, order);
    case EXIF_FORMAT_RATIONAL: {
      const auto [numerator, denominator] = exif_get_rational(entry->data, order);
      return denominator > 0 && numerator % denominator == 0
                 ? static_cast<int>(numerator / denominator)
                 : as_stored;
    }
    default:
      return as_stored;
  }
}

// It is an attribute or an element. Like Pillow, this takes the first that has a digit.
int xmp_orientation(std::string_view xmp) {
  constexpr std::string_view name = "tiff:Orientation";
  for (std::size_t start = 0; (start = xmp.find(name)) != xmp.npos;) {
    xmp.remove_prefix(start + name.size());
    for (const std::string_view opening : {"=\"", ">"}) {
      if (xmp.starts_with(opening) && xmp.size() > opening.size()) {
        const int digit = xmp[opening.size()] - '0';
        if (digit >= 0 && digit <= 9) return digit;
      }
    }
  }
  return as_stored;
}

int find_orientation(std::string_view exif, std::string_view xmp) {
  return exif_orientation(exif).value_or(xmp_orientation(xmp));
}

Image upright(Image stored, int orientation) {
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
