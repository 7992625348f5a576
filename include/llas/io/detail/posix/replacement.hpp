/// @file
/// Putting a new file in an old one's place on a POSIX system.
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
#include <string>

#include "llas/io/detail/posix/file.hpp"
#include "llas/io/detail/posix/temporary_name.hpp"

namespace llas::detail {

/// The steps of an AtomicFile that come before and after the writing.
class Replacement {
 public:
  /// The file to write to, which is closed on failure.
  File open(const std::string& path) {
    struct stat old{};
    const bool exists = ::stat(path.c_str(), &old) == 0;
    if (!exists && errno != ENOENT) return {};
    target_ = follow_links(path);
    direct_ = exists && (!S_ISREG(old.st_mode) || names_descriptor(target_));
    if (direct_) return open_directly(path);
    // A rename would replace even a file that its owner has protected from writing.
    if (exists && ::faccessat(AT_FDCWD, path.c_str(), W_OK, AT_EACCESS) != 0) return {};
    const mode_t permissions = exists ? old.st_mode & 0777 : 0666;
    File file = create_temporary(permissions);
    // Undoes the umask. A file system that has no permissions refuses, harmlessly.
    if (file && exists) ::fchmod(file.descriptor(), permissions);
    return file;
  }

  /// Whether open() gave the destination itself, which leaves nothing to commit.
  [[nodiscard]] bool is_direct() const { return direct_; }

  /// Flushes, closes and renames the file. False on failure.
  bool commit(File& file) {
    if (::fsync(file.descriptor()) != 0 && errno != EINVAL) return false;
    if (!temporary_) {
      temporary_.emplace(folder_of(target_));
      const std::string unnamed = descriptors + std::to_string(file.descriptor());
      if (::linkat(AT_FDCWD, unnamed.c_str(), AT_FDCWD, temporary_->c_str(), AT_SYMLINK_FOLLOW) !=
          0)
        return false;
    }
    if (!file.close() || std::rename(temporary_->c_str(), target_.c_str()) != 0) return false;
    temporary_.reset();
    return true;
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

  // The stat() in open() has ruled out a cycle. A descriptor's link is only a description.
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

  [[nodiscard]] File open_directly(const std::string& path) const {
    // What the shell opened with `>>` must keep its contents.
    const bool appends =
        names_descriptor(target_) &&
        (::fcntl(std::atoi(&target_[folder_of(target_).size()]), F_GETFL) & O_APPEND) != 0;
    return File(::open(path.c_str(), O_WRONLY | O_CLOEXEC | (appends ? O_APPEND : O_TRUNC)));
  }

  File create_temporary(mode_t permissions) {
    const std::string folder = folder_of(target_);
#ifdef O_TMPFILE
    // A file with no name goes with the process, however that ends. Not every file system has them.
    if (::access(descriptors, X_OK) == 0) {
      File unnamed(::open((folder + ".").c_str(), O_WRONLY | O_TMPFILE | O_CLOEXEC, permissions));
      if (unnamed) return unnamed;
    }
#endif
    temporary_.emplace(folder);
    return File(::open(temporary_->c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, permissions));
  }

  std::string target_;
  bool direct_ = false;
  std::optional<TemporaryName> temporary_;
};

}  // namespace llas::detail
