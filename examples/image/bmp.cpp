// BMP. Pictures with a palette are read here, because stb_image refuses the run-length coded ones
// and loses colours of the OS/2 ones; it reads the rest.
#include <algorithm>
#include <cstdlib>

#include "image/codecs.hpp"

namespace imaging::codecs {
namespace {

enum class Compression : std::uint32_t { none, run_length_8, run_length_4 };

struct Header {
  Size size;
  bool top_down = false;
  int bits = 0;
  Compression compression = Compression::none;
  int palette_entry_size = 0;
  Bytes palette;
  Bytes pixels;
};

[[noreturn]] void fail_damaged() { throw llas::Error("the BMP data is damaged"); }

Header read_header(Bytes file) {
  constexpr std::size_t file_header_size = 14;
  constexpr std::size_t os2_header_size = 12;
  Reader bmp(file);
  bmp.take(10);  // signature, file size, reserved
  const std::size_t pixel_offset = bmp.little_endian(4);
  const std::size_t header_size = bmp.little_endian(4);
  const bool os2 = header_size == os2_header_size;
  const std::int64_t width = static_cast<std::int32_t>(bmp.little_endian(os2 ? 2 : 4));
  const std::int64_t height = static_cast<std::int32_t>(bmp.little_endian(os2 ? 2 : 4));
  bmp.take(2);  // planes

  Header header;
  header.size = claimed_size(width, std::abs(height), file, /*255 in a run of two bytes*/ 128);
  header.top_down = height < 0;
  header.bits = static_cast<int>(bmp.little_endian(2));
  if (!os2) header.compression = Compression{bmp.little_endian(4)};
  header.palette_entry_size = os2 ? 3 : 4;

  const std::size_t palette_offset = file_header_size + header_size;
  if (pixel_offset < palette_offset) fail_damaged();
  Reader parts(file);
  parts.take(palette_offset);
  header.palette = parts.take(pixel_offset - palette_offset);
  header.pixels = parts.rest();
  return header;
}

// Paints pixels by palette index, in the file's order of rows.
class Canvas {
 public:
  explicit Canvas(const Header& header) : header_(header), image_(header.size) {}

  // Paints `count` pixels from the indices packed in `bytes`, repeated as often as needed. Writers
  // may code a row's padding too, so what falls outside the picture is dropped.
  void paint(Bytes bytes, std::int64_t count) {
    const int bits = header_.bits;
    for (std::int64_t bit = 0; bit < count * bits; bit += bits, ++x_) {
      if (x_ >= image_.width() || full()) continue;
      const std::size_t index =
          (bytes[bit / 8 % bytes.size()] >> (8 - bits - bit % 8)) % (1 << bits);
      const std::size_t entry = index * header_.palette_entry_size;
      if (entry + channels > header_.palette.size()) continue;
      const Bytes bgr = header_.palette.subspan(entry, channels);
      std::reverse_copy(bgr.begin(), bgr.end(),
                        image_.pixel(x_, header_.top_down ? y_ : image_.height() - 1 - y_));
    }
  }

  void move(int right, int rows) {
    x_ += right;
    y_ += rows;
  }
  void next_row() {
    x_ = 0;
    ++y_;
  }
  [[nodiscard]] bool full() const { return y_ >= image_.height(); }
  Image finish() && { return std::move(image_); }

 private:
  const Header& header_;
  Image image_;
  std::int64_t x_ = 0;
  std::int64_t y_ = 0;
};

// The bytes that hold `count` indices, padded to a multiple of `unit`.
std::size_t padded_size(std::size_t count, std::size_t bits, std::size_t unit) {
  return (count * bits + 8 * unit - 1) / (8 * unit) * unit;
}

Image read_rows(const Header& header) {
  Reader pixels(header.pixels);
  Canvas canvas(header);
  for (; !canvas.full(); canvas.next_row()) {
    canvas.paint(pixels.take(padded_size(header.size.width, header.bits, 4)), header.size.width);
  }
  return std::move(canvas).finish();
}

Image read_runs(const Header& header) {
  enum Escape { end_of_row, end_of_picture, jump };
  Reader pixels(header.pixels);
  Canvas canvas(header);
  while (!canvas.full()) {
    if (const int run = pixels.byte(); run > 0) {
      canvas.paint(pixels.take(1), run);
    } else if (const int code = pixels.byte(); code == end_of_row) {
      canvas.next_row();
    } else if (code == end_of_picture) {
      break;
    } else if (code == jump) {
      const int right = pixels.byte();
      canvas.move(right, pixels.byte());
    } else {
      canvas.paint(pixels.take(padded_size(code, header.bits, 2)), code);
    }
  }
  return std::move(canvas).finish();
}

}  // namespace

Image decode_bmp(Bytes file) {
  const Header header = read_header(file);
  if (header.bits != 1 && header.bits != 4 && header.bits != 8) return decode_with_stb(file);
  if (header.compression == Compression::none) return read_rows(header);
  if (header.compression !=
      (header.bits == 8 ? Compression::run_length_8 : Compression::run_length_4)) {
    fail_damaged();
  }
  return read_runs(header);
}

}  // namespace imaging::codecs
