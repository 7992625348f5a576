#include "hub/environment.hpp"

#include <pwd.h>
#include <strings.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cstdlib>
#include <llas/io/input_file.hpp>
#include <regex>
#include <sstream>

namespace hub::environment {
namespace {

std::string variable(const char* name, const std::string& fallback = "") {
  const char* value = std::getenv(name);
  return value != nullptr && *value != '\0' ? value : fallback;
}

bool is_true(const std::string& value) {
  return std::ranges::any_of(std::array{"1", "on", "yes", "true"}, [&](const char* word) {
    return strcasecmp(value.c_str(), word) == 0;
  });
}

/// As Python's os.path.expanduser: "~" or "~user" at the start is a home folder.
std::string expand_user(const std::string& path) {
  if (!path.starts_with('~')) return path;
  const std::size_t end = std::min(path.find('/'), path.size());
  const std::string user = path.substr(1, end - 1);
  std::string folder = user.empty() ? variable("HOME") : "";
  if (folder.empty()) {
    const passwd* account = user.empty() ? getpwuid(getuid()) : getpwnam(user.c_str());
    if (account == nullptr) return path;
    folder = account->pw_dir;
  }
  return folder + path.substr(end);
}

/// As Python's os.path.expandvars: "$NAME" and "${NAME}" are replaced if that variable is set.
std::string expand_variables(std::string text) {
  const std::regex reference(R"(\$(?:(\w+)|\{([^}]*)\}))");
  std::string result;
  for (std::smatch match; std::regex_search(text, match, reference); text = match.suffix()) {
    const char* value = std::getenv(match.str(match[1].matched ? 1 : 2).c_str());
    result += match.prefix().str() + (value != nullptr ? value : match.str());
  }
  return result + text;
}

std::string path_variable(const char* name, const std::string& fallback) {
  return expand_variables(expand_user(variable(name, fallback)));
}

std::string home() {
  return path_variable("HF_HOME", variable("XDG_CACHE_HOME", "~/.cache") + "/huggingface");
}

std::string clean_token(std::string token) {
  std::erase_if(token, [](char c) { return c == '\r' || c == '\n'; });
  token.erase(token.find_last_not_of(" \t") + 1);
  return token.erase(0, token.find_first_not_of(" \t"));
}

std::chrono::seconds timeout_variable(const char* name) {
  constexpr std::chrono::seconds usual{10};
  constexpr std::chrono::seconds longest = std::chrono::days(365);  // more could overflow a clock
  std::istringstream text(variable(name, "0"));
  long long seconds = 0;
  if (char surplus = 0; !(text >> seconds) || text >> surplus || seconds < 0) {
    throw llas::Error(std::string(name) + " is not a whole number of seconds");
  }
  return seconds == 0 ? usual : std::min(std::chrono::seconds(seconds), longest);
}

}  // namespace

std::string endpoint() {
  std::string address = variable("HF_ENDPOINT", "https://huggingface.co");
  return address.erase(address.find_last_not_of('/') + 1);
}

std::filesystem::path cache_folder() {
  return path_variable("HF_HUB_CACHE", variable("HUGGINGFACE_HUB_CACHE", home() + "/hub"));
}

std::string token() {
  if (is_true(variable("HF_HUB_DISABLE_IMPLICIT_TOKEN"))) return "";
  std::string token = clean_token(variable("HF_TOKEN", variable("HUGGING_FACE_HUB_TOKEN")));
  if (!token.empty()) return token;
  const std::string path = path_variable("HF_TOKEN_PATH", home() + "/token");
  if (!std::filesystem::exists(path)) return "";
  return clean_token(llas::InputFile(path).read_text("an access token"));
}

bool is_offline() { return is_true(variable("HF_HUB_OFFLINE", variable("TRANSFORMERS_OFFLINE"))); }
bool allows_symlinks() { return !is_true(variable("HF_HUB_DISABLE_SYMLINKS")); }
bool allows_progress_bars() { return !is_true(variable("HF_HUB_DISABLE_PROGRESS_BARS")); }

std::chrono::seconds metadata_timeout() { return timeout_variable("HF_HUB_ETAG_TIMEOUT"); }
std::chrono::seconds download_timeout() { return timeout_variable("HF_HUB_DOWNLOAD_TIMEOUT"); }

std::string certificate_file() { return variable("SSL_CERT_FILE"); }
std::string certificate_folder() { return variable("SSL_CERT_DIR"); }

std::string plain_http_proxy() { return variable("http_proxy", variable("HTTP_PROXY")); }

}  // namespace hub::environment
