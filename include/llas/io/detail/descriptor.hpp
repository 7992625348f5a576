/// @file
/// An owned file descriptor, and errors that carry the system's reason.
#pragma once

#include <unistd.h>

#include <cerrno>
#include <csignal>
#include <cstddef>
#include <string_view>
#include <system_error>
#include <utility>

#include "llas/core/error.hpp"
#include "llas/io/text.hpp"

namespace llas::detail {

/// Throws "ACTION 'PATH': REASON" for the system call that has just failed.
[[noreturn]] inline void fail_system(const char* action, std::string_view path) {
  const int code = errno;
  fail<ErrorKind::system>(action, " ", quote(path), ": ", std::generic_category().message(code));
}

class Descriptor {
 public:
  Descriptor() = default;
  explicit Descriptor(int number) : number_(number) {}
  Descriptor(Descriptor&& other) noexcept : number_(std::exchange(other.number_, -1)) {}
  Descriptor& operator=(Descriptor&& other) noexcept {
    std::swap(number_, other.number_);
    return *this;
  }
  ~Descriptor() { close(); }

  explicit operator bool() const { return number_ >= 0; }
  [[nodiscard]] int get() const { return number_; }

  /// As POSIX's write, except that a closed pipe gives EPIPE and does not end the program.
  [[nodiscard]] ssize_t write(std::string_view bytes) const {
    sigset_t broken_pipe;
    sigset_t usual;
    sigemptyset(&broken_pipe);
    sigaddset(&broken_pipe, SIGPIPE);
    pthread_sigmask(SIG_BLOCK, &broken_pipe, &usual);
    const ssize_t count = ::write(number_, bytes.data(), bytes.size());
    const int code = errno;
    sigset_t pending;
    sigpending(&pending);
    if (int taken = 0; sigismember(&pending, SIGPIPE) == 1 && sigismember(&usual, SIGPIPE) == 0)
      sigwait(&broken_pipe, &taken);
    pthread_sigmask(SIG_SETMASK, &usual, nullptr);
    errno = code;
    return count;
  }

  /// Writes all of `bytes` from `offset` on. False on failure.
  [[nodiscard]] bool write_at(std::size_t offset, std::string_view bytes) const {
    while (!bytes.empty()) {
      const ssize_t count =
          ::pwrite(number_, bytes.data(), bytes.size(), static_cast<off_t>(offset));
      if (count < 0 && errno == EINTR) continue;
      if (count <= 0) return false;
      offset += static_cast<std::size_t>(count);
      bytes.remove_prefix(static_cast<std::size_t>(count));
    }
    return true;
  }

  /// False on failure. A network file system may report a full disk only here.
  bool close() noexcept { return number_ < 0 || ::close(std::exchange(number_, -1)) == 0; }

 private:
  int number_ = -1;
};

}  // namespace llas::detail
