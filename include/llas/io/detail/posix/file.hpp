/// @file
/// Reading, writing and mapping a file on a POSIX system.
#pragma once

#include <fcntl.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <chrono>
#include <csignal>
#include <cstddef>
#include <cstdio>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <system_error>
#include <utility>

#include "llas/io/detail/file_version.hpp"

namespace llas::detail {

/// The longest step of the clock that stamps files.
inline constexpr std::chrono::milliseconds file_clock_tick{10};

/// Why the last call to the system failed.
inline std::string last_failure() { return std::generic_category().message(errno); }

/// std::fseek from the start, also past 2 GB. False on failure.
inline bool seek_stream(std::FILE* stream, std::size_t offset) {
  return ::fseeko(stream, static_cast<off_t>(offset), SEEK_SET) == 0;
}

/// Owns an open file. Reads and writes give the number of bytes that they moved, which may be fewer
/// than asked for, and is negative on failure.
class File {
 public:
  File() = default;
  explicit File(int descriptor) : descriptor_(descriptor) {}
  File(File&& other) noexcept : descriptor_(std::exchange(other.descriptor_, -1)) {}
  File& operator=(File&& other) noexcept {
    std::swap(descriptor_, other.descriptor_);
    return *this;
  }
  ~File() { close(); }

  static File open_to_read(const std::string& path) {
    return File(::open(path.c_str(), O_RDONLY | O_CLOEXEC));
  }

  explicit operator bool() const { return descriptor_ >= 0; }
  [[nodiscard]] int descriptor() const { return descriptor_; }

  /// Empty on failure.
  [[nodiscard]] std::optional<FileVersion> version() const {
    struct stat status{};
    if (::fstat(descriptor_, &status) != 0) return std::nullopt;
#ifdef __APPLE__
    const timespec time = status.st_mtimespec;
#else
    const timespec time = status.st_mtim;
#endif
    return FileVersion{S_ISREG(status.st_mode) ? static_cast<std::size_t>(status.st_size) : 0,
                       std::chrono::seconds(time.tv_sec) + std::chrono::nanoseconds(time.tv_nsec)};
  }

  [[nodiscard]] std::ptrdiff_t read(std::span<std::byte> to) const {
    return uninterrupted([&] { return ::read(descriptor_, to.data(), to.size()); });
  }

  [[nodiscard]] std::ptrdiff_t read_at(std::size_t offset, std::span<std::byte> to) const {
    return uninterrupted(
        [&] { return ::pread(descriptor_, to.data(), to.size(), static_cast<off_t>(offset)); });
  }

  /// A closed pipe gives EPIPE, and does not end the program.
  [[nodiscard]] std::ptrdiff_t write(std::string_view bytes) const {
    sigset_t broken_pipe;
    sigset_t usual;
    sigemptyset(&broken_pipe);
    sigaddset(&broken_pipe, SIGPIPE);
    pthread_sigmask(SIG_BLOCK, &broken_pipe, &usual);
    const std::ptrdiff_t count =
        uninterrupted([&] { return ::write(descriptor_, bytes.data(), bytes.size()); });
    const int code = errno;
    sigset_t pending;
    sigpending(&pending);
    if (int taken = 0; sigismember(&pending, SIGPIPE) == 1 && sigismember(&usual, SIGPIPE) == 0)
      sigwait(&broken_pipe, &taken);
    pthread_sigmask(SIG_SETMASK, &usual, nullptr);
    errno = code;
    return count;
  }

  /// Leaves alone the place where write() goes on.
  [[nodiscard]] std::ptrdiff_t write_at(std::size_t offset, std::string_view bytes) const {
    return uninterrupted([&] {
      return ::pwrite(descriptor_, bytes.data(), bytes.size(), static_cast<off_t>(offset));
    });
  }

  /// A part of the file in memory, or null. What is written there never reaches the file.
  [[nodiscard]] std::byte* map(std::size_t offset, std::size_t size, bool writable) const {
    void* memory = ::mmap(nullptr, size, PROT_READ | (writable ? PROT_WRITE : 0),
                          MAP_PRIVATE | (writable ? MAP_NORESERVE : 0), descriptor_,
                          static_cast<off_t>(offset));
    return memory == MAP_FAILED ? nullptr : static_cast<std::byte*>(memory);
  }

  /// False on failure. A network file system may report a full disk only here.
  bool close() noexcept { return descriptor_ < 0 || ::close(std::exchange(descriptor_, -1)) == 0; }

 private:
  static std::ptrdiff_t uninterrupted(const auto& call) {
    while (true) {
      const std::ptrdiff_t count = call();
      if (count >= 0 || errno != EINTR) return count;
    }
  }

  int descriptor_ = -1;
};

inline void unmap(std::span<std::byte> mapping) { ::munmap(mapping.data(), mapping.size()); }

inline void prefetch_pages([[maybe_unused]] std::span<std::byte> pages) {
#ifdef MADV_POPULATE_READ
  ::madvise(pages.data(), pages.size(), MADV_POPULATE_READ);
#endif
}

inline void release_pages(std::span<std::byte> pages) {
  ::madvise(pages.data(), pages.size(), MADV_DONTNEED);
}

}  // namespace llas::detail
