// PBM, PGM and PPM, as text or binary. libnetpbm keeps its error handling in globals, and prints.
#include <algorithm>
#include <cmath>
#include <vector>

#include "image/codecs/codecs.hpp"

namespace imaging::codecs {
namespace {

// Reads the decimal numbers of a header, and of the samples in a text file.
class PnmReader : public Reader {
 public:
  using Reader::Reader;

  std::int64_t decimal(int most_digits = 18) {
    for (skip_comment(); next_is_one_of(" \t\r\n\v\f"); skip_comment()) byte();
    if (rest().empty()) fail_cut_short();
    if (!next_is_one_of(digits)) fail_damaged("PNM", "it has other text where a number belongs");
    std::int64_t value = 0;
    for (int i = 0; i < most_digits && next_is_one_of(digits); ++i) {
      pads_with_zeros_ |= i > 0 && value == 0;
      value = value * 10 + (byte() - '0');
    }
    return value;
  }

  // A number at the very end of the file is whole only if no digit could have followed it.
  std::int64_t text_sample(std::int64_t white) {
    const std::int64_t value = decimal();
    if (rest().empty() && value <= white / 10 && (value > 0 || pads_with_zeros_)) {
      throw llas::Error("the file is cut short, or lacks the line break after its last number",
                        llas::ErrorKind::bad_file);
    }
    return value;
  }

  // Binary samples follow the header after exactly one blank.
  void end_header() {
    skip_comment();
    byte();
  }

 private:
  static constexpr std::string_view digits = "0123456789";

  [[nodiscard]] bool next_is_one_of(std::string_view characters) const {
    return !rest().empty() && characters.find(as_text(rest())[0]) != characters.npos;
  }

  void skip_comment() {
    if (!next_is_one_of("#")) return;
    while (!next_is_one_of("\r\n")) byte();
  }

  bool pads_with_zeros_ = false;
};

void read_bitmap(PnmReader& pnm, bool binary, Image& image) {
  pnm.end_header();
  for (int y = 0; y < image.height(); ++y) {
    const Bytes row = pnm.take(binary ? (image.width() + 7) / 8 : 0);
    for (int x = 0; x < image.width(); ++x) {
      const std::int64_t ink = binary ? packed_sample(row.data(), x, 1) : pnm.decimal(1);
      if (ink > 1) fail_damaged("PNM", "a bitmap's sample is neither 0 nor 1");
      std::fill_n(image.pixel(x, y), channels, ink == 1 ? 0 : 255);
    }
  }
}

void read_samples(PnmReader& pnm, bool binary, bool grey, Image& image) {
  const std::int64_t white = pnm.decimal();
  if (white < 1 || white > 0xFFFF) fail_damaged("PNM", "its maximum is not from 1 to 65535");
  pnm.end_header();
  std::vector<std::uint8_t> scaled(white + 1);
  for (int sample = 0; sample <= white; ++sample) {
    scaled[sample] = std::lrint(sample / static_cast<double>(white) * 255);
  }

  std::uint8_t* out = image.row(0);
  const std::uint8_t* end = image.row(image.height());
  while (out != end) {
    const std::int64_t sample =
        binary ? pnm.big_endian(white > 255 ? 2 : 1) : pnm.text_sample(white);
    if (sample > white) fail_damaged("PNM", "a sample exceeds the stated maximum");
    out = std::fill_n(out, grey ? channels : 1, scaled[sample]);
  }
}

}  // namespace

Image decode_pnm(Bytes file) {
  PnmReader pnm(file);
  const int kind = pnm.take(2)[1] - '0';  // 1 to 3: bitmap, grey, colour as text; 4 to 6: in binary
  const std::int64_t width = pnm.decimal();
  Image image(claimed_size(width, pnm.decimal(), file, /*a bit each*/ 8));
  if (kind == 1 || kind == 4) {
    read_bitmap(pnm, kind == 4, image);
  } else {
    read_samples(pnm, kind > 4, kind == 2 || kind == 5, image);
  }
  return image;
}

}  // namespace imaging::codecs
