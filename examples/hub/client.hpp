/// @file
/// The hub's protocol: what it says about a file, and the file's bytes.
#pragma once

#include <cstdint>
#include <llas/io/atomic_file.hpp>
#include <optional>
#include <set>
#include <string>

#include "hub/http.hpp"
#include "hub/reporter.hpp"

namespace hub {

/// The commit, or a file that is needed from it, is not on the hub.
class NotFoundError : public llas::Error {
 public:
  explicit NotFoundError(const std::string& message) : Error(message, llas::ErrorKind::system) {}
};

enum class Presence {
  present,
  absent,
  /// A bare 404. Mirrors say no more than that of an absent file, but so does a faulty proxy.
  doubtful,
};

/// The hub's answer about a file. Its commit and its ETag are safe to use in paths.
struct Metadata {
  Presence presence;
  std::string commit = {};  ///< May be empty unless the file is present.
  std::string etag = {};
  std::optional<std::int64_t> size = {};
};

enum class Tries { one, several };

class Client {
 public:
  Client(const std::string& repository, Reporter& reporter);

  /// `revision` is a commit or a branch.
  Metadata ask(const std::string& revision, const std::string& file, Tries tries);

  /// The names of the commit's files; none if the server does not list them.
  std::set<std::string> list_files(const std::string& commit);

  /// Resumes a transfer that is cut. Throws unless the size and the checksum are the metadata's.
  void download(const std::string& file, const Metadata& metadata, llas::AtomicFile& output);

 private:
  [[nodiscard]] std::string url(const std::string& revision, const std::string& file) const;

  /// Follows redirects, and shows the token to the endpoint alone.
  http::Response send(http::Request request);

  /// The size of a file for which the hub gives none.
  std::int64_t measure(const std::string& file, const Metadata& metadata);

  [[noreturn]] void refuse(const http::Response& response, const std::string& file) const;

  std::string repository_url_;
  std::string api_url_;
  std::string token_;
  Reporter& reporter_;
  http::Session session_;
};

}  // namespace hub
