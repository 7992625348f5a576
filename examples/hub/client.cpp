#include "hub/client.hpp"

#include <algorithm>
#include <concepts>
#include <llas/io/json_file.hpp>
#include <set>
#include <sstream>
#include <utility>

#include "hub/backoff.hpp"
#include "hub/cache.hpp"
#include "hub/checksum.hpp"
#include "hub/environment.hpp"

namespace hub {
namespace {

using llas::ErrorKind;

constexpr int unauthorized = 401;
constexpr int forbidden = 403;
constexpr int not_found = 404;
constexpr int too_many_requests = 429;

template <std::invocable Attempt>
auto with_retries(Backoff& backoff, const Attempt& attempt) {
  while (true) {
    try {
      return attempt();
    } catch (const http::TransientError& error) {
      backoff.wait_after(error);
    }
  }
}

std::string describe(const http::Response& response) {
  constexpr std::size_t longest_quote = 300;
  const std::string message = response.header("x-error-message").substr(0, longest_quote);
  return response.origin + " answered " + std::to_string(response.status) +
         (message.empty() ? "" : " \"" + message + "\"");
}

void throw_if_transient(const http::Response& response) {
  if (!std::set{408, too_many_requests, 500, 502, 503, 504}.contains(response.status)) return;
  if (response.header("x-error-code") == "EgressLimitReached") return;
  // The hub's RateLimit header reads `"resolvers";r=REQUESTS_LEFT;t=SECONDS_TO_RESET`.
  const bool is_spent =
      response.status == too_many_requests && response.number("ratelimit", "r=") == 0;
  const auto delay = is_spent ? response.number("ratelimit", "t=") : response.number("retry-after");
  if (delay) throw http::TransientError(describe(response), std::chrono::seconds(*delay));
  throw http::TransientError(describe(response));
}

/// The hub describes a large file in the very response that redirects to its storage.
bool redirects_to_storage(const http::Response& response) {
  return response.headers.contains("x-linked-etag") ||
         (response.headers.contains("x-repo-commit") &&
          http::origin_of(response.redirect) != response.origin);
}

std::string identifier(const http::Response& response, const std::string& header) {
  std::string value = response.header(header);
  if (value.starts_with("W/")) value.erase(0, 2);
  std::erase(value, '"');
  if (!is_safe_identifier(value)) {
    throw llas::Error(
        response.origin + " sent no valid " + header + " header; check HF_ENDPOINT and any proxy",
        ErrorKind::system);
  }
  return value;
}

Metadata metadata_of_file(const http::Response& response) {
  const bool is_linked = response.headers.contains("x-linked-etag");
  Metadata metadata{Presence::present, identifier(response, "x-repo-commit"),
                    identifier(response, is_linked ? "x-linked-etag" : "etag"),
                    response.number("x-linked-size")};
  // Some proxies give the length of their answer to HEAD, which is 0.
  if (!metadata.size && response.file_size() > 0) metadata.size = response.file_size();
  return metadata;
}

/// Joins the bodies of one or more responses into a file, and checks it.
class Assembly {
 public:
  Assembly(std::string file, const std::string& etag, std::int64_t size, llas::AtomicFile& output)
      : file_(std::move(file)), size_(size), checksum_(etag, size), output_(output) {}

  [[nodiscard]] std::int64_t received() const { return received_; }

  void begin_response() { body_received_ = 0; }

  /// Whether any of the bytes were new. A server that has no ranges sends the start again.
  bool add(const http::Response& response, std::string_view bytes) {
    if (const auto size = response.file_size(); size && *size != size_) {
      reject("it has " + std::to_string(*size) + " bytes in place of " + std::to_string(size_));
    }
    const std::int64_t repeated = received_ - response.offset() - body_received_;
    if (repeated < 0) reject("a part is missing");
    body_received_ += std::ssize(bytes);
    bytes.remove_prefix(static_cast<std::size_t>(std::min(repeated, std::ssize(bytes))));
    if (std::ssize(bytes) > size_ - received_) reject("it is too long");
    checksum_.add(bytes);
    output_.write(bytes);
    received_ += std::ssize(bytes);
    return !bytes.empty();
  }

  void verify() {
    if (!checksum_.matches()) reject("its checksum is wrong");
  }

 private:
  [[noreturn]] void reject(const std::string& reason) const {
    throw llas::Error("what the server sent is not " + file_ + ": " + reason, ErrorKind::bad_file);
  }

  std::string file_;
  std::int64_t size_;
  std::int64_t received_ = 0;
  std::int64_t body_received_ = 0;
  Checksum checksum_;
  llas::AtomicFile& output_;
};

}  // namespace

Client::Client(const std::string& repository, Reporter& reporter)
    : repository_url_(environment::endpoint() + "/" + repository),
      api_url_(environment::endpoint() + "/api/models/" + repository),
      token_(environment::token()),
      reporter_(reporter) {}

Metadata Client::ask(const std::string& revision, const std::string& file, Tries tries) {
  std::chrono::seconds timeout = environment::metadata_timeout();
  const auto attempt = [&] {
    constexpr std::chrono::seconds timeout_of_retries{60};
    return send(
        {url(revision, file), std::exchange(timeout, std::max(timeout, timeout_of_retries))});
  };
  Backoff backoff(reporter_);
  const http::Response response = tries == Tries::one ? attempt() : with_retries(backoff, attempt);
  if (response.succeeded() || !response.redirect.empty()) return metadata_of_file(response);

  const std::string code = response.header("x-error-code");
  if (code == "EntryNotFound") {
    const bool names_commit = response.headers.contains("x-repo-commit");
    return {Presence::absent, names_commit ? identifier(response, "x-repo-commit") : ""};
  }
  if (response.status == not_found && code.empty()) return {Presence::doubtful};
  refuse(response, file);
}

std::set<std::string> Client::list_files(const std::string& commit) {
  constexpr std::size_t longest_list = 1 << 24;
  std::string text;
  const auto receive = [&](const http::Response& /*response*/, std::string_view bytes) {
    return text.append(bytes).size() < longest_list;
  };
  std::set<std::string> names;
  try {
    send({api_url_ + "/revision/" + commit, environment::metadata_timeout(), receive});
    Json::Value model;
    std::istringstream(text) >> model;
    for (const Json::Value& file : model["siblings"]) names.insert(file["rfilename"].asString());
  } catch (const std::exception&) {
    return {};  // a mirror may serve files and nothing else
  }
  return names;
}

void Client::download(const std::string& file, const Metadata& metadata, llas::AtomicFile& output) {
  const std::int64_t size = metadata.size ? *metadata.size : measure(file, metadata);
  Assembly assembly(file, metadata.etag, size, output);
  Backoff backoff(reporter_);
  const auto receive = [&](const http::Response& response, std::string_view bytes) {
    if (assembly.add(response, bytes)) backoff.reset();
    reporter_.progress(file, assembly.received(), size);
    return true;
  };
  // Each try starts at the hub, since the address in storage that it gives expires.
  with_retries(backoff, [&] {
    if (assembly.received() == size) return;
    assembly.begin_response();
    const http::Response response =
        send({url(metadata.commit, file), environment::download_timeout(), receive,
              assembly.received()});
    if (!response.succeeded()) refuse(response, file);
    if (assembly.received() < size) throw http::TransientError(file + " arrived cut short");
  });
  assembly.verify();
}

std::string Client::url(const std::string& revision, const std::string& file) const {
  return repository_url_ + "/resolve/" + revision + "/" + http::escape(file);
}

http::Response Client::send(http::Request request) {
  constexpr int most_redirects = 20;
  const std::string endpoint = http::origin_of(repository_url_);
  for (int redirects = 0; redirects <= most_redirects; ++redirects) {
    request.bearer_token = http::origin_of(request.url) == endpoint ? token_ : "";
    http::Response response = session_.send(request);
    throw_if_transient(response);
    if (response.redirect.empty()) return response;
    if (!request.receive && redirects_to_storage(response)) return response;
    request.url = response.redirect;
  }
  throw llas::Error("there are more than " + std::to_string(most_redirects) + " redirects",
                    ErrorKind::limit);
}

std::int64_t Client::measure(const std::string& file, const Metadata& metadata) {
  if (!is_checksum(metadata.etag)) {
    throw llas::Error("the server gives neither a size nor a checksum for " + file,
                      ErrorKind::system);
  }
  Backoff backoff(reporter_);
  return with_retries(backoff, [&] {
    std::int64_t counted = 0;
    const auto count = [&](const http::Response& response, std::string_view bytes) {
      counted += std::ssize(bytes);
      if (counted > 1 << 30) {
        throw llas::Error(file + " is over 1 GiB, and the server gives no size", ErrorKind::limit);
      }
      return !response.file_size();
    };
    const http::Response response =
        send({url(metadata.commit, file), environment::download_timeout(), count});
    if (!response.succeeded()) refuse(response, file);
    return response.file_size().value_or(counted);
  });
}

void Client::refuse(const http::Response& response, const std::string& file) const {
  const std::string code = response.header("x-error-code");
  if (code == "RevisionNotFound") throw NotFoundError("the revision is not on the hub");
  const std::string advice = token_.empty()
                                 ? "no token was sent, so set HF_TOKEN or run `hf auth login`"
                                 : "check that your token is valid and gives access";
  const bool is_from_hub = response.origin == http::origin_of(repository_url_);
  std::string message = describe(response) + " for " + file;
  if (code == "GatedRepo") {
    message += ": the model is gated, and its page grants access; " + advice;
  } else if (code == "RepoNotFound" || (is_from_hub && response.status == unauthorized)) {
    message += ": the model is missing, private or gated; " + advice;
  } else if (is_from_hub && response.status == forbidden && code.empty()) {
    message += ": " + advice;
  }
  throw llas::Error(message, ErrorKind::system);
}

}  // namespace hub
