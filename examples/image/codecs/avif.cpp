// AVIF by libavif, with the settings that Pillow uses.
#include <avif/avif.h>

#include <algorithm>
#include <new>
#include <vector>

#include "image/codecs/codecs.hpp"
#include "image/codecs/orientation.hpp"
#include "image/codecs/quiet_stderr.hpp"
#include "image/codecs/shared_library.hpp"

namespace imaging::codecs {
namespace {

const SharedLibrary& libavif() {
  static const SharedLibrary library(LIBAVIF_NAME);
  return library;
}

void check(avifResult result, const avifDecoder& decoder) {
  if (result == AVIF_RESULT_OK) return;
  if (result == AVIF_RESULT_TRUNCATED_DATA) fail_cut_short();
  if (result == AVIF_RESULT_OUT_OF_MEMORY) throw std::bad_alloc();
  const char* detail = decoder.diag.error;
  fail_damaged("AVIF", *detail != '\0' ? detail : IMPORTED(libavif(), avifResultToString)(result));
}

// The container's turn and mirror overrule EXIF. XMP counts only if neither has an orientation.
int avif_orientation(const avifImage& image) {
  const bool turned = (image.transformFlags & AVIF_TRANSFORM_IROT) != 0;
  const bool mirrored = (image.transformFlags & AVIF_TRANSFORM_IMIR) != 0;
  const auto [swaps_left_and_right] = image.imir;  // the field was renamed in libavif 1.0
  // A row for no mirror, top with bottom, and left with right; a column for each anticlockwise
  // turn.
  constexpr int orientations[3][4] = {{1, 8, 3, 6}, {4, 5, 2, 7}, {2, 7, 4, 5}};
  const int orientation =
      orientations[mirrored ? 1 + swaps_left_and_right : 0][turned ? image.irot.angle : 0];
  if (orientation != as_stored || exif_orientation(as_text({image.exif.data, image.exif.size})))
    return orientation;
  return xmp_orientation(as_text({image.xmp.data, image.xmp.size}));
}

void convert(const avifImage& frame, avifRGBFormat format, std::uint8_t* out,
             const avifDecoder& decoder) {
  avifRGBImage rgb;
  IMPORTED(libavif(), avifRGBImageSetDefaults)(&rgb, &frame);
  rgb.depth = 8;
  rgb.format = format;
  rgb.pixels = out;
  rgb.rowBytes = rgb.width * IMPORTED(libavif(), avifRGBImagePixelSize)(&rgb);
  check(IMPORTED(libavif(), avifImageYUVToRGB)(&frame, &rgb), decoder);
}

// Asked for RGB, libavif would blend the frame with black.
Image from_translucent(const avifImage& frame, const avifDecoder& decoder) {
  Image image(frame.width, frame.height);
  ZeroedBytes rgba(std::size_t{4} * frame.width * frame.height);
  convert(frame, AVIF_RGB_FORMAT_RGBA, rgba.data(), decoder);
  for (std::size_t i = 0; 4 * i < rgba.size(); ++i)
    std::copy_n(rgba.data() + 4 * i, channels, image.row(0) + channels * i);
  return image;
}

// libavif 1, which Pillow has, cuts deep YCbCr to 8 bits before it converts; 0.11 needs it done.
Image from_opaque(avifImage frame, const avifDecoder& decoder) {
  Image image(frame.width, frame.height);
  std::vector<ZeroedBytes> planes;
  if (frame.depth > 8 && frame.yuvFormat != AVIF_PIXEL_FORMAT_YUV400 &&
      frame.matrixCoefficients != AVIF_MATRIX_COEFFICIENTS_IDENTITY) {
    for (int plane = 0; plane < channels; ++plane) {
      const bool half_width = plane > 0 && frame.yuvFormat != AVIF_PIXEL_FORMAT_YUV444;
      const bool half_height = plane > 0 && frame.yuvFormat == AVIF_PIXEL_FORMAT_YUV420;
      const std::size_t width = half_width ? (frame.width + 1) / 2 : frame.width;
      const std::size_t height = half_height ? (frame.height + 1) / 2 : frame.height;
      std::uint8_t* out = planes.emplace_back(width * height).data();
      for (std::size_t y = 0; y < height; ++y) {
        const auto* row = reinterpret_cast<const std::uint16_t*>(frame.yuvPlanes[plane] +
                                                                 y * frame.yuvRowBytes[plane]);
        for (std::size_t x = 0; x < width; ++x) out[y * width + x] = row[x] >> (frame.depth - 8);
      }
      frame.yuvPlanes[plane] = out;
      frame.yuvRowBytes[plane] = width;
    }
    frame.depth = 8;
  }
  convert(frame, AVIF_RGB_FORMAT_RGB, image.row(0), decoder);
  return image;
}

}  // namespace

Image decode_avif(Bytes file) {
  const QuietStderr quiet;
  const Owned<avifDecoder> decoder(IMPORTED(libavif(), avifDecoderCreate)(),
                                   IMPORTED(libavif(), avifDecoderDestroy));
  if (!decoder) throw std::bad_alloc();
  // Older encoders break these two rules.
  decoder->strictFlags &= ~(AVIF_STRICT_PIXI_REQUIRED | AVIF_STRICT_CLAP_VALID);
  decoder->imageDimensionLimit = 0;
  check(IMPORTED(libavif(), avifDecoderSetIOMemory)(decoder.get(), file.data(), file.size()),
        *decoder);
  check(IMPORTED(libavif(), avifDecoderParse)(decoder.get()), *decoder);
  const Size declared = checked_size(decoder->image->width, decoder->image->height);
  decoder->imageSizeLimit = std::min(largest_tile(declared), max_pixels);
  check(IMPORTED(libavif(), avifDecoderNextImage)(decoder.get()), *decoder);

  const avifImage& frame = *decoder->image;
  const bool has_alpha = frame.alphaPlane != nullptr;
  return upright(has_alpha ? from_translucent(frame, *decoder) : from_opaque(frame, *decoder),
                 avif_orientation(frame));
}

}  // namespace imaging::codecs
