// BMP. No system library reads all of its kinds as Pillow does.
#include <algorithm>
#include <array>
#include <bit>
#include <cstdlib>
#include <string>

#include "image/codecs/codecs.hpp"
#include "image/codecs/colour.hpp"

namespace imaging::codecs {
namespace {

enum class Compression : std::uint32_t { none, run_length_8, run_length_4, bit_fields };

// The bits of a pixel that hold red, green and blue.
using Masks = std::array<std::uint32_t, channels>;

struct BmpHeader {
  Size size;
  bool top_down = false;
  unsigned bits = 0;
  Compression compression = Compression::none;
  Palette palette{};  // up to 8 bits
  Masks masks{};      // above 8 bits
  Bytes pixels;

  [[nodiscard]] bool has_runs() const {
    return compression == Compression::run_length_8 || compression == Compression::run_length_4;
  }
};

void require_known_coding(unsigned bits, Compression compression) {
  const bool indexed = bits == 1 || bits == 2 || bits == 4 || bits == 8;
  const bool direct = bits == 16 || bits == 24 || bits == 32;
  if (compression == Compression::none && (indexed || direct)) return;
  if (compression == Compression::run_length_8 && bits == 8) return;
  if (compression == Compression::run_length_4 && bits == 4) return;
  if (compression == Compression::bit_fields && direct) return;
  fail_unsupported("BMP with " + std::to_string(bits) + " bits and compression " +
                   std::to_string(static_cast<std::uint32_t>(compression)));
}

Masks read_masks(const BmpHeader& header, Reader& bmp) {
  Masks masks{};
  if (header.compression == Compression::bit_fields) {
    for (std::uint32_t& mask : masks) mask = bmp.little_endian(4);
  }
  if (masks == Masks{})
    return header.bits == 16 ? Masks{0x7C00, 0x3E0, 0x1F} : Masks{0xFF0000, 0xFF00, 0xFF};
  if (std::ranges::count(masks, 0) > 0) fail_damaged("BMP", "a colour has no bits");
  return masks;
}

Palette read_palette(Reader entries, std::size_t entry_size) {
  Palette palette{};
  for (Colour& colour : palette) {
    if (entries.rest().size() < entry_size) break;
    const Bytes bgr = entries.take(entry_size);
    colour = {bgr[2], bgr[1], bgr[0]};
  }
  return palette;
}

BmpHeader read_bmp_header(Bytes file) {
  constexpr std::size_t file_header_size = 14;
  constexpr std::size_t os2_header_size = 12;
  constexpr std::size_t windows_header_size = 40;  // later versions add to its end
  Reader bmp(file);
  bmp.take(10);  // signature, file size, reserved
  std::size_t pixel_offset = bmp.little_endian(4);
  const std::size_t header_size = bmp.little_endian(4);
  const bool os2 = header_size == os2_header_size;
  if (!os2 && header_size < windows_header_size)
    fail_unsupported("BMP with a header of " + std::to_string(header_size) + " bytes");
  const std::int64_t width = static_cast<std::int32_t>(bmp.little_endian(os2 ? 2 : 4));
  const std::int64_t height = static_cast<std::int32_t>(bmp.little_endian(os2 ? 2 : 4));
  bmp.take(2);  // planes

  BmpHeader header;
  header.top_down = height < 0;
  header.bits = bmp.little_endian(2);
  std::size_t colours = 0;
  if (!os2) {
    header.compression = Compression{bmp.little_endian(4)};
    bmp.take(12);  // size of the pixels, resolution
    colours = bmp.little_endian(4);
    bmp.take(4);  // important colours
  }
  require_known_coding(header.bits, header.compression);
  header.size =
      claimed_size(width, std::abs(height), file, header.has_runs() ? /*255 in two bytes*/ 128 : 8);
  if (header.bits > 8) header.masks = read_masks(header, bmp);

  const std::size_t header_end =
      std::max(file_header_size + header_size, file.size() - bmp.rest().size());
  const std::size_t entry_size = os2 ? 3 : 4;
  const std::size_t palette_size =
      header.bits > 8 ? 0 : entry_size * (colours > 0 ? colours : 1U << header.bits);
  // Some writers leave the offset out, or do not count the palette in it.
  if (pixel_offset == 0 || pixel_offset == header_end) pixel_offset = header_end + palette_size;
  if (pixel_offset < header_end) fail_damaged("BMP", "its pixels begin inside its header");
  Reader parts(file);
  const Bytes gap = parts.take(pixel_offset).subspan(header_end);
  header.palette = read_palette(Reader(gap.first(std::min(palette_size, gap.size()))), entry_size);
  header.pixels = parts.rest();
  return header;
}

// The picture's row that the file stores at this position.
std::uint8_t* stored_row(Image& image, const BmpHeader& header, std::int64_t position) {
  return image.row(header.top_down ? position : image.height() - 1 - position);
}

// The bytes that hold `count` pixels, padded to a multiple of `unit`.
std::size_t padded_size(std::size_t count, std::size_t bits, std::size_t unit) {
  return (count * bits + 8 * unit - 1) / (8 * unit) * unit;
}

std::uint8_t masked_sample(std::uint64_t pixel, std::uint32_t mask) {
  const int shift = std::countr_zero(mask);
  const std::uint64_t sample = (pixel & mask) >> shift;
  const std::uint32_t white = mask >> shift;
  return white == 255 ? sample : sample * 255 / white;
}

Image read_rows(const BmpHeader& header) {
  const auto [width, height] = header.size;
  const std::size_t stride = padded_size(width, header.bits, 4);
  // The last row may lack its padding.
  if (header.pixels.size() < stride * (height - 1) + padded_size(width, header.bits, 1))
    fail_cut_short();
  Image image(header.size);
  for (int y = 0; y < height; ++y) {
    Reader row(header.pixels.subspan(y * stride));
    std::uint8_t* out = stored_row(image, header, y);
    for (int x = 0; x < width; ++x, out += channels) {
      if (header.bits <= 8) {
        paint(out, header.palette[packed_sample(row.rest().data(), x, header.bits)]);
      } else {
        const std::uint32_t pixel = row.little_endian(static_cast<int>(header.bits / 8));
        for (int c = 0; c < channels; ++c) out[c] = masked_sample(pixel, header.masks[c]);
      }
    }
  }
  return image;
}

// Paints run-length coded pixels in the file's order. Those passed over get the first colour.
class RunPainter {
 public:
  explicit RunPainter(const BmpHeader& header) : header_(header), image_(header.size) {}

  // Paints `count` pixels from the indices packed in `bytes`, repeated as often as needed. Writers
  // may code a row's padding too, so what falls outside the picture is dropped.
  void run(Bytes bytes, std::size_t count) {
    const std::size_t period = bytes.size() * 8 / header_.bits;
    for (std::size_t i = 0; i < count && x_ < image_.width(); ++i)
      put(packed_sample(bytes.data(), i % period, header_.bits));
  }

  void skip_to(std::int64_t x, std::int64_t y) {
    for (; y_ < y && !full(); ++y_, x_ = 0) {
      while (x_ < image_.width()) put(0);
    }
    while (!full() && x_ < std::min<std::int64_t>(x, image_.width())) put(0);
  }
  void skip(int right, int rows) { skip_to(x_ + right, y_ + rows); }
  void next_row() { skip_to(0, y_ + 1); }

  [[nodiscard]] bool full() const {
    return y_ >= image_.height() || (y_ == image_.height() - 1 && x_ == image_.width());
  }

  Image finish() && {
    skip_to(0, image_.height());
    return std::move(image_);
  }

 private:
  void put(unsigned index) {
    paint(stored_row(image_, header_, y_) + channels * x_++, header_.palette[index]);
  }

  const BmpHeader& header_;
  Image image_;
  std::int64_t x_ = 0;
  std::int64_t y_ = 0;
};

Image read_runs(const BmpHeader& header) {
  enum Escape { end_of_row, end_of_picture, jump };
  Reader pixels(header.pixels);
  RunPainter painter(header);
  while (!painter.full()) {
    if (const int run = pixels.byte(); run > 0) {
      painter.run(pixels.take(1), run);
    } else if (const int code = pixels.byte(); code == end_of_row) {
      painter.next_row();
    } else if (code == end_of_picture) {
      break;
    } else if (code == jump) {
      const int right = pixels.byte();
      painter.skip(right, pixels.byte());
    } else {
      painter.run(pixels.take(padded_size(code, header.bits, 2)), code);
    }
  }
  return std::move(painter).finish();
}

}  // namespace

Image decode_bmp(Bytes file) {
  const BmpHeader header = read_bmp_header(file);
  return header.has_runs() ? read_runs(header) : read_rows(header);
}

}  // namespace imaging::codecs
