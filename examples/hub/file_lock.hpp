/// @file
/// A lock between processes, of the kind that Python's filelock package takes.
#pragma once

#include <filesystem>
#include <functional>

namespace hub {

/// Holds an exclusive flock while it lives. It is there to save repeated work, so where the file
/// system or the permissions allow no lock, it holds none.
class FileLock {
 public:
  /// Calls `before_waiting` if another process has the lock.
  FileLock(const std::filesystem::path& path, const std::function<void()>& before_waiting);
  FileLock(const FileLock&) = delete;
  FileLock& operator=(const FileLock&) = delete;
  ~FileLock();

 private:
  int descriptor_ = -1;
};

}  // namespace hub
