// PNG: stb_image decodes the pixels, but neither checks the chunks nor reads their metadata.
#include <array>

#include "image/codecs.hpp"

namespace imaging::codecs {
namespace {

constexpr auto crc_table = [] {
  std::array<std::uint32_t, 256> table{};
  for (std::uint32_t byte = 0; byte < table.size(); ++byte) {
    std::uint32_t crc = byte;
    for (int bit = 0; bit < 8; ++bit) crc = (crc >> 1) ^ (crc % 2 == 1 ? 0xEDB88320U : 0);
    table[byte] = crc;
  }
  return table;
}();

std::uint32_t crc32(Bytes bytes) {
  std::uint32_t crc = ~0U;
  for (const std::uint8_t byte : bytes) crc = crc_table[(crc ^ byte) & 0xFF] ^ (crc >> 8);
  return ~crc;
}

}  // namespace

Image decode_png(Bytes file) {
  constexpr std::size_t signature_size = 8;
  constexpr std::size_t type_size = 4;
  Reader png(file);
  png.take(signature_size);

  Metadata metadata;
  for (std::string_view type; type != "IEND";) {
    const Bytes chunk = png.take(type_size + png.big_endian(4));
    const std::uint32_t checksum = png.big_endian(4);
    const Bytes data = chunk.subspan(type_size);
    type = as_text(chunk.first(type_size));

    const bool affects_pixels = type == "IHDR" || type == "PLTE" || type == "IDAT";
    if (affects_pixels && crc32(chunk) != checksum) {
      throw llas::Error("the PNG data is damaged: a checksum does not match");
    }
    if (type == "IHDR") {
      Reader header(data);
      const std::uint32_t width = header.big_endian(4);
      claimed_size(width, header.big_endian(4), file, /*a bit each, deflated*/ 8 * 1032L);
    }
    if (type == "eXIf") metadata.exif = as_text(data);
    if (type == "iTXt" && as_text(data).starts_with("XML:com.adobe.xmp")) {
      metadata.xmp = as_text(data);
    }
  }
  return upright(decode_with_stb(file), metadata);
}

}  // namespace imaging::codecs
