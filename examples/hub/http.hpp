/// @file
/// Single HTTP requests, through libcurl.
#pragma once

#include <chrono>
#include <cstdint>
#include <functional>
#include <llas/core/error.hpp>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <string_view>

namespace hub::http {

/// A failure that another try may not meet.
class TransientError : public llas::Error {
 public:
  explicit TransientError(const std::string& message,
                          std::optional<std::chrono::seconds> retry_after = {})
      : Error(message, llas::ErrorKind::system), retry_after(retry_after) {}

  std::optional<std::chrono::seconds> retry_after;  ///< If the server named a delay.
};

struct Response {
  std::string origin;  ///< Who answered.
  int status = 0;
  std::map<std::string, std::string> headers = {};  ///< By their names in lower case.
  std::string redirect = {};                        ///< An absolute address, or nothing.

  [[nodiscard]] bool succeeded() const { return status / 100 == 2; }

  /// Nothing if there is no such header.
  [[nodiscard]] std::string header(const std::string& name) const;

  /// The whole number in a header, right after the first occurrence of `prefix`.
  [[nodiscard]] std::optional<std::int64_t> number(const std::string& name,
                                                   std::string_view prefix = "") const;

  /// The size of the whole file, even if the body is only a range of it.
  [[nodiscard]] std::optional<std::int64_t> file_size() const;

  /// Where in the file the body starts.
  [[nodiscard]] std::int64_t offset() const;
};

struct Request {
  std::string url;
  std::chrono::seconds timeout;  ///< The longest silence.
  /// Takes each piece of a successful response's body, and says whether it wants more. A request
  /// without it is a HEAD.
  std::function<bool(const Response&, std::string_view)> receive = {};
  std::int64_t offset = 0;  ///< The first byte wanted. The server may start earlier.
  std::string bearer_token = {};
};

/// The scheme, host and port of an address. Throws unless the scheme is http or https.
std::string origin_of(const std::string& url);

/// The address with no user name or password, for messages.
std::string without_credentials(const std::string& url);

/// `text` as one segment of an address's path.
std::string escape(std::string_view text);

/// Keeps connections open between requests.
class Session {
 public:
  Session();

  /// Gives any status, and follows no redirect. Throws if the exchange itself fails.
  Response send(const Request& request);

 private:
  std::unique_ptr<void, void (*)(void*)> curl_;
};

}  // namespace hub::http
