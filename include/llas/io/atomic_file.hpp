/// @file
/// Saving that replaces a file whole or not at all.
#pragma once

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <climits>
#include <cstddef>
#include <cstdio>
#include <cstdlib>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <utility>

#include "llas/io/detail/descriptor.hpp"
#include "llas/io/detail/temporary_name.hpp"
#include "llas/io/text.hpp"

namespace llas {

/// Writes to a temporary file beside the destination, which commit() renames into place. Until
/// then, and after an error or an interruption, the folder is as it was. A device, a pipe or an
/// open descriptor such as `/dev/fd/3` is written directly.
class AtomicFile {
 public:
  /// Starts a new version of `path`. It follows symbolic links and keeps the old permissions.
  explicit AtomicFile(std::string path) : path_(std::move(path)) {
    struct stat old{};
    const bool exists = ::stat(path_.c_str(), &old) == 0;
    check(exists || errno == ENOENT);
    target_ = follow_links(path_);
    if (exists && (!S_ISREG(old.st_mode) || names_descriptor(target_))) {
      open_directly();
      return;
    }
    // A rename would replace even a file that its owner has protected from writing.
    if (exists) check(::faccessat(AT_FDCWD, path_.c_str(), W_OK, AT_EACCESS) == 0);
    const mode_t permissions = exists ? old.st_mode & 0777 : 0666;
    create_temporary(permissions);
    // Undoes the umask. A file system that has no permissions refuses, harmlessly.
    if (exists) ::fchmod(file_.get(), permissions);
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

  /// Whether the destination is written directly, and so only in order.
  [[nodiscard]] bool is_direct() const { return direct_; }

  /// Writes from `offset` on, without moving the place where write() goes on. Throws if
  /// is_direct().
  void write_at(std::size_t offset, std::string_view text) {
    if (direct_)
      detail::fail("cannot save ", detail::quote(path_), ": it can only be written in order");
    check(file_.write_at(offset, text));
  }

  /// Flushes the data to the disk and puts it in the old file's place.
  void commit() {
    if (!file_) detail::fail("cannot save ", detail::quote(path_), ": it is already closed");
    if (direct_) return check(file_.close());
    check(::fsync(file_.get()) == 0 || errno == EINVAL);
    if (!temporary_) {
      temporary_.emplace(folder_of(target_));
      const std::string unnamed = descriptors + std::to_string(file_.get());
      check(::linkat(AT_FDCWD, unnamed.c_str(), AT_FDCWD, temporary_->c_str(), AT_SYMLINK_FOLLOW) ==
            0);
    }
    check(file_.close());
    check(std::rename(temporary_->c_str(), target_.c_str()) == 0);
    temporary_.reset();
  }

 private:
  static constexpr const char* descriptors = "/dev/fd/";

  static std::string folder_of(const std::string& path) {
    return path.substr(0, path.rfind('/') + 1);
  }

  static bool names_descriptor(const std::string& path) {
    struct stat folder{};
    struct stat known{};
    return ::stat((folder_of(path) + ".").c_str(), &folder) == 0 &&
           ::stat(descriptors, &known) == 0 && folder.st_dev == known.st_dev;
  }

  // The constructor's stat() has ruled out a cycle. A descriptor's link is only a description.
  static std::string follow_links(std::string path) {
    char link[PATH_MAX];
    while (!names_descriptor(path)) {
      const ssize_t length = ::readlink(path.c_str(), link, sizeof link);
      if (length <= 0) break;
      path = link[0] == '/' ? std::string() : folder_of(path);
      path.append(link, static_cast<std::size_t>(length));
    }
    return path;
  }

  void open_directly() {
    direct_ = true;
    // What the shell opened with `>>` must keep its contents.
    const bool appends =
        names_descriptor(target_) &&
        (::fcntl(std::atoi(&target_[folder_of(target_).size()]), F_GETFL) & O_APPEND) != 0;
    file_ = detail::Descriptor(
        ::open(path_.c_str(), O_WRONLY | O_CLOEXEC | (appends ? O_APPEND : O_TRUNC)));
    check(static_cast<bool>(file_));
  }

  void create_temporary(mode_t permissions) {
    const std::string folder = folder_of(target_);
#ifdef O_TMPFILE
    // A file with no name goes with the process, however that ends. Not every file system has them.
    if (::access(descriptors, X_OK) == 0) {
      file_ = detail::Descriptor(
          ::open((folder + ".").c_str(), O_WRONLY | O_TMPFILE | O_CLOEXEC, permissions));
      if (file_) return;
    }
#endif
    temporary_.emplace(folder);
    file_ = detail::Descriptor(
        ::open(temporary_->c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, permissions));
    check(static_cast<bool>(file_));
  }

  // Closes on failure, so that a caller who catches the error cannot commit half a file.
  void check(bool succeeded) {
    if (succeeded) return;
    const detail::Descriptor abandoned = std::move(file_);
    detail::fail_system("cannot save", path_);
  }

  std::string path_;
  std::string target_;
  bool direct_ = false;
  std::optional<detail::TemporaryName> temporary_;
  detail::Descriptor file_;
};

/// Replaces the file at `path` with `contents`, atomically.
inline void save_file(const std::string& path, std::string_view contents) {
  AtomicFile file(path);
  file.write(contents);
  file.commit();
}

}  // namespace llas
