/// @file
/// What tells one state of a file from the next.
#pragma once

#include <chrono>
#include <cstddef>

namespace llas::detail {

/// What a write changes. The inode's own time would also change when the file is renamed over.
struct FileVersion {
  std::size_t size = 0;                 ///< 0 for a pipe or a device.
  std::chrono::nanoseconds modified{};  ///< Since the epoch of the system's clock.

  bool operator==(const FileVersion&) const = default;
};

}  // namespace llas::detail
