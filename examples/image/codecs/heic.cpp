// HEIC by libheif. It applies the container's turn and mirror, which overrule EXIF and XMP.
#include <libheif/heif.h>

#include <algorithm>
#include <cstring>
#include <new>
#include <string>
#include <vector>

#include "image/codecs/codecs.hpp"
#include "image/codecs/colour.hpp"
#include "image/codecs/quiet_stderr.hpp"
#include "image/codecs/shared_library.hpp"

namespace imaging::codecs {
namespace {

void check(const heif_error& error) {
  if (error.code == heif_error_Ok) return;
  const std::string cause(error.message, std::strcspn(error.message, "\n"));
  if (error.subcode == heif_suberror_End_of_data) fail_cut_short();
  if (error.subcode == heif_suberror_Security_limit_exceeded)
    throw llas::Error(cause, llas::ErrorKind::limit);
  if (error.code == heif_error_Memory_allocation_error) throw std::bad_alloc();
  if (error.code == heif_error_Unsupported_feature)
    fail_unsupported("this kind of HEIC (" + cause + ")");
  fail_damaged("HEIC", cause);
}

const SharedLibrary& libheif() {
  static const SharedLibrary library = [] {
    const SharedLibrary loaded(LIBHEIF_NAME);
    IMPORTED(loaded, heif_init)(nullptr);
    return loaded;
  }();
  return library;
}

struct Box {
  std::string_view type;
  Bytes contents;
};

// The boxes that follow each other in `bytes`, up to any whose length is not plain. libheif judges
// those.
std::vector<Box> boxes_in(Bytes bytes) {
  constexpr std::size_t header_size = 8;
  std::vector<Box> boxes;
  for (Reader reader(bytes); reader.rest().size() >= header_size;) {
    const std::size_t length = reader.big_endian(4);
    if (length < header_size) break;
    const std::string_view type = as_text(reader.take(4));
    boxes.push_back({type, reader.take_up_to(length - header_size)});
  }
  return boxes;
}

// The children of the first box of this type, which begins with four bytes of version and flags.
std::vector<Box> children_of(const std::vector<Box>& boxes, std::string_view type) {
  const auto box = std::ranges::find(boxes, type, &Box::type);
  if (box == boxes.end() || box->contents.size() < 4) return {};
  return boxes_in(box->contents.subspan(4));
}

// Since iOS 18, a photo's metadata and its gain and depth maps each refer to two pictures, which
// libheif refuses before 1.18. The colours need none of them, so those references are renamed,
// unless one leads to an alpha that the colours were multiplied by.
std::string without_side_references(Bytes file) {
  const std::vector<Box> references = children_of(children_of(boxes_in(file), "meta"), "iref");
  const bool needs_alpha = std::ranges::count(references, "prem", &Box::type) > 0;
  std::string copy(as_text(file));
  for (const Box& reference : references) {
    if (reference.type == "cdsc" || (reference.type == "auxl" && !needs_alpha)) {
      copy.replace(reference.type.data() - as_text(file).data(), 4, "skip");
    }
  }
  return copy;
}

}  // namespace

Image decode_heic(Bytes original) {
  const QuietStderr quiet;
  const std::string file = without_side_references(original);
  const Owned<heif_context> context(IMPORTED(libheif(), heif_context_alloc)(),
                                    IMPORTED(libheif(), heif_context_free));
  IMPORTED(libheif(), heif_context_set_max_decoding_threads)(context.get(), 0);
  check(IMPORTED(libheif(), heif_context_read_from_memory_without_copy)(context.get(), file.data(),
                                                                        file.size(), nullptr));
  heif_image_handle* primary = nullptr;
  check(IMPORTED(libheif(), heif_context_get_primary_image_handle)(context.get(), &primary));
  const Owned<const heif_image_handle> handle(primary,
                                              IMPORTED(libheif(), heif_image_handle_release));
  // x265 spends over a bit on each blank block of 64 x 64 pixels; this allows for half a bit.
  const Size declared = claimed_size(IMPORTED(libheif(), heif_image_handle_get_width)(primary),
                                     IMPORTED(libheif(), heif_image_handle_get_height)(primary),
                                     original, 16L * 64 * 64);
  // A grid of tiles and a coded frame state sizes of their own, which libheif would allocate.
  const int longest_side = std::max({declared.width, declared.height, 4096});
  IMPORTED(libheif(), heif_context_set_maximum_image_size_limit)(context.get(),
                                                                 longest_side + longest_side / 8);

  const Owned<heif_decoding_options> options(IMPORTED(libheif(), heif_decoding_options_alloc)(),
                                             IMPORTED(libheif(), heif_decoding_options_free));
  options->convert_hdr_to_8bit = 1;
  const bool premultiplied =
      IMPORTED(libheif(), heif_image_handle_is_premultiplied_alpha)(primary) != 0;
  heif_image* decoded = nullptr;
  check(IMPORTED(libheif(), heif_decode_image)(
      primary, &decoded, heif_colorspace_RGB,
      premultiplied ? heif_chroma_interleaved_RGBA : heif_chroma_interleaved_RGB, options.get()));
  const Owned<const heif_image> frame(decoded, IMPORTED(libheif(), heif_image_release));

  Image image(IMPORTED(libheif(), heif_image_get_width)(decoded, heif_channel_interleaved),
              IMPORTED(libheif(), heif_image_get_height)(decoded, heif_channel_interleaved));
  int stride = 0;
  const std::uint8_t* row = IMPORTED(libheif(), heif_image_get_plane_readonly)(
      decoded, heif_channel_interleaved, &stride);
  for (int y = 0; y < image.height(); ++y, row += stride) {
    if (!premultiplied) {
      std::copy_n(row, image.row_bytes(), image.row(y));
      continue;
    }
    for (std::ptrdiff_t x = 0; x < image.width(); ++x) {
      for (int c = 0; c < channels; ++c)
        image.pixel(x, y)[c] = unpremultiply(row[4 * x + c], row[4 * x + 3]);
    }
  }
  return image;
}

}  // namespace imaging::codecs
