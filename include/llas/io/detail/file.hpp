/// @file
/// The system's open files, and errors that carry its reason. posix/ and windows/ have the same
/// names, and no other header of the file formats calls the system.
#pragma once

#include <cstddef>
#include <string>
#include <string_view>

#include "llas/core/error.hpp"
#include "llas/io/text.hpp"

#ifdef _WIN32
#include "llas/io/detail/windows/file.hpp"
#else
#include "llas/io/detail/posix/file.hpp"
#endif

namespace llas::detail {

/// Systems refuse to read or write much more at once.
inline constexpr std::size_t most_bytes_per_call = std::size_t{1} << 30;

/// Throws "ACTION 'PATH': REASON", by default for the system call that has just failed.
[[noreturn]] inline void fail_system(const char* action, std::string_view path,
                                     const std::string& reason = last_failure()) {
  fail<ErrorKind::system>(action, " ", quote(path), ": ", reason);
}

/// The kind of a parser's error, for its caller. A wrong argument to a parser is the file's fault.
inline ErrorKind kind_for_file(const Error& cause) {
  return cause.kind() == ErrorKind::invalid_argument ? ErrorKind::bad_file : cause.kind();
}

}  // namespace llas::detail
