#include "hub/file_lock.hpp"

#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>

namespace hub {
namespace {

int open_lock_file(const std::filesystem::path& path) {
  constexpr mode_t shared_with_group = 0664;
  std::error_code ignored;
  std::filesystem::create_directories(path.parent_path(), ignored);
  const int descriptor =
      open(path.c_str(), O_RDWR | O_CREAT | O_NOFOLLOW | O_CLOEXEC, shared_with_group);
  if (descriptor >= 0) fchmod(descriptor, shared_with_group);  // whatever the umask, as in Python
  return descriptor;
}

bool is_deleted(int descriptor) {
  struct stat status{};
  return fstat(descriptor, &status) == 0 && status.st_nlink == 0;
}

}  // namespace

FileLock::FileLock(const std::filesystem::path& path, const std::function<void()>& before_waiting) {
  while ((descriptor_ = open_lock_file(path)) >= 0) {
    if (flock(descriptor_, LOCK_EX | LOCK_NB) == 0 || errno != EWOULDBLOCK) return;
    before_waiting();
    // Some versions of filelock delete the file as they let go, and newcomers then lock a new one.
    if (flock(descriptor_, LOCK_EX) == 0 && !is_deleted(descriptor_)) return;
    close(descriptor_);
  }
}

FileLock::~FileLock() {
  if (descriptor_ >= 0) close(descriptor_);
}

}  // namespace hub
