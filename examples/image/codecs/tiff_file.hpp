/// @file
/// libtiff on bytes in memory, with its failures as exceptions and nothing printed.
#pragma once

#include <tiffio.h>

#include <algorithm>
#include <cstdarg>
#include <cstdio>
#include <new>
#include <optional>
#include <string_view>

#include "image/codecs/codecs.hpp"

namespace imaging::codecs {

/// A TIFF file, open at its first page.
class TiffFile {
 public:
  explicit TiffFile(Bytes file) : file_(file) {
    const Owned<TIFFOpenOptions> options(TIFFOpenOptionsAlloc(), TIFFOpenOptionsFree);
    if (!options) throw std::bad_alloc();
    TIFFOpenOptionsSetErrorHandlerExtR(options.get(), on_error, this);
    TIFFOpenOptionsSetWarningHandlerExtR(options.get(), on_warning, this);
    // Enough for a strip that fills the file, and for a codec's copy of a large one.
    TIFFOpenOptionsSetMaxSingleMemAlloc(options.get(), std::ssize(file) + 16 * harmless_pixels);
    tiff_.reset(TIFFClientOpenExt(
        "", "r", this, read, /*write*/ read, seek, [](thandle_t) { return 0; }, size, nullptr,
        nullptr, options.get()));
    check(tiff_ != nullptr);
    message_[0] = '\0';  // it has passed over any tag that it complained of
  }
  TiffFile(const TiffFile&) = delete;
  TiffFile& operator=(const TiffFile&) = delete;

  [[nodiscard]] TIFF* get() const { return tiff_.get(); }

  /// The tag's value or its default, in the type that libtiff keeps it in.
  template <std::unsigned_integral Value>
  [[nodiscard]] std::optional<Value> field(std::uint32_t tag) const {
    Value value = 0;
    if (TIFFGetFieldDefaulted(get(), tag, &value) == 0) return std::nullopt;
    return value;
  }

  /// Throws if a call failed, or made up for data that was missing.
  void check(bool succeeded) const {
    if (cut_short_) fail_cut_short();
    if (succeeded && !data_ended_early_) return;
    const std::string_view message = message_;
    if (message.starts_with("No space") || message.starts_with("Out of memory"))
      throw std::bad_alloc();
    fail_damaged("TIFF", message.empty() ? "its pixels cannot be read" : message_);
  }

 private:
  static TiffFile& self(void* handle) { return *static_cast<TiffFile*>(handle); }

  static tmsize_t read(thandle_t handle, void* out, tmsize_t count) {
    TiffFile& file = self(handle);
    Reader rest(file.file_);
    rest.take_up_to(file.position_);
    const Bytes taken = rest.take_up_to(count);
    std::ranges::copy(taken, static_cast<std::uint8_t*>(out));
    file.position_ += taken.size();
    file.cut_short_ |= std::ssize(taken) < count;
    return std::ssize(taken);
  }

  static toff_t seek(thandle_t handle, toff_t offset, int origin) {
    toff_t& position = self(handle).position_;
    return position = offset + (origin == SEEK_SET   ? 0
                                : origin == SEEK_CUR ? position
                                                     : size(handle));
  }

  static toff_t size(thandle_t handle) { return self(handle).file_.size(); }

  // These two give 1, which tells libtiff not to print.
  [[gnu::format(printf, 4, 0)]] static int on_error(TIFF* /*tiff*/, void* handle,
                                                    const char* /*module*/, const char* format,
                                                    std::va_list arguments) {
    TiffFile& file = self(handle);
    if (file.message_[0] == '\0')
      std::vsnprintf(file.message_, sizeof file.message_, format, arguments);
    return 1;
  }

  // The fax and JPEG codecs only warn when their data ends early, and fill in the rest.
  [[gnu::format(printf, 4, 0)]] static int on_warning(TIFF* /*tiff*/, void* handle,
                                                      const char* /*module*/, const char* format,
                                                      std::va_list arguments) {
    char text[sizeof message_];
    std::vsnprintf(text, sizeof text, format, arguments);
    const std::string_view warning = text;
    if (warning.starts_with("Premature EOF") || warning.find("remature end") != warning.npos) {
      self(handle).data_ended_early_ = true;
      std::ranges::copy(text, self(handle).message_);
    }
    return 1;
  }

  Bytes file_;
  toff_t position_ = 0;
  bool cut_short_ = false;
  bool data_ended_early_ = false;
  char message_[256]{};
  Owned<TIFF> tiff_{nullptr, TIFFClose};
};

}  // namespace imaging::codecs
