// PBM, PGM and PPM, as text or binary. stb_image reads only two of the six and ignores their range.
#include <algorithm>
#include <cmath>
#include <vector>

#include "image/codecs.hpp"

namespace imaging::codecs {
namespace {

[[noreturn]] void fail_damaged_pnm() { throw llas::Error("the PNM data is damaged"); }

bool next_is_one_of(const Reader& pnm, std::string_view characters) {
  return !pnm.rest().empty() && characters.find(as_text(pnm.rest())[0]) != std::string_view::npos;
}

void skip_comment(Reader& pnm) {
  if (!next_is_one_of(pnm, "#")) return;
  while (!next_is_one_of(pnm, "\r\n")) pnm.byte();
}

std::int64_t read_decimal(Reader& pnm, int most_digits = 18) {
  constexpr std::string_view digits = "0123456789";
  for (skip_comment(pnm); next_is_one_of(pnm, " \t\r\n\v\f"); skip_comment(pnm)) pnm.byte();
  if (pnm.rest().empty()) fail_cut_short();
  if (!next_is_one_of(pnm, digits)) fail_damaged_pnm();
  std::int64_t value = 0;
  for (int i = 0; i < most_digits && next_is_one_of(pnm, digits); ++i) {
    value = value * 10 + (pnm.byte() - '0');
  }
  return value;
}

// Binary samples follow the header after exactly one blank.
void end_header(Reader& pnm) {
  skip_comment(pnm);
  pnm.byte();
}

void read_bitmap(Reader& pnm, bool binary, Image& image) {
  end_header(pnm);
  for (int y = 0; y < image.height(); ++y) {
    const Bytes row = pnm.take(binary ? (image.width() + 7) / 8 : 0);
    for (int x = 0; x < image.width(); ++x) {
      const std::int64_t ink = binary ? (row[x / 8] >> (7 - x % 8)) & 1 : read_decimal(pnm, 1);
      if (ink > 1) fail_damaged_pnm();
      std::fill_n(image.pixel(x, y), channels, ink == 1 ? 0 : 255);
    }
  }
}

void read_samples(Reader& pnm, bool binary, bool grey, Image& image) {
  const std::int64_t white = read_decimal(pnm);
  if (white < 1 || white > 0xFFFF) fail_damaged_pnm();
  end_header(pnm);
  std::vector<std::uint8_t> scaled(white + 1);
  for (int sample = 0; sample <= white; ++sample) {
    scaled[sample] = std::lrint(sample / static_cast<double>(white) * 255);
  }

  std::uint8_t* out = image.row(0);
  const std::uint8_t* end = image.row(image.height());
  while (out != end) {
    const std::int64_t sample = binary ? pnm.big_endian(white > 255 ? 2 : 1) : read_decimal(pnm);
    if (sample > white) fail_damaged_pnm();
    out = std::fill_n(out, grey ? channels : 1, scaled[sample]);
  }
}

}  // namespace

Image decode_pnm(Bytes file) {
  Reader pnm(file);
  const int kind = pnm.take(2)[1] - '0';  // 1 to 3: bitmap, grey, colour as text; 4 to 6: in binary
  const std::int64_t width = read_decimal(pnm);
  Image image(claimed_size(width, read_decimal(pnm), file, /*a bit each*/ 8));
  if (kind == 1 || kind == 4) {
    read_bitmap(pnm, kind == 4, image);
  } else {
    read_samples(pnm, kind > 4, kind == 2 || kind == 5, image);
  }
  return image;
}

}  // namespace imaging::codecs
