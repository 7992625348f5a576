// PNG by libpng, which is shown only the chunks that make up the pixels.
#include <png.h>

#include <csetjmp>
#include <cstdio>
#include <cstdlib>
#include <new>
#include <string>
#include <utility>

#include "image/codecs/codecs.hpp"
#include "image/codecs/orientation.hpp"

namespace imaging::codecs {
namespace {

// Owns libpng's state and turns its failures into exceptions.
class PngReader {
 public:
  explicit PngReader(Bytes file) : source_(file) {
    if (info_ == nullptr) {
      png_destroy_read_struct(&png_, nullptr, nullptr);
      throw std::bad_alloc();
    }
    png_set_read_fn(png_, this, read);
    png_set_user_limits(png_, PNG_UINT_31_MAX, PNG_UINT_31_MAX);
  }
  PngReader(const PngReader&) = delete;
  PngReader& operator=(const PngReader&) = delete;
  ~PngReader() { png_destroy_read_struct(&png_, &info_, nullptr); }

  [[nodiscard]] png_infop info() const { return info_; }

  // Calls a libpng function. An exception may not cross C code, so a failure jumps back here.
  template <class Function, class... Arguments>
  auto call(Function function, Arguments... arguments) {
    if (setjmp(png_jmpbuf(png_)) != 0) fail();
    return function(png_, arguments...);
  }

 private:
  static void read(png_structp png, png_bytep out, std::size_t count) {
    auto& self = *static_cast<PngReader*>(png_get_io_ptr(png));
    self.cut_short_ = count > self.source_.rest().size();
    if (self.cut_short_) png_longjmp(png, 1);
    std::ranges::copy(self.source_.take(count), out);
  }

  [[noreturn]] static void escape(png_structp png, png_const_charp message) {
    auto& self = *static_cast<PngReader*>(png_get_error_ptr(png));
    std::snprintf(self.message_, sizeof self.message_, "%s", message);
    png_longjmp(png, 1);
  }

  static void ignore_warning(png_structp /*png*/, png_const_charp /*message*/) {}

  [[noreturn]] void fail() const {
    if (cut_short_) fail_cut_short();
    if (std::string_view(message_).ends_with("memory")) throw std::bad_alloc();
    fail_damaged("PNG", message_);
  }

  Reader source_;
  bool cut_short_ = false;
  char message_[256]{};
  png_structp png_ = png_create_read_struct(PNG_LIBPNG_VER_STRING, this, escape, ignore_warning);
  png_infop info_ = png_create_info_struct(png_);
};

}  // namespace

Image decode_png(Bytes file) {
  PngReader png(file);
  png.call(png_set_keep_unknown_chunks, PNG_HANDLE_CHUNK_NEVER, nullptr, /*every optional one*/ -1);
  png.call(png_read_info, png.info());
  const int bits = png.call(png_get_bit_depth, png.info()) * png.call(png_get_channels, png.info());
  constexpr int best_deflate_ratio = 1032;
  Image image(claimed_size(png.call(png_get_image_width, png.info()),
                           png.call(png_get_image_height, png.info()), file,
                           8 * best_deflate_ratio / bits));

  png.call(png_set_expand);
  png.call(png_set_strip_16);
  png.call(png_set_strip_alpha);
  png.call(png_set_gray_to_rgb);
  const int passes = png.call(png_set_interlace_handling);
  png.call(png_read_update_info, png.info());
  for (int pass = 0; pass < passes; ++pass) {
    for (int y = 0; y < image.height(); ++y) png.call(png_read_row, image.row(y), nullptr);
  }
  return upright(std::move(image), png_orientation(file));
}

std::string encode_png(const Image& image) {
  png_image png{};
  png.version = PNG_IMAGE_VERSION;
  png.width = image.width();
  png.height = image.height();
  png.format = PNG_FORMAT_RGB;
  png_alloc_size_t size = PNG_IMAGE_PNG_SIZE_MAX(png);
  ZeroedBytes file(size);
  if (png_image_write_to_memory(&png, file.data(), &size, 0, image.row(0), 0, nullptr) == 0) {
    throw llas::Error(std::string("cannot make a PNG file: ") + png.message);
  }
  return std::string(as_text({file.data(), size}));
}

}  // namespace imaging::codecs
