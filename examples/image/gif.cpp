// GIF by stb_image. It paints transparent pixels black, where dropping alpha keeps their colour, so
// it is given the file without the extension blocks that declare transparency.
#include <vector>

#include "image/codecs.hpp"

namespace imaging::codecs {

Image decode_gif(Bytes file) {
  Reader gif(file);
  gif.take(6);  // signature
  const std::uint32_t width = gif.little_endian(2);
  claimed_size(width, gif.little_endian(2), file, /*the longest LZW string*/ 4096);
  const std::uint8_t flags = gif.byte();
  gif.take(2);  // background colour, aspect ratio
  const bool has_palette = (flags & 0x80) != 0;
  if (has_palette) gif.take(std::size_t{channels} << ((flags & 7) + 1));
  const Bytes header = file.first(file.size() - gif.rest().size());

  while (as_text(gif.rest()).starts_with('!')) {
    gif.take(2);  // introducer, label
    while (const std::uint8_t length = gif.byte()) gif.take(length);
  }

  std::vector<std::uint8_t> opaque(header.begin(), header.end());
  opaque.insert(opaque.end(), gif.rest().begin(), gif.rest().end());
  return decode_with_stb(opaque);
}

}  // namespace imaging::codecs
