/// @file
/// An owned file descriptor, and errors that carry the system's reason.
#pragma once

#include <unistd.h>

#include <cerrno>
#include <string_view>
#include <system_error>
#include <utility>

#include "llas/core/error.hpp"
#include "llas/io/text.hpp"

namespace llas::detail {

/// Throws "ACTION 'PATH': REASON" for the system call that has just failed.
[[noreturn]] inline void fail_system(const char* action, std::string_view path) {
  const int code = errno;
  fail(action, " ", quote(path), ": ", std::generic_category().message(code));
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

  /// False on failure. A network file system may report a full disk only here.
  bool close() noexcept { return number_ < 0 || ::close(std::exchange(number_, -1)) == 0; }

 private:
  int number_ = -1;
};

}  // namespace llas::detail
