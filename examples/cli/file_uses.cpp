#include "cli/file_uses.hpp"

#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <cstring>
#include <iostream>
#include <llas/core/error.hpp>

namespace cli {
namespace {

namespace fs = std::filesystem;

[[noreturn]] void refuse(const std::string& flag, const fs::path& path, const std::string& reason) {
  throw llas::Error(flag + " cannot write '" + path.string() + "': " + reason);
}

/// Where the path leads, even through a link to a file that is yet to be written.
fs::path destination(fs::path path) {
  constexpr int most_links = 40;
  std::error_code unreadable;  // opening it will say why
  for (int links = 0; links < most_links && !fs::exists(path, unreadable); ++links) {
    const fs::path target = fs::read_symlink(path, unreadable);
    if (unreadable) break;
    path = path.parent_path() / target;
  }
  return fs::absolute(path);
}

fs::path nearest_existing(fs::path absolute) {
  std::error_code unreadable;
  while (absolute.has_relative_path() && !fs::exists(absolute, unreadable))
    absolute = absolute.parent_path();
  return absolute;
}

void require_access(const std::string& flag, const fs::path& path, const fs::path& place,
                    int mode) {
  if (::access(place.c_str(), mode) != 0) refuse(flag, path, std::strerror(errno));
}

/// Whether the path is a name such as /dev/stdout, whose file is written in place.
bool names_descriptor(const fs::path& path) {
  std::error_code absent;
  return path == "/dev/stdout" || path == "/dev/stderr" ||
         fs::equivalent(path.parent_path(), "/dev/fd", absent);
}

/// Unlike fs::equivalent, this can compare pipes.
bool is_open_as(const fs::path& path, int descriptor) {
  struct stat named{};
  struct stat opened{};
  return ::stat(path.c_str(), &named) == 0 && ::fstat(descriptor, &opened) == 0 &&
         named.st_dev == opened.st_dev && named.st_ino == opened.st_ino;
}

}  // namespace

FileUses::Identity FileUses::identify(const fs::path& path) {
  fs::path place = destination(path);
  std::error_code unreadable;
  if (!fs::exists(place, unreadable)) {
    // "new/../x" is x, once the folder has been made.
    const fs::path resolved = fs::weakly_canonical(place, unreadable);
    if (!unreadable) place = resolved.has_filename() ? resolved : resolved.parent_path();
  }
  const fs::path existing = nearest_existing(place);
  struct stat status{};
  ::stat(existing.c_str(), &status);
  return {status.st_dev, status.st_ino, place.lexically_relative(existing)};
}

void FileUses::add(const Use& use) {
  const auto [entry, is_new] = uses_.emplace(identify(use.path), use);
  const auto [first, last] = std::minmax(
      entry->second, use, [](const Use& a, const Use& b) { return a.access < b.access; });
  if (is_new || last.access <= Access::folder) return;
  const std::string other = first.access == Access::read
                                ? "the input '" + first.path + "'"
                                : "also '" + first.path + "' of " + first.flag;
  if (last.access == Access::write) refuse(last.flag, last.path, "it is " + other);
  throw llas::Error(last.flag + " cannot clear away an earlier run's '" + last.path + "': it is " +
                    other);
}

void FileUses::reads(const fs::path& path) {
  if (!path.empty()) add({Access::read, "", path});
}

void FileUses::writes(const std::string& flag, const fs::path& path) {
  if (path.empty()) return;
  std::error_code problem;
  const fs::file_status status = fs::status(path, problem);
  if (!fs::status_known(status)) refuse(flag, path, problem.message());
  if (fs::is_directory(status) || !path.has_filename()) refuse(flag, path, "it is a folder");
  if (fs::exists(status)) require_access(flag, path, path, W_OK);
  if (fs::is_character_file(status)) return;  // /dev/null and terminals hold nothing
  if (!fs::is_other(status) && !names_descriptor(path)) {
    // A save makes a new file in the folder, and renames it.
    const fs::path folder =
        (fs::exists(status) ? fs::canonical(path) : destination(path)).parent_path();
    const auto use = uses_.find(identify(folder));
    if (fs::is_directory(folder)) {
      require_access(flag, path, folder, W_OK | X_OK);
    } else if (use == uses_.end() || use->second.access != Access::folder) {
      refuse(flag, path, "its folder does not exist");
    }
    if (is_open_as(path, STDOUT_FILENO)) refuse(flag, path, "it is also standard output");
  }
  if (is_open_as(path, STDERR_FILENO)) refuse(flag, path, "it is also standard error");
  if (is_open_as(path, STDOUT_FILENO)) std::cout.rdbuf(std::cerr.rdbuf());
  add({Access::write, flag, path});
}

void FileUses::makes_folder(const std::string& flag, const fs::path& path) {
  const fs::path place = fs::absolute(path);
  const fs::path existing = nearest_existing(place);
  if (!fs::is_directory(existing))
    refuse(flag, path, "'" + existing.string() + "' is not a folder");
  if (existing != place) require_access(flag, path, existing, W_OK | X_OK);
  for (fs::path folder = place; folder != existing; folder = folder.parent_path()) {
    if (fs::is_symlink(folder))
      refuse(flag, path, "'" + folder.string() + "' is a link to nothing");
    add({Access::folder, flag, folder});
  }
}

void FileUses::removes(const std::string& flag, const fs::path& path) {
  require_access(flag, path, path, W_OK);
  add({Access::remove, flag, path});
}

}  // namespace cli
