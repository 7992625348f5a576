// The one place that compiles and calls stb_image and stb_image_write.
#define STB_IMAGE_IMPLEMENTATION
#define STBI_ONLY_BMP
#define STBI_ONLY_GIF
#define STBI_ONLY_PNG
#define STBI_NO_LINEAR
#define STBI_NO_STDIO
#define STBI_FAILURE_USERMSG
#include <stb_image.h>

#define STB_IMAGE_WRITE_IMPLEMENTATION
#define STB_IMAGE_WRITE_STATIC
#define STBI_WRITE_NO_STDIO
#include <stb_image_write.h>

#include <algorithm>
#include <cstdlib>
#include <memory>
#include <new>
#include <string>

#include "image/codecs.hpp"
#include "image/file.hpp"
#include "llas/io/atomic_file.hpp"

namespace imaging {
namespace {

// stb_image takes what lies past the end of a file for zeros. Feeding it by callback shows when it
// has asked for such bytes.
struct Source {
  codecs::Bytes rest;
  bool overrun = false;

  static int read(void* self, char* out, int wanted) {
    auto& source = *static_cast<Source*>(self);
    const int count = static_cast<int>(std::min<std::size_t>(wanted, source.rest.size()));
    source.overrun |= count == 0;
    std::copy_n(source.rest.data(), count, out);
    skip(self, count);
    return count;
  }
  static void skip(void* self, int count) {
    codecs::Bytes& rest = static_cast<Source*>(self)->rest;
    rest = rest.subspan(std::min<std::size_t>(count, rest.size()));
  }
  static int at_end(void* self) { return static_cast<Source*>(self)->rest.empty() ? 1 : 0; }
};

}  // namespace

Image codecs::decode_with_stb(Bytes file) {
  constexpr stbi_io_callbacks callbacks{Source::read, Source::skip, Source::at_end};
  Source source{file};
  int width = 0;
  int height = 0;
  const std::unique_ptr<stbi_uc, decltype(&stbi_image_free)> pixels(
      stbi_load_from_callbacks(&callbacks, &source, &width, &height, nullptr, channels),
      stbi_image_free);
  if (source.overrun) fail_cut_short();
  if (!pixels) {
    const char* reason = stbi_failure_reason();
    throw llas::Error(reason != nullptr && *reason != '\0' ? reason : "the file is damaged");
  }
  Image image(width, height);
  std::copy_n(pixels.get(), image.row_bytes() * height, image.row(0));
  return image;
}

void save_png(const std::string& path, const Image& image) {
  int size = 0;
  const std::unique_ptr<unsigned char, decltype(&std::free)> png(
      stbi_write_png_to_mem(image.row(0), 0, image.width(), image.height(), channels, &size),
      std::free);
  if (!png) throw std::bad_alloc();
  llas::save_file(path, codecs::as_text({png.get(), static_cast<std::size_t>(size)}));
}

}  // namespace imaging
