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
    const std::scoped_lock lock(mutex_);
    if (other_stream_ == nullptr) other_stream_ = fmemopen(nullptr, 1, "w+");
    if (other_stream_ == nullptr) throw std::bad_alloc();
    if (holders_++ == 0) std::swap(stderr, other_stream_);
  }
  QuietStderr(const QuietStderr&) = delete;
  QuietStderr& operator=(const QuietStderr&) = delete;
  ~QuietStderr() {
    const std::scoped_lock lock(mutex_);
    if (--holders_ == 0) std::swap(stderr, other_stream_);
  }

 private:
  static inline std::mutex mutex_;
  static inline int holders_ = 0;
  static inline std::FILE* other_stream_ = nullptr;
};

}  // namespace imaging::codecs
