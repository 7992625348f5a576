// JPEG by libjpeg-turbo, with the settings that Pillow uses, so that the pixels agree.
#include <csetjmp>
#include <cstdio>
#include <new>
#include <string>
#include <utility>
#include <vector>

// These need <cstdio> first, and the second needs the first.
// clang-format off
#include <jpeglib.h>
#include <jerror.h>
// clang-format on

#include "image/codecs/codecs.hpp"
#include "image/codecs/colour.hpp"
#include "image/codecs/orientation.hpp"

namespace imaging::codecs {
namespace {

constexpr int metadata_marker = JPEG_APP0 + 1;
constexpr int cmyk_channels = 4;

// Owns libjpeg's state and turns its failures into exceptions.
class Decompressor {
 public:
  Decompressor() {
    info_.err = jpeg_std_error(&errors_);
    info_.client_data = this;
    errors_.error_exit = escape;
    errors_.emit_message = escape_if_data_is_missing;
    call([](j_decompress_ptr info) { jpeg_create_decompress(info); });
  }
  Decompressor(const Decompressor&) = delete;
  Decompressor& operator=(const Decompressor&) = delete;
  ~Decompressor() { jpeg_destroy_decompress(&info_); }

  jpeg_decompress_struct* operator->() { return &info_; }

  // Calls a libjpeg function. An exception may not cross C code, so a failure jumps back here.
  template <class Function, class... Arguments>
  void call(Function function, Arguments... arguments) {
    if (setjmp(landing_) != 0) fail();
    function(&info_, arguments...);
  }

 private:
  [[noreturn]] static void escape(j_common_ptr info) {
    std::longjmp(static_cast<Decompressor*>(info->client_data)->landing_, 1);
  }

  // libjpeg only warns of these, and paints the rest of the picture grey.
  static void escape_if_data_is_missing(j_common_ptr info, int /*level*/) {
    const int code = info->err->msg_code;
    if (code == JWRN_JPEG_EOF || code == JWRN_HIT_MARKER) escape(info);
  }

  [[noreturn]] void fail() {
    if (errors_.msg_code == JWRN_JPEG_EOF) fail_cut_short();
    if (errors_.msg_code == JERR_OUT_OF_MEMORY) throw std::bad_alloc();
    char message[JMSG_LENGTH_MAX];
    errors_.format_message(reinterpret_cast<j_common_ptr>(&info_), message);
    const bool rare_kind =
        errors_.msg_code == JERR_BAD_PRECISION || errors_.msg_code == JERR_SOF_UNSUPPORTED;
    if (rare_kind) fail_unsupported("lossless, hierarchical or 12-bit JPEG");
    fail_damaged("JPEG", message);
  }

  jpeg_decompress_struct info_{};
  jpeg_error_mgr errors_{};
  std::jmp_buf landing_{};
};

int jpeg_orientation(const jpeg_marker_struct* marker) {
  std::string exif;  // which goes on in further segments when it is long
  std::string_view xmp;
  for (; marker != nullptr; marker = marker->next) {
    const std::string_view data = as_text({marker->data, marker->data_length});
    if (data.starts_with(exif_prefix)) exif += data.substr(exif_prefix.size());
    if (data.starts_with("http://ns.adobe.com/xap/1.0/")) xmp = data;
  }
  return find_orientation(exif, xmp);
}

// The inks are stored inverted, as Adobe's programs write them: 255 is bare paper.
void cmyk_to_rgb(Bytes cmyk, std::uint8_t* rgb) {
  for (; !cmyk.empty(); cmyk = cmyk.subspan(cmyk_channels)) {
    for (int c = 0; c < channels; ++c) *rgb++ = multiply(cmyk[c], cmyk[3]);
  }
}

}  // namespace

Image decode_jpeg(Bytes file) {
  Decompressor jpeg;
  jpeg.call(jpeg_mem_src, file.data(), file.size());
  jpeg.call(jpeg_save_markers, metadata_marker, /*length_limit=*/0xFFFF);
  jpeg.call(jpeg_read_header, TRUE);

  // A Huffman code takes at least a bit for a block, which may be subsampled fourfold.
  const std::int64_t pixels_per_byte = jpeg->arith_code == TRUE ? max_pixels : 8L * 64 * 4;
  Image image(claimed_size(jpeg->image_width, jpeg->image_height, file, pixels_per_byte));
  const bool is_cmyk = jpeg->num_components == cmyk_channels;
  std::vector<std::uint8_t> cmyk_row(is_cmyk ? image.width() * cmyk_channels : 0);
  jpeg->out_color_space = is_cmyk ? JCS_CMYK : JCS_RGB;
  jpeg.call(jpeg_start_decompress);
  for (int y = 0; y < image.height(); ++y) {
    JSAMPROW row = is_cmyk ? cmyk_row.data() : image.row(y);
    jpeg.call(jpeg_read_scanlines, &row, 1);
    if (is_cmyk) cmyk_to_rgb(cmyk_row, image.row(y));
  }
  return upright(std::move(image), jpeg_orientation(jpeg->marker_list));
}

}  // namespace imaging::codecs
