// The first frame of a GIF, by giflib. As in Pillow, the canvas grows to hold the frame, and what
// the frame leaves bare has the transparent colour, or else the palette's first.
#include <gif_lib.h>

#include <algorithm>
#include <new>
#include <vector>

#include "image/codecs/codecs.hpp"
#include "image/codecs/colour.hpp"

namespace imaging::codecs {
namespace {

// Owns giflib's state and turns its failures into exceptions.
class GifReader {
 public:
  explicit GifReader(Bytes file) : source_(file) {
    int error = 0;
    gif_ = DGifOpen(this, read, &error);
    if (gif_ == nullptr) fail(error);
  }
  GifReader(const GifReader&) = delete;
  GifReader& operator=(const GifReader&) = delete;
  ~GifReader() { DGifCloseFile(gif_, nullptr); }

  const GifFileType* operator->() const { return gif_; }

  template <class Function, class... Arguments>
  void call(Function function, Arguments... arguments) {
    if (function(gif_, arguments...) == GIF_ERROR) fail(gif_->Error);
  }

  // Passes over stray bytes, which some writers leave between records.
  GifRecordType next_record() {
    GifRecordType type = UNDEFINED_RECORD_TYPE;
    while (DGifGetRecordType(gif_, &type) == GIF_ERROR) {
      if (gif_->Error != D_GIF_ERR_WRONG_RECORD) fail(gif_->Error);
    }
    return type;
  }

 private:
  static int read(GifFileType* gif, GifByteType* out, int count) {
    auto& self = *static_cast<GifReader*>(gif->UserData);
    const Bytes taken = self.source_.take_up_to(count);
    self.cut_short_ |= std::ssize(taken) < count;
    std::ranges::copy(taken, out);
    return static_cast<int>(taken.size());
  }

  [[noreturn]] void fail(int error) const {
    if (cut_short_) fail_cut_short();
    if (error == D_GIF_ERR_NOT_ENOUGH_MEM) throw std::bad_alloc();
    const char* cause = GifErrorString(error);
    fail_damaged("GIF", cause != nullptr ? cause : "its first frame cannot be read");
  }

  Reader source_;
  bool cut_short_ = false;
  GifFileType* gif_ = nullptr;
};

// Reads up to the first frame's pixels, and gives the palette index of its surround.
int read_gif_header(GifReader& gif) {
  int surround = 0;
  for (GifRecordType type{}; (type = gif.next_record()) != IMAGE_DESC_RECORD_TYPE;) {
    if (type == TERMINATE_RECORD_TYPE) fail_damaged("GIF", "it has no frame");
    int label = 0;
    GifByteType* block = nullptr;  // its length, and then its bytes
    gif.call(DGifGetExtension, &label, &block);
    GraphicsControlBlock control;
    if (label == GRAPHICS_EXT_FUNC_CODE && block != nullptr &&
        DGifExtensionToGCB(block[0], block + 1, &control) == GIF_OK &&
        control.TransparentColor != NO_TRANSPARENT_COLOR) {
      surround = control.TransparentColor;
    }
    while (block != nullptr) gif.call(DGifGetExtensionNext, &block);
  }
  gif.call(DGifGetImageDesc);
  return surround;
}

// Without a colour table, an index is a level of grey.
Palette gif_palette(const ColorMapObject* table) {
  Palette palette{};
  for (int i = 0; i < std::ssize(palette); ++i) {
    if (table == nullptr) {
      palette[i].fill(i);
    } else if (i < table->ColorCount) {
      palette[i] = {table->Colors[i].Red, table->Colors[i].Green, table->Colors[i].Blue};
    }
  }
  return palette;
}

struct GifPass {
  int first_row;
  int step;
};

}  // namespace

Image decode_gif(Bytes file) {
  GifReader gif(file);
  const int surround = read_gif_header(gif);
  const GifImageDesc& frame = gif->Image;
  checked_size(frame.Width, frame.Height);
  Image image(claimed_size(std::max(gif->SWidth, frame.Left + frame.Width),
                           std::max(gif->SHeight, frame.Top + frame.Height), file,
                           /*the longest LZW string*/ 4096));
  const Palette palette = gif_palette(frame.ColorMap != nullptr ? frame.ColorMap : gif->SColorMap);

  using Passes = std::vector<GifPass>;
  std::vector<GifPixelType> indices(frame.Width);
  for (const GifPass pass :
       frame.Interlace ? Passes{{0, 8}, {4, 8}, {2, 4}, {1, 2}} : Passes{{0, 1}}) {
    for (int y = pass.first_row; y < frame.Height; y += pass.step) {
      gif.call(DGifGetLine, indices.data(), frame.Width);
      for (int x = 0; x < frame.Width; ++x)
        paint(image.pixel(frame.Left + x, frame.Top + y), palette[indices[x]]);
    }
  }

  for (int y = 0; y < image.height(); ++y) {
    const bool meets_frame = y >= frame.Top && y < frame.Top + frame.Height;
    for (int x = 0; x < frame.Left; ++x) paint(image.pixel(x, y), palette[surround]);
    for (int x = frame.Left + (meets_frame ? frame.Width : 0); x < image.width(); ++x)
      paint(image.pixel(x, y), palette[surround]);
  }
  return image;
}

}  // namespace imaging::codecs
