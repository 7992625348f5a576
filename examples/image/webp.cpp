// WebP by libwebp's animation decoder, which also reads still pictures.
#include <webp/demux.h>

#include <cstring>
#include <memory>
#include <utility>

#include "image/codecs.hpp"

namespace imaging::codecs {
namespace {

std::string_view find_chunk(const WebPDemuxer* demuxer, const char* name) {
  WebPChunkIterator found;
  if (WebPDemuxGetChunk(demuxer, name, 1, &found) == 0) return {};
  const std::string_view data = as_text({found.chunk.bytes, found.chunk.size});
  WebPDemuxReleaseChunkIterator(&found);
  return data;
}

[[noreturn]] void fail_damaged_webp() { throw llas::Error("the WebP data is damaged"); }

}  // namespace

Image decode_webp(Bytes file) {
  Reader riff(file);
  riff.take(4);
  if (const std::size_t length = riff.little_endian(4); length > riff.rest().size()) {
    fail_cut_short();
  }
  int width = 0;
  int height = 0;
  if (WebPGetInfo(file.data(), file.size(), &width, &height) == 0) fail_damaged_webp();
  checked_size(width, height);  // a few bytes can code any size

  const WebPData data{file.data(), file.size()};
  const std::unique_ptr<WebPAnimDecoder, decltype(&WebPAnimDecoderDelete)> decoder(
      WebPAnimDecoderNew(&data, nullptr), WebPAnimDecoderDelete);
  std::uint8_t* rgba = nullptr;
  int timestamp = 0;
  if (!decoder) throw llas::Error("the WebP data is damaged, or too large for the memory");
  if (WebPAnimDecoderGetNext(decoder.get(), &rgba, &timestamp) == 0) fail_damaged_webp();
  Image image(width, height);
  for (int y = 0; y < height; ++y) {
    for (int x = 0; x < width; ++x, rgba += 4) std::memcpy(image.pixel(x, y), rgba, channels);
  }

  const WebPDemuxer* demuxer = WebPAnimDecoderGetDemuxer(decoder.get());
  return upright(std::move(image), {find_chunk(demuxer, "EXIF"), find_chunk(demuxer, "XMP ")});
}

}  // namespace imaging::codecs
