/// @file
/// Saving that replaces a file whole or not at all.
#pragma once

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <atomic>
#include <cerrno>
#include <climits>
#include <cstddef>
#include <cstdio>
#include <span>
#include <string>
#include <string_view>
#include <utility>

#include "llas/io/descriptor.hpp"
#include "llas/io/text.hpp"

namespace llas {

/// Writes to a temporary file beside the destination, which commit() renames into place. Until
/// then, and after any error, the old file is untouched. A device or a pipe is written directly.
class AtomicFile {
 public:
  /// Starts a new version of `path`. It follows symbolic links and keeps the old permissions.
  explicit AtomicFile(std::string path) : path_(std::move(path)) {
    struct stat old{};
    const bool exists = ::stat(path_.c_str(), &old) == 0;
    check(exists || errno == ENOENT);
    if (exists && !S_ISREG(old.st_mode)) {
      file_ = detail::Descriptor(::open(path_.c_str(), O_WRONLY | O_CLOEXEC));
      check(static_cast<bool>(file_));
      return;
    }
    // A rename would replace even a file that its owner has protected from writing.
    if (exists) check(::faccessat(AT_FDCWD, path_.c_str(), W_OK, AT_EACCESS) == 0);
    target_ = follow_links(path_);
    const mode_t permissions = exists ? old.st_mode & 0777 : 0666;
    create_temporary(permissions);
    // Undoes the umask. A file system that has no permissions refuses, harmlessly.
    if (exists) ::fchmod(file_.get(), permissions);
  }

  AtomicFile(const AtomicFile&) = delete;
  AtomicFile& operator=(const AtomicFile&) = delete;

  /// Discards what was written, unless it was committed.
  ~AtomicFile() {
    if (!temporary_.empty()) ::unlink(temporary_.c_str());
  }

  /// Appends characters. There is no buffer, so write large pieces.
  void write(std::string_view text) {
    constexpr std::size_t most_per_call = std::size_t{1} << 30;
    while (!text.empty()) {
      const ssize_t count = file_.write(text.substr(0, most_per_call));
      if (count < 0 && errno == EINTR) continue;
      check(count > 0);
      text.remove_prefix(static_cast<std::size_t>(count));
    }
  }

  /// Appends bytes.
  void write(std::span<const std::byte> bytes) { write(detail::as_text(bytes)); }

  /// Flushes the data to the disk and puts it in the old file's place.
  void commit() {
    if (!file_) detail::fail("cannot save ", detail::quote(path_), ": it is already closed");
    const bool replaces = !temporary_.empty();
    if (replaces) check(::fsync(file_.get()) == 0 || errno == EINVAL);
    check(file_.close());
    if (replaces) check(std::rename(temporary_.c_str(), target_.c_str()) == 0);
    temporary_.clear();
  }

 private:
  static std::string folder_of(const std::string& path) {
    return path.substr(0, path.rfind('/') + 1);
  }

  // The constructor's stat() has ruled out a cycle.
  static std::string follow_links(std::string path) {
    char link[PATH_MAX];
    for (;;) {
      const ssize_t length = ::readlink(path.c_str(), link, sizeof link);
      if (length <= 0) return path;
      path = link[0] == '/' ? std::string() : folder_of(path);
      path.append(link, static_cast<std::size_t>(length));
    }
  }

  // The name leaves out the destination's, which may already be as long as a name can be.
  void create_temporary(mode_t permissions) {
    static std::atomic<unsigned> serial{0};
    const std::string stem = folder_of(target_) + ".llas-" + std::to_string(::getpid()) + "-";
    while (!file_) {
      temporary_ = stem + std::to_string(serial++) + ".tmp";
      const int number =
          ::open(temporary_.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, permissions);
      check(number >= 0 || errno == EEXIST);
      file_ = detail::Descriptor(number);
    }
  }

  // Closes on failure, so that a caller who catches the error cannot commit half a file.
  void check(bool succeeded) {
    if (succeeded) return;
    const detail::Descriptor abandoned = std::move(file_);
    detail::fail_system("cannot save", path_);
  }

  std::string path_;
  std::string target_;
  std::string temporary_;
  detail::Descriptor file_;
};

/// Replaces the file at `path` with `contents`, atomically.
inline void save_file(const std::string& path, std::string_view contents) {
  AtomicFile file(path);
  file.write(contents);
  file.commit();
}

}  // namespace llas
