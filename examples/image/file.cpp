#include "image/file.hpp"

#include <strings.h>

#include <algorithm>
#include <array>
#include <fstream>
#include <new>
#include <string_view>

#include "image/codecs/codecs.hpp"
#include "llas/io/atomic_file.hpp"
#include "llas/io/input_file.hpp"

namespace imaging {
namespace {

using namespace std::string_view_literals;
using codecs::Bytes;
using Decoder = Image (*)(Bytes);

constexpr std::size_t longest_signature = 128;
constexpr const char* unknown_format =
    "it is not a JPEG, PNG, WebP, AVIF, HEIC, TIFF, BMP, GIF or PNM file";

Image refuse_jpeg_xl(Bytes /*file*/) { codecs::fail_unsupported("JPEG XL"); }

// For a file whose main brand says only that it is HEIF, which both AVIF and HEIC are.
bool lists_avif_brand(std::string_view start) {
  const std::string_view brands =
      start.substr(0, codecs::Reader(codecs::as_bytes(start)).big_endian(4));
  return brands.find("avif") != brands.npos || brands.find("avis") != brands.npos;
}

// Null if the bytes begin no picture.
Decoder recognise(std::string_view start) {
  const auto at = [&](std::size_t offset, auto... choices) {
    return offset <= start.size() && (start.substr(offset).starts_with(choices) || ...);
  };
  if (at(0, "\xFF\xD8\xFF")) return codecs::decode_jpeg;
  if (at(0, "\x89PNG\r\n\x1A\n")) return codecs::decode_png;
  if (at(0, "RIFF") && at(8, "WEBP")) return codecs::decode_webp;
  if (at(0, "GIF87a", "GIF89a")) return codecs::decode_gif;
  // Text can begin with these two letters too, so look at the high bytes of the header's length.
  if (at(0, "BM") && at(15, "\0\0\0"sv)) return codecs::decode_bmp;
  if (at(0, "P1", "P2", "P3", "P4", "P5", "P6") && at(2, ' ', '\t', '\r', '\n', '#')) {
    return codecs::decode_pnm;
  }
  if (at(0, "II*\0"sv, "MM\0*"sv, "II+\0"sv, "MM\0+"sv)) return codecs::decode_tiff;
  if (at(4, "ftypavif", "ftypavis")) return codecs::decode_avif;
  if (at(4, "ftyphei", "ftyphev")) return codecs::decode_heic;
  if (at(4, "ftypmif1", "ftypmsf1")) {
    return lists_avif_brand(start) ? codecs::decode_avif : codecs::decode_heic;
  }
  if (at(0, "\xFF\x0A") || at(4, "JXL ")) return refuse_jpeg_xl;
  return nullptr;
}

Image decode_contents(const llas::InputFile& file) {
  const std::string contents = file.read();
  try {
    return decode(codecs::as_bytes(contents));
  } catch (const llas::Error& error) {
    file.reject("an image", error);
  }
}

}  // namespace

Image decode(Bytes bytes) {
  const Decoder decoder = recognise(codecs::as_text(bytes).substr(0, longest_signature));
  if (decoder == nullptr) throw llas::Error(unknown_format, llas::ErrorKind::bad_file);
  return decoder(bytes);
}

Image load(const std::string& path) {
  const llas::InputFile file(path);
  // What is no picture may be a film of any length, so it is not read whole.
  if (recognise(file.read(0, longest_signature)) == nullptr)
    file.reject("an image", unknown_format);
  try {
    return decode_contents(file);
  } catch (const std::bad_alloc&) {
    file.reject("an image", "it does not fit in memory", llas::ErrorKind::system);
  }
}

bool looks_like_image(const std::string& path) {
  std::array<char, longest_signature> start{};
  std::ifstream file(path, std::ios::binary);
  file.read(start.data(), start.size());
  return recognise({start.data(), static_cast<std::size_t>(file.gcount())}) != nullptr;
}

bool has_picture_extension(const std::filesystem::path& path) {
  constexpr std::array extensions{".apng",  ".avif", ".avifs", ".bmp",  ".gif",  ".heic",
                                  ".heics", ".heif", ".heifs", ".hif",  ".jfif", ".jpe",
                                  ".jpeg",  ".jpg",  ".mpo",   ".pbm",  ".pgm",  ".png",
                                  ".pnm",   ".ppm",  ".tif",   ".tiff", ".webp"};
  // So that a folder's pictures of these kinds are reported, and not passed over.
  constexpr std::array unsupported{".arw", ".cr2", ".cr3",  ".cur", ".dcm", ".dds", ".dib", ".dng",
                                   ".exr", ".hdr", ".icns", ".ico", ".j2c", ".j2k", ".jp2", ".jpc",
                                   ".jpf", ".jpx", ".jxl",  ".jxr", ".nef", ".orf", ".pam", ".pcx",
                                   ".pfm", ".psd", ".qoi",  ".raf", ".ras", ".rw2", ".sgi", ".svg",
                                   ".tga", ".xbm", ".xcf",  ".xpm"};
  const std::string extension = path.extension();
  const auto matches = [&](const char* known) { return strcasecmp(known, extension.c_str()) == 0; };
  return std::ranges::any_of(extensions, matches) || std::ranges::any_of(unsupported, matches);
}

void save_png(const std::string& path, const Image& image) {
  llas::save_file(path, codecs::encode_png(image));
}

}  // namespace imaging
