// Finds a PNG file's EXIF and XMP. libpng would inflate and keep every text chunk, at up to a
// thousand times the file's size, and would demand a last chunk that some writers leave out.
#include <zlib.h>

#include <algorithm>
#include <charconv>
#include <new>
#include <string>

#include "image/codecs/codecs.hpp"
#include "image/codecs/orientation.hpp"

namespace imaging::codecs {
namespace {

struct PngText {
  std::string_view stored;
  bool deflated = false;

  // As much as can be inflated, up to Pillow's limit of a megabyte.
  [[nodiscard]] std::string read() const {
    if (!deflated) return std::string(stored);
    uLongf size = 1 << 20;
    ZeroedBytes text(size);
    if (uncompress(text.data(), &size, as_bytes(stored).data(), stored.size()) == Z_MEM_ERROR)
      throw std::bad_alloc();
    return std::string(as_text({text.data(), size}));
  }
};

// Takes the text up to the next `separator`, and that too.
std::string_view take_field(std::string_view& text, char separator) {
  const std::string_view field = text.substr(0, text.find(separator));
  text.remove_prefix(std::min(field.size() + 1, text.size()));
  return field;
}

// From what follows the keyword of a tEXt, zTXt or iTXt chunk.
PngText text_of(std::string_view type, std::string_view data) {
  if (type == "tEXt" || data.size() < 2) return {data};
  if (type == "zTXt") return {data.substr(1), true};
  const bool deflated = data[0] != 0;
  data.remove_prefix(2);
  take_field(data, '\0');  // language
  take_field(data, '\0');  // translated keyword
  return {data, deflated};
}

// ImageMagick's form: three lines of heading, and then lines of hexadecimal digits.
std::string decode_raw_profile(std::string_view text) {
  for (int line = 0; line < 3; ++line) take_field(text, '\n');
  std::string digits(text);
  std::erase_if(digits, [](char c) { return c == '\n' || c == '\r' || c == ' '; });
  std::string bytes;
  for (std::size_t i = 0; i + 2 <= digits.size(); i += 2) {
    std::uint8_t byte = 0;
    std::from_chars(&digits[i], &digits[i + 2], byte, 16);
    bytes += static_cast<char>(byte);
  }
  return bytes;
}

// A file may lack all or part of its IEND chunk, or have a stray line break in its place.
bool is_past_last_chunk(std::string_view rest) {
  return std::string_view("\0\0\0\0IEND", 8).starts_with(rest) || rest == "\n" || rest == "\r\n";
}

}  // namespace

int png_orientation(Bytes file) {
  constexpr std::size_t signature_size = 8;

  PngText exif;
  PngText raw_profile;
  PngText xmp;
  for (Reader png(file.subspan(signature_size)); !is_past_last_chunk(as_text(png.rest()));) {
    const std::size_t length = png.big_endian(4);
    const std::string_view type = as_text(png.take(4));
    if (type == "IEND" || type == "fdAT") break;  // fdAT is an animation's next frame
    if (type == "eXIf") {
      exif = {as_text(png.take(length))};
    } else if (type == "tEXt" || type == "zTXt" || type == "iTXt") {
      std::string_view data = as_text(png.take(length));
      const std::string_view keyword = take_field(data, '\0');
      if (keyword == "exif") exif = text_of(type, data);
      if (keyword == "Raw profile type exif") raw_profile = text_of(type, data);
      if (keyword == "XML:com.adobe.xmp") xmp = text_of(type, data);
    } else {
      png.take_up_to(length);
    }
    png.take_up_to(4);  // checksum
  }
  return find_orientation(
      exif.stored.empty() ? decode_raw_profile(raw_profile.read()) : exif.read(), xmp.read());
}

}  // namespace imaging::codecs
