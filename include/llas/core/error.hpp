/// @file
/// The one exception type that llas throws for bad input.
#pragma once

#include <concepts>
#include <stdexcept>
#include <string>
#include <string_view>

namespace llas {

/// A caller's mistake or a bad file. The message names the operation and the cause.
class Error : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

namespace detail {

template <class Part>
void append_part(std::string& message, const Part& part) {
  if constexpr (std::convertible_to<const Part&, std::string_view>) {
    message += std::string_view(part);
  } else {
    using std::to_string;
    message += to_string(part);
  }
}

/// Throws an Error that joins the parts: text, or anything with a `to_string`.
/// They come by value, so that callers can keep them in registers.
template <class... Parts>
// NOLINTNEXTLINE(performance-unnecessary-value-param)
[[noreturn, gnu::cold, gnu::noinline]] void fail(Parts... parts) {
  std::string message;
  (append_part(message, parts), ...);
  throw Error(message);
}

}  // namespace detail
}  // namespace llas
