// The first page of a TIFF file. libtiff decompresses the samples, and they become colours here:
// its own conversion multiplies by alpha, rounds otherwise than Pillow, and mirrors in place of
// turning.
#include <algorithm>
#include <cstring>
#include <string>
#include <utility>

#include "image/codecs/codecs.hpp"
#include "image/codecs/colour.hpp"
#include "image/codecs/orientation.hpp"
#include "image/codecs/tiff_file.hpp"

namespace imaging::codecs {
namespace {

// How a page's pixels are stored.
struct TiffLayout {
  Size size;
  int photometric = 0;
  int compression = 0;
  int sample_format = 0;
  unsigned bits = 0;
  int samples = 0;             // in a pixel
  int colour_samples = 0;      // the first of them
  bool premultiplied = false;  // by an alpha that follows the colour
  bool planar = false;         // each sample has a plane of its own

  [[nodiscard]] int needed_samples() const { return colour_samples + (premultiplied ? 1 : 0); }
  // Whether the largest value that the bits can hold stands for white.
  [[nodiscard]] bool has_range() const {
    return bits <= 8 ? sample_format != SAMPLEFORMAT_IEEEFP
                     : sample_format == SAMPLEFORMAT_UINT && bits <= 16;
  }
};

int count_colour_samples(int photometric) {
  switch (photometric) {
    case PHOTOMETRIC_MINISWHITE:
    case PHOTOMETRIC_MINISBLACK:
    case PHOTOMETRIC_PALETTE:
      return 1;
    case PHOTOMETRIC_RGB:
    case PHOTOMETRIC_YCBCR:
      return 3;
    case PHOTOMETRIC_SEPARATED:
      return 4;
    default:
      fail_unsupported("TIFF in Lab or another rare colour space (" + std::to_string(photometric) +
                       ")");
  }
}

TiffLayout read_layout(const TiffFile& tiff, Bytes file) {
  const auto number = [&](std::uint32_t tag) { return tiff.field<std::uint16_t>(tag).value_or(0); };
  TiffLayout layout;
  layout.compression = number(TIFFTAG_COMPRESSION);
  layout.size = claimed_size(tiff.field<std::uint32_t>(TIFFTAG_IMAGEWIDTH).value_or(0),
                             tiff.field<std::uint32_t>(TIFFTAG_IMAGELENGTH).value_or(0), file,
                             layout.compression == COMPRESSION_NONE ? 8 : max_pixels);
  layout.sample_format = number(TIFFTAG_SAMPLEFORMAT);
  layout.bits = number(TIFFTAG_BITSPERSAMPLE);
  layout.samples = number(TIFFTAG_SAMPLESPERPIXEL);
  layout.planar = number(TIFFTAG_PLANARCONFIG) == PLANARCONFIG_SEPARATE;
  layout.photometric = number(TIFFTAG_PHOTOMETRIC);
  if (layout.photometric == PHOTOMETRIC_YCBCR && layout.samples == 1)
    layout.photometric = PHOTOMETRIC_MINISBLACK;
  if (layout.photometric == PHOTOMETRIC_YCBCR && layout.compression == COMPRESSION_JPEG &&
      !layout.planar) {
    TIFFSetField(tiff.get(), TIFFTAG_JPEGCOLORMODE, JPEGCOLORMODE_RGB);
    layout.photometric = PHOTOMETRIC_RGB;
  }
  layout.colour_samples = count_colour_samples(layout.photometric);

  std::uint16_t extra_count = 0;
  const std::uint16_t* extras = nullptr;
  TIFFGetField(tiff.get(), TIFFTAG_EXTRASAMPLES, &extra_count, &extras);
  layout.premultiplied =
      extra_count > 0 && extras[0] == EXTRASAMPLE_ASSOCALPHA && layout.colour_samples < 4;
  return layout;
}

void require_supported(const TiffLayout& layout) {
  if (TIFFIsCODECConfigured(layout.compression) == 0)
    fail_unsupported("TIFF with compression " + std::to_string(layout.compression));
  const int alpha_or_padding = layout.samples - layout.colour_samples;
  // Several channels that are called grey are a microscope's or a satellite's, and have no one
  // look.
  const int most_extras = layout.colour_samples == 1 ? 1 : 3;
  if (layout.samples < layout.needed_samples() || alpha_or_padding > most_extras) {
    fail_unsupported("TIFF with " + std::to_string(layout.samples) + " samples for " +
                     std::to_string(layout.colour_samples) + " colours");
  }
  const bool is_float = layout.sample_format == SAMPLEFORMAT_IEEEFP;
  const bool is_integer = layout.sample_format <= SAMPLEFORMAT_INT;
  const bool readable = layout.photometric == PHOTOMETRIC_PALETTE ? is_integer && layout.bits <= 8
                        : layout.has_range()                      ? is_integer
                                             : (is_integer && layout.bits == 16) ||
                                                   ((is_integer || is_float) && layout.bits == 32);
  if (!readable || layout.bits == 0) {
    fail_unsupported("TIFF with " + std::to_string(layout.bits) + "-bit samples of format " +
                     std::to_string(layout.sample_format));
  }
}

// Keeps a page's samples as bytes: the first three in the picture's own memory, and any fourth
// beside it.
class TiffCanvas {
 public:
  explicit TiffCanvas(const TiffLayout& layout)
      : layout_(layout),
        image_(layout.size),
        fourth_(layout.needed_samples() > channels ? pixel_count() : 0) {}

  // Takes `count` pixels of a row from (x, y) on: all their samples, or those of one plane.
  void store(const std::uint8_t* row, int plane, std::size_t x, std::size_t y, std::size_t count) {
    const std::size_t step = layout_.planar ? 1 : layout_.samples;
    const int end = layout_.planar ? plane + 1 : layout_.needed_samples();
    const std::size_t start = y * image_.width() + x;
    for (int sample = plane; sample < end; ++sample) {
      std::uint8_t* out =
          sample < channels ? image_.row(0) + start * channels + sample : fourth_.data() + start;
      const std::size_t out_step = sample < channels ? channels : 1;
      for (std::size_t i = 0; i < count; ++i)
        out[i * out_step] = to_byte(row, i * step + sample - plane);
    }
  }

  Image finish(const Palette& palette) && {
    if (layout_.sample_format == SAMPLEFORMAT_IEEEFP && largest_ > 0 && largest_ <= 1)
      fail_unknown_range();
    if (layout_.photometric == PHOTOMETRIC_RGB && !layout_.premultiplied) return std::move(image_);
    std::uint8_t* pixel = image_.row(0);
    for (std::size_t i = 0; i < pixel_count(); ++i, pixel += channels) {
      const std::uint8_t fourth = fourth_.size() > 0 ? fourth_.data()[i] : 0;
      if (layout_.premultiplied) {
        const std::uint8_t alpha = layout_.colour_samples == 1 ? pixel[1] : fourth;
        for (int c = 0; c < layout_.colour_samples; ++c)
          pixel[c] = alpha == 0 ? 0 : unpremultiply(pixel[c], alpha);
      }
      if (layout_.colour_samples == 1) paint(pixel, palette[pixel[0]]);
      if (layout_.photometric == PHOTOMETRIC_YCBCR)
        paint(pixel, from_ycbcr(pixel[0], pixel[1], pixel[2]));
      if (layout_.photometric == PHOTOMETRIC_SEPARATED) {
        for (int c = 0; c < channels; ++c) pixel[c] = multiply(255 - pixel[c], 255 - fourth);
      }
    }
    return std::move(image_);
  }

 private:
  [[nodiscard]] std::size_t pixel_count() const {
    return std::size_t{1} * image_.width() * image_.height();
  }

  // libtiff has put samples of 16 and 32 bits in this machine's byte order.
  template <class Sample>
    requires std::is_arithmetic_v<Sample>
  static Sample whole_sample(const std::uint8_t* row, std::size_t index) {
    Sample sample;
    std::memcpy(&sample, row + index * sizeof sample, sizeof sample);
    return sample;
  }

  std::uint8_t to_byte(const std::uint8_t* row, std::size_t index) {
    const unsigned bits = layout_.bits;
    if (bits == 8) return row[index];
    if (!layout_.has_range()) return level(row, index);
    if (bits == 16) return whole_sample<std::uint16_t>(row, index) >> 8;
    const unsigned sample = packed_sample(row, index, bits);
    if (layout_.photometric == PHOTOMETRIC_PALETTE) return sample;
    return bits > 8 ? sample >> (bits - 8) : sample * 255 / ((1U << bits) - 1);
  }

  // Pillow takes a sample without a range as a level from 0 to 255. Where that would clip the
  // picture, or make it black, nothing says what was meant.
  std::uint8_t level(const std::uint8_t* row, std::size_t index) {
    double value = 0;
    if (layout_.bits == 16)
      value = whole_sample<std::int16_t>(row, index);
    else if (layout_.sample_format == SAMPLEFORMAT_IEEEFP)
      value = whole_sample<float>(row, index);
    else
      value = whole_sample<std::int32_t>(row, index);
    if (!(value >= 0 && value < 256)) fail_unknown_range();
    largest_ = std::max(largest_, value);
    return static_cast<std::uint8_t>(value);
  }

  [[noreturn]] static void fail_unknown_range() {
    fail_unsupported(
        "TIFF with signed, 32-bit or floating-point samples on a scale other than 0 to 255");
  }

  const TiffLayout& layout_;
  Image image_;
  ZeroedBytes fourth_;
  double largest_ = 0;
};

// The colour of each value of a page that has one sample for it.
Palette tiff_palette(const TiffFile& tiff, const TiffLayout& layout) {
  Palette palette{};
  if (layout.photometric != PHOTOMETRIC_PALETTE) {
    for (int i = 0; i < std::ssize(palette); ++i)
      palette[i].fill(layout.photometric == PHOTOMETRIC_MINISWHITE ? 255 - i : i);
    return palette;
  }
  const std::uint16_t* map[channels]{};
  tiff.check(TIFFGetField(tiff.get(), TIFFTAG_COLORMAP, &map[0], &map[1], &map[2]) != 0);
  for (int i = 0; i < 1 << layout.bits; ++i) {
    for (int c = 0; c < channels; ++c) palette[i][c] = map[c][i] >> 8;
  }
  return palette;
}

// The size of a tile, or of a strip.
Size block_size(const TiffFile& tiff, Size page) {
  if (TIFFIsTiled(tiff.get()) == 0) {
    const std::uint32_t rows = tiff.field<std::uint32_t>(TIFFTAG_ROWSPERSTRIP).value_or(0);
    return checked_size(page.width, std::min<std::int64_t>(rows, page.height));
  }
  const Size tile = checked_size(tiff.field<std::uint32_t>(TIFFTAG_TILEWIDTH).value_or(0),
                                 tiff.field<std::uint32_t>(TIFFTAG_TILELENGTH).value_or(0));
  if (std::int64_t{tile.width} * tile.height > largest_tile(page))
    fail_damaged("TIFF", "its tiles are far larger than its page");
  return tile;
}

// A strip may be the whole page, so strips are read a row at a time.
void read_plane(const TiffFile& tiff, const TiffLayout& layout, int plane, TiffCanvas& canvas) {
  const Size page = layout.size;
  const bool tiled = TIFFIsTiled(tiff.get()) != 0;
  const Size block = tiled ? block_size(tiff, page) : Size{page.width, 1};
  const std::size_t stride = tiled ? TIFFTileRowSize(tiff.get()) : TIFFScanlineSize(tiff.get());
  tiff.check(8 * stride >=
             std::size_t{layout.bits} * block.width * (layout.planar ? 1 : layout.samples));
  ZeroedBytes buffer(stride * block.height);
  for (int top = 0; top < page.height; top += block.height) {
    for (int left = 0; left < page.width; left += block.width) {
      tiff.check(tiled ? TIFFReadTile(tiff.get(), buffer.data(), left, top, 0, plane) > 0
                       : TIFFReadScanline(tiff.get(), buffer.data(), top, plane) > 0);
      for (int y = 0; y < std::min(block.height, page.height - top); ++y) {
        canvas.store(buffer.data() + y * stride, plane, left, top + y,
                     std::min(block.width, page.width - left));
      }
    }
  }
}

Image read_samples(const TiffFile& tiff, const TiffLayout& layout) {
  TiffCanvas canvas(layout);
  const int planes = layout.planar ? layout.needed_samples() : 1;
  for (int plane = 0; plane < planes; ++plane) read_plane(tiff, layout, plane, canvas);
  return std::move(canvas).finish(tiff_palette(tiff, layout));
}

// Pillow too leaves YCbCr to libtiff, unless it is neither compressed nor subsampled.
bool needs_libtiff_colours(const TiffFile& tiff, const TiffLayout& layout) {
  if (layout.photometric != PHOTOMETRIC_YCBCR) return false;
  std::uint16_t across = 0;
  std::uint16_t down = 0;
  TIFFGetFieldDefaulted(tiff.get(), TIFFTAG_YCBCRSUBSAMPLING, &across, &down);
  return layout.compression != COMPRESSION_NONE || across != 1 || down != 1;
}

Image read_libtiff_colours(const TiffFile& tiff, Size page) {
  TIFFRGBAImage converter;
  char reason[1024]{};
  if (TIFFRGBAImageBegin(&converter, tiff.get(), /*stop on error*/ 1, reason) == 0) {
    fail_unsupported(std::string("this kind of YCbCr TIFF (") + reason + ")");
  }
  const Owned<TIFFRGBAImage> end(&converter, TIFFRGBAImageEnd);
  converter.req_orientation = converter.orientation;

  Image image(page);
  const int band = std::min(block_size(tiff, page).height, page.height);
  ZeroedBytes buffer(sizeof(std::uint32_t) * page.width * band);
  auto* pixels = reinterpret_cast<std::uint32_t*>(buffer.data());
  for (int top = 0; top < page.height; top += band) {
    const int rows = std::min(band, page.height - top);
    converter.row_offset = top;
    tiff.check(TIFFRGBAImageGet(&converter, pixels, page.width, rows) != 0);
    std::uint8_t* out = image.row(top);
    for (const std::uint32_t pixel : std::span(pixels, std::size_t{1} * page.width * rows)) {
      for (const std::uint32_t sample : {TIFFGetR(pixel), TIFFGetG(pixel), TIFFGetB(pixel)})
        *out++ = sample;
    }
  }
  return image;
}

int tiff_orientation(const TiffFile& tiff) {
  if (std::uint16_t orientation = 0;
      TIFFGetField(tiff.get(), TIFFTAG_ORIENTATION, &orientation) != 0)
    return orientation;
  std::uint32_t size = 0;
  const char* xmp = nullptr;
  TIFFGetField(tiff.get(), TIFFTAG_XMLPACKET, &size, &xmp);
  return xmp_orientation({xmp, size});
}

}  // namespace

Image decode_tiff(Bytes file) {
  const TiffFile tiff(file);
  const TiffLayout layout = read_layout(tiff, file);
  require_supported(layout);
  return upright(needs_libtiff_colours(tiff, layout) ? read_libtiff_colours(tiff, layout.size)
                                                     : read_samples(tiff, layout),
                 tiff_orientation(tiff));
}

}  // namespace imaging::codecs
