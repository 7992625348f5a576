/// @file
/// Keeps the video decoders behind AVIF and HEIC from printing. dav1d and libde265 write about
/// damaged data to `stderr`, and libavif and libheif have no setting that stops them.
#pragma once

#include <cstdio>
#include <mutex>
#include <new>
#include <utility>

namespace imaging::codecs {

/// While any thread holds one, C's `stderr` is a stream that leads nowhere. `std::cerr` and the
/// file descriptor are untouched, so the programs' own messages still appear.
class QuietStderr {
 public:
  QuietStderr() {
    const std::scoped_lock lock(mutex);
    if (other_stream == nullptr) other_stream = fmemopen(nullptr, 1, "w+");
    if (other_stream == nullptr) throw std::bad_alloc();
    if (holders++ == 0) std::swap(stderr, other_stream);
  }
  QuietStderr(const QuietStderr&) = delete;
  QuietStderr& operator=(const QuietStderr&) = delete;
  ~QuietStderr() {
    const std::scoped_lock lock(mutex);
    if (--holders == 0) std::swap(stderr, other_stream);
  }

 private:
  static inline std::mutex mutex;
  static inline int holders = 0;
  static inline std::FILE* other_stream = nullptr;
};

}  // namespace imaging::codecs
