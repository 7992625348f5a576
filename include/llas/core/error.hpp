/// @file
/// The one exception type that llas throws.
#pragma once

#include <concepts>
#include <cstdio>
#include <stdexcept>
#include <string>
#include <string_view>

namespace llas {

/// Why an operation failed, for a caller that treats the causes differently.
enum class ErrorKind {
  invalid_argument,  ///< A shape, index, value or option that the operation cannot take.
  bad_file,          ///< A file that is damaged, or is not what it should be.
  unsupported,       ///< Valid input that needs something which llas does not have.
  limit,             ///< Input beyond one of the documented limits.
  numerical,  ///< A matrix that is singular, indefinite or not finite, or defeats an iteration.
  system,     ///< A refusal by the operating system or the network.
};

/// A failure whose message names the operation or the file, and the cause.
class Error : public std::runtime_error {
 public:
  /// A caller's mistake, unless `kind` says otherwise.
  explicit Error(const std::string& message, ErrorKind kind = ErrorKind::invalid_argument)
      : std::runtime_error(message), kind_(kind) {}

  /// The kind of cause.
  [[nodiscard]] ErrorKind kind() const { return kind_; }

 private:
  ErrorKind kind_;
};

namespace detail {

template <class Part>
[[gnu::cold]] void append_part(std::string& message, const Part& part) {
  if constexpr (std::convertible_to<const Part&, std::string_view>) {
    message += std::string_view(part);
  } else if constexpr (std::floating_point<Part>) {
    char text[32];  // to_string would show 1e-9 as 0.000000
    message.append(text, std::snprintf(text, sizeof text, "%.7g", static_cast<double>(part)));
  } else {
    using std::to_string;
    message += to_string(part);
  }
}

/// Throws an Error that joins the parts: text, or anything with a `to_string`.
/// They come by value, so that callers can keep them in registers.
template <ErrorKind Kind = ErrorKind::invalid_argument, class... Parts>
// NOLINTNEXTLINE(performance-unnecessary-value-param)
[[noreturn, gnu::cold, gnu::noinline]] void fail(Parts... parts) {
  std::string message;
  (append_part(message, parts), ...);
  throw Error(message, Kind);
}

}  // namespace detail
}  // namespace llas
