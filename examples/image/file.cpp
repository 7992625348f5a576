#include "image/file.hpp"

#include <strings.h>

#include <algorithm>
#include <array>
#include <fstream>
#include <optional>
#include <string_view>

#include "image/codecs.hpp"
#include "llas/io/mapped_file.hpp"

namespace imaging {
namespace {

using namespace std::string_view_literals;
using codecs::Bytes;

struct Format {
  std::string_view name;
  Image (*decode)(Bytes) = nullptr;  // null for a format that is known only to be refused by name
};

constexpr std::size_t longest_signature = 18;

std::optional<Format> recognise(std::string_view start) {
  const auto at = [&](std::size_t offset, auto... choices) {
    return offset <= start.size() && (start.substr(offset).starts_with(choices) || ...);
  };
  if (at(0, "\xFF\xD8\xFF")) return Format{"JPEG", codecs::decode_jpeg};
  if (at(0, "\x89PNG\r\n\x1A\n")) return Format{"PNG", codecs::decode_png};
  if (at(0, "RIFF") && at(8, "WEBP")) return Format{"WebP", codecs::decode_webp};
  if (at(0, "GIF87a", "GIF89a")) return Format{"GIF", codecs::decode_gif};
  // Text can begin with these two letters too, so look at the high bytes of the header's length.
  if (at(0, "BM") && at(15, "\0\0\0"sv)) return Format{"BMP", codecs::decode_bmp};
  if (at(0, "P1", "P2", "P3", "P4", "P5", "P6") && at(2, ' ', '\t', '\r', '\n', '#')) {
    return Format{"PNM", codecs::decode_pnm};
  }
  if (at(0, "II*\0"sv, "MM\0*"sv, "II+\0"sv, "MM\0+"sv)) return Format{"TIFF"};
  if (at(4, "ftypavif", "ftypavis")) return Format{"AVIF"};
  if (at(4, "ftyphei", "ftyphev", "ftypmif1", "ftypmsf1")) return Format{"HEIC"};
  if (at(0, "\xFF\x0A") || at(4, "JXL ")) return Format{"JPEG XL"};
  return std::nullopt;
}

}  // namespace

Image decode(Bytes bytes) {
  const std::optional<Format> format = recognise(codecs::as_text(bytes));
  if (!format) throw llas::Error("it is not a JPEG, PNG, WebP, BMP, GIF or PNM file");
  if (format->decode == nullptr) {
    throw llas::Error(std::string(format->name) + " is not supported; convert it to JPEG or PNG");
  }
  return format->decode(bytes);
}

Image load(const std::string& path) {
  const llas::MappedFile file(path);
  try {
    return decode({reinterpret_cast<const std::uint8_t*>(file.text().data()), file.text().size()});
  } catch (const llas::Error& error) {
    file.reject("an image", error.what());
  }
}

bool looks_like_image(const std::string& path) {
  std::array<char, longest_signature> start{};
  std::ifstream file(path, std::ios::binary);
  file.read(start.data(), start.size());
  return recognise({start.data(), static_cast<std::size_t>(file.gcount())}).has_value();
}

bool has_picture_extension(const std::filesystem::path& path) {
  constexpr std::array extensions{".apng",  ".avif", ".avifs", ".bmp",  ".gif",  ".heic",
                                  ".heics", ".heif", ".heifs", ".hif",  ".jfif", ".jpe",
                                  ".jpeg",  ".jpg",  ".mpo",   ".pbm",  ".pgm",  ".png",
                                  ".pnm",   ".ppm",  ".tif",   ".tiff", ".webp"};
  const std::string extension = path.extension();
  return std::ranges::any_of(
      extensions, [&](const char* known) { return strcasecmp(known, extension.c_str()) == 0; });
}

}  // namespace imaging
