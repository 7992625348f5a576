#include "hub/http.hpp"

#include <curl/curl.h>

#include <algorithm>
#include <cctype>
#include <charconv>
#include <exception>

#include "hub/environment.hpp"

namespace hub::http {
namespace {

using Clock = std::chrono::steady_clock;
using CurlText = std::unique_ptr<char, decltype(&curl_free)>;

constexpr int partial_content = 206;

std::string lower_case(std::string text) {
  for (char& c : text) c = static_cast<char>(std::tolower(static_cast<unsigned char>(c)));
  return text;
}

class Url {
 public:
  explicit Url(const std::string& text) {
    curl_url_set(url_.get(), CURLUPART_URL, text.c_str(), 0);
  }

  /// Nothing if the address is malformed.
  [[nodiscard]] std::string get(CURLUPart part, unsigned flags = 0) const {
    char* text = nullptr;
    if (curl_url_get(url_.get(), part, &text, flags) != CURLUE_OK) return "";
    return CurlText(text, curl_free).get();
  }

  void remove(CURLUPart part) { curl_url_set(url_.get(), part, nullptr, 0); }

 private:
  std::unique_ptr<CURLU, decltype(&curl_url_cleanup)> url_{curl_url(), curl_url_cleanup};
};

/// What libcurl's callbacks share during one request.
struct Exchange {
  CURL* curl;
  const Request& request;
  Response response = {};
  Clock::time_point last_heard = Clock::now();
  bool has_enough = false;
  std::exception_ptr failure = {};

  bool take_header(std::string_view line) {
    if (line.starts_with("HTTP/")) {
      long status = 0;
      curl_easy_getinfo(curl, CURLINFO_RESPONSE_CODE, &status);
      response.status = static_cast<int>(status);
      response.headers.clear();  // those of an interim response
    } else if (const std::size_t colon = line.find(':'); colon != line.npos) {
      std::string value(line.substr(colon + 1));
      value.erase(value.find_last_not_of(" \t\r\n") + 1);
      value.erase(0, value.find_first_not_of(" \t"));
      response.headers[lower_case(std::string(line.substr(0, colon)))] = value;
    }
    return true;
  }

  bool take_body(std::string_view bytes) {
    if (!response.succeeded()) {
      // A short page is read to its end, as libcurl names a redirect only after a whole response.
      constexpr curl_off_t longest_page = 1 << 20;
      curl_off_t received = 0;
      curl_easy_getinfo(curl, CURLINFO_SIZE_DOWNLOAD_T, &received);
      has_enough = received > longest_page;
    } else {
      has_enough = !request.receive(response, bytes);
    }
    return !has_enough;
  }

  template <bool (Exchange::*Take)(std::string_view)>
  static std::size_t on_data(const char* data, std::size_t /*one*/, std::size_t size, void* self) {
    auto& exchange = *static_cast<Exchange*>(self);
    try {
      const bool wants_more = (exchange.*Take)({data, size});
      exchange.last_heard = Clock::now();
      return wants_more ? size : 0;
    } catch (...) {  // it must not pass through libcurl
      exchange.failure = std::current_exception();
      return 0;
    }
  }

  static int on_tick(void* self, curl_off_t, curl_off_t, curl_off_t, curl_off_t) {
    const auto& exchange = *static_cast<const Exchange*>(self);
    return Clock::now() - exchange.last_heard > exchange.request.timeout ? 1 : 0;
  }
};

/// Heeds the variables that Python reads and libcurl does not.
void apply_environment(CURL* curl, const std::string& origin) {
  const std::string file = environment::certificate_file();
  const std::string folder = environment::certificate_folder();
  if (!file.empty() || !folder.empty()) {
    curl_easy_setopt(curl, CURLOPT_CAINFO, file.empty() ? nullptr : file.c_str());
    curl_easy_setopt(curl, CURLOPT_CAPATH, file.empty() ? folder.c_str() : nullptr);
  }
  const std::string proxy = environment::plain_http_proxy();
  if (origin.starts_with("http:") && !proxy.empty()) {
    curl_easy_setopt(curl, CURLOPT_PROXY, proxy.c_str());
  }
}

[[noreturn]] void throw_failure(CURLcode code, const std::string& origin, const char* details) {
  const std::string message =
      origin + ": " + (*details != '\0' ? details : curl_easy_strerror(code));
  switch (code) {
    case CURLE_ABORTED_BY_CALLBACK:
    case CURLE_OPERATION_TIMEDOUT:
      throw TransientError(origin + " did not answer in time");
    case CURLE_COULDNT_CONNECT:
    case CURLE_COULDNT_RESOLVE_HOST:
    case CURLE_COULDNT_RESOLVE_PROXY:
    case CURLE_GOT_NOTHING:
    case CURLE_HTTP2:
    case CURLE_HTTP2_STREAM:
    case CURLE_PARTIAL_FILE:
    case CURLE_RECV_ERROR:
    case CURLE_SEND_ERROR:
    case CURLE_SSL_CONNECT_ERROR:
      throw TransientError(message);
    case CURLE_PEER_FAILED_VERIFICATION:
      throw llas::Error(message + "; SSL_CERT_FILE can name the authorities to trust",
                        llas::ErrorKind::system);
    default:
      throw llas::Error(message, llas::ErrorKind::system);
  }
}

}  // namespace

std::string Response::header(const std::string& name) const {
  const auto found = headers.find(name);
  return found == headers.end() ? "" : found->second;
}

std::optional<std::int64_t> Response::number(const std::string& name,
                                             std::string_view prefix) const {
  const std::string text = header(name);
  const std::size_t start = text.find(prefix);
  if (start == text.npos) return {};
  std::int64_t value = 0;
  const auto result =
      std::from_chars(text.data() + start + prefix.size(), text.data() + text.size(), value);
  if (result.ec != std::errc() || value < 0) return {};
  return value;
}

std::optional<std::int64_t> Response::file_size() const {
  const std::string encoding = lower_case(header("content-encoding"));
  if (!succeeded() || (!encoding.empty() && encoding != "identity")) return {};
  return status == partial_content ? number("content-range", "/") : number("content-length");
}

std::int64_t Response::offset() const {
  return status == partial_content ? number("content-range", "bytes ").value_or(0) : 0;
}

std::string origin_of(const std::string& url) {
  const Url parts(url);
  const std::string scheme = parts.get(CURLUPART_SCHEME);
  const std::string host = lower_case(parts.get(CURLUPART_HOST));
  if ((scheme != "http" && scheme != "https") || host.empty()) {
    throw llas::Error("'" + url + "' is not an address that starts with https:// or http://");
  }
  const std::string port = parts.get(CURLUPART_PORT, CURLU_NO_DEFAULT_PORT);
  return scheme + "://" + host + (port.empty() ? "" : ":" + port);
}

std::string without_credentials(const std::string& url) {
  Url parts(url);
  parts.remove(CURLUPART_USER);
  parts.remove(CURLUPART_PASSWORD);
  const std::string result = parts.get(CURLUPART_URL);
  return result.empty() ? url : result;
}

std::string escape(std::string_view text) {
  const CurlText escaped(curl_easy_escape(nullptr, text.data(), static_cast<int>(text.size())),
                         curl_free);
  if (!escaped) throw std::bad_alloc();
  return escaped.get();
}

Session::Session() : curl_(curl_easy_init(), curl_easy_cleanup) {
  if (!curl_) throw llas::Error("libcurl cannot start", llas::ErrorKind::system);
}

Response Session::send(const Request& request) {
  CURL* curl = curl_.get();
  Exchange exchange{curl, request, {.origin = origin_of(request.url)}};
  Response& response = exchange.response;
  char details[CURL_ERROR_SIZE] = "";

  curl_easy_setopt(curl, CURLOPT_URL, request.url.c_str());
  curl_easy_setopt(curl, CURLOPT_NOBODY, request.receive ? 0L : 1L);
  curl_easy_setopt(curl, CURLOPT_USERAGENT, "llas");
  curl_easy_setopt(curl, CURLOPT_ACCEPT_ENCODING, "identity");  // so that sizes are the file's
  if (request.offset > 0) {
    curl_easy_setopt(curl, CURLOPT_RANGE, (std::to_string(request.offset) + "-").c_str());
  }
  if (!request.bearer_token.empty()) {
    curl_easy_setopt(curl, CURLOPT_HTTPAUTH, CURLAUTH_BEARER);
    curl_easy_setopt(curl, CURLOPT_XOAUTH2_BEARER, request.bearer_token.c_str());
  }
  apply_environment(curl, response.origin);

  curl_easy_setopt(curl, CURLOPT_ERRORBUFFER, details);
  curl_easy_setopt(curl, CURLOPT_SUPPRESS_CONNECT_HEADERS, 1L);
  curl_easy_setopt(curl, CURLOPT_HEADERFUNCTION, &Exchange::on_data<&Exchange::take_header>);
  curl_easy_setopt(curl, CURLOPT_HEADERDATA, &exchange);
  curl_easy_setopt(curl, CURLOPT_WRITEFUNCTION, &Exchange::on_data<&Exchange::take_body>);
  curl_easy_setopt(curl, CURLOPT_WRITEDATA, &exchange);
  curl_easy_setopt(curl, CURLOPT_XFERINFOFUNCTION, &Exchange::on_tick);
  curl_easy_setopt(curl, CURLOPT_XFERINFODATA, &exchange);
  curl_easy_setopt(curl, CURLOPT_NOPROGRESS, 0L);

  const CURLcode result = curl_easy_perform(curl);
  char* redirect = nullptr;
  curl_easy_getinfo(curl, CURLINFO_REDIRECT_URL, &redirect);
  if (redirect != nullptr) response.redirect = redirect;
  curl_easy_reset(curl);  // forgets the token and the pointers into this frame

  if (exchange.failure) std::rethrow_exception(exchange.failure);
  if (result != CURLE_OK && !exchange.has_enough) throw_failure(result, response.origin, details);
  return response;
}

}  // namespace hub::http
