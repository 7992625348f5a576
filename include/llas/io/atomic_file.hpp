/// @file
/// Saving that replaces a file whole or not at all.
#pragma once

#include <cstddef>
#include <span>
#include <string>
#include <string_view>
#include <utility>

#include "llas/core/detail/warnings.hpp"

LLAS_BEGIN_QUIET

#include "llas/io/detail/file.hpp"
#include "llas/io/text.hpp"

#ifdef _WIN32
#include "llas/io/detail/windows/replacement.hpp"
#else
#include "llas/io/detail/posix/replacement.hpp"
#endif

namespace llas {

/// Writes to a temporary file beside the destination, which commit() renames into place. Until
/// then, and after an error or an interruption, the folder is as it was. A device, a pipe or an
/// open descriptor such as `/dev/fd/3` is written directly.
class AtomicFile {
 public:
  /// Starts a new version of `path`. On POSIX systems it follows symbolic links and keeps the old
  /// permissions.
  explicit AtomicFile(std::string path) : path_(std::move(path)), file_(replacement_.open(path_)) {
    check(static_cast<bool>(file_));
  }

  /// Appends characters. There is no buffer, so write large pieces.
  void write(std::string_view text) {
    while (!text.empty()) {
      const std::ptrdiff_t count = file_.write(text.substr(0, detail::most_bytes_per_call));
      check(count > 0);
      text.remove_prefix(static_cast<std::size_t>(count));
    }
  }

  /// Appends bytes.
  void write(std::span<const std::byte> bytes) { write(detail::as_text(bytes)); }

  /// Whether the destination is written directly, and so only in order.
  [[nodiscard]] bool is_direct() const { return replacement_.is_direct(); }

  /// Writes from `offset` on, without moving the place where write() goes on. Throws if
  /// is_direct().
  void write_at(std::size_t offset, std::string_view text) {
    if (is_direct())
      detail::fail("cannot save ", detail::quote(path_), ": it can only be written in order");
    while (!text.empty()) {
      const std::ptrdiff_t count =
          file_.write_at(offset, text.substr(0, detail::most_bytes_per_call));
      check(count > 0);
      offset += static_cast<std::size_t>(count);
      text.remove_prefix(static_cast<std::size_t>(count));
    }
  }

  /// Flushes the data to the disk and puts it in the old file's place.
  void commit() {
    if (!file_) detail::fail("cannot save ", detail::quote(path_), ": it is already closed");
    check(is_direct() ? file_.close() : replacement_.commit(file_));
  }

 private:
  // Closes on failure, so that a caller who catches the error cannot commit half a file.
  void check(bool succeeded) {
    if (succeeded) return;
    const detail::File abandoned = std::move(file_);
    detail::fail_system("cannot save", path_);
  }

  std::string path_;
  detail::Replacement replacement_;
  detail::File file_;
};

/// Replaces the file at `path` with `contents`, atomically.
inline void save_file(const std::string& path, std::string_view contents) {
  AtomicFile file(path);
  file.write(contents);
  file.commit();
}

}  // namespace llas

LLAS_END_QUIET
