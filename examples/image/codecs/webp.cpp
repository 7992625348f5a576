// WebP by libwebp. The first frame is decoded straight onto a black canvas.
#include <webp/decode.h>
#include <webp/demux.h>

#include <new>
#include <utility>

#include "image/codecs/codecs.hpp"
#include "image/codecs/orientation.hpp"

namespace imaging::codecs {
namespace {

std::string_view find_chunk(const WebPDemuxer* demuxer, const char* name) {
  WebPChunkIterator found;
  if (WebPDemuxGetChunk(demuxer, name, 1, &found) == 0) return {};
  const std::string_view data = as_text({found.chunk.bytes, found.chunk.size});
  WebPDemuxReleaseChunkIterator(&found);
  return data;
}

void check(VP8StatusCode status) {
  if (status == VP8_STATUS_OUT_OF_MEMORY) throw std::bad_alloc();
  if (status == VP8_STATUS_NOT_ENOUGH_DATA) fail_cut_short();
  if (status != VP8_STATUS_OK) fail_damaged("WebP", "its first frame cannot be read");
}

// For a lossless frame libwebp keeps 4 bytes a pixel of its own, down to the last row that it is
// asked for. A very large one is decoded in bands from the bottom up, so that this shrinks as the
// picture grows: twice the time, for 5 bytes a pixel in place of 7.
int band_count(const WebPBitstreamFeatures& frame) {
  constexpr int lossless = 2;
  return frame.format == lossless && std::int64_t{frame.width} * frame.height > 2 * harmless_pixels
             ? 3
             : 1;
}

void decode_frame(const WebPIterator& frame, Image& canvas) {
  WebPDecoderConfig config;
  WebPInitDecoderConfig(&config);
  check(WebPGetFeatures(frame.fragment.bytes, frame.fragment.size, &config.input));
  const int bands = band_count(config.input);
  config.options.use_cropping = bands > 1 ? 1 : 0;
  config.options.crop_width = frame.width;
  config.output.colorspace = MODE_RGB;
  config.output.is_external_memory = 1;
  for (int band = bands; band > 0; --band) {
    const int top = frame.height * (band - 1) / bands;
    config.options.crop_top = top;
    config.options.crop_height = frame.height * band / bands - top;
    std::uint8_t* corner = canvas.pixel(frame.x_offset, frame.y_offset + top);
    config.output.u.RGBA = {corner, static_cast<int>(canvas.row_bytes()),
                            static_cast<std::size_t>(canvas.row(canvas.height()) - corner)};
    check(WebPDecode(frame.fragment.bytes, frame.fragment.size, &config));
  }
}

}  // namespace

Image decode_webp(Bytes file) {
  Reader riff(file);
  riff.take(4);
  riff.take(riff.little_endian(4));
  const WebPData data{file.data(), file.size()};
  const Owned<WebPDemuxer> demuxer(WebPDemux(&data), WebPDemuxDelete);
  WebPIterator frame;
  if (!demuxer || WebPDemuxGetFrame(demuxer.get(), 1, &frame) == 0)
    fail_damaged("WebP", "its chunks do not make a picture");
  const Owned<WebPIterator> release(&frame, WebPDemuxReleaseIterator);

  Image image(WebPDemuxGetI(demuxer.get(), WEBP_FF_CANVAS_WIDTH),
              WebPDemuxGetI(demuxer.get(), WEBP_FF_CANVAS_HEIGHT));
  decode_frame(frame, image);
  return upright(std::move(image), find_orientation(find_chunk(demuxer.get(), "EXIF"),
                                                    find_chunk(demuxer.get(), "XMP ")));
}

}  // namespace imaging::codecs
