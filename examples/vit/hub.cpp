#include "vit/hub.hpp"

#include <curl/curl.h>

#include <fstream>
#include <llas/io/atomic_file.hpp>
#include <optional>

#include "cli/progress.hpp"
#include "vit/formats.hpp"

namespace vit {
namespace {

namespace fs = std::filesystem;

std::string variable(const char* name, const std::string& fallback = "") {
  const char* value = std::getenv(name);
  return value != nullptr && *value != '\0' ? value : fallback;
}

fs::path hub_home() {
  return variable("HF_HOME",
                  variable("XDG_CACHE_HOME", variable("HOME", ".") + "/.cache") + "/huggingface");
}

std::string first_word(const fs::path& file) {
  std::string word;
  std::ifstream(file) >> word;
  return word;
}

/// One file on its way into the folder of blobs, where its checksum is its name.
class Download {
 public:
  Download(const std::string& file, fs::path blobs)
      : blobs_(std::move(blobs)), progress_("downloading " + file) {}

  /// False if the server has no such file.
  bool run(const std::string& url) {
    CURL* curl = curl_.get();
    curl_easy_setopt(curl, CURLOPT_URL, url.c_str());
    curl_easy_setopt(curl, CURLOPT_FOLLOWLOCATION, 1L);
    curl_easy_setopt(curl, CURLOPT_FAILONERROR, 1L);
    curl_easy_setopt(curl, CURLOPT_CONNECTTIMEOUT, 30L);
    curl_easy_setopt(curl, CURLOPT_LOW_SPEED_LIMIT, 1L);
    curl_easy_setopt(curl, CURLOPT_LOW_SPEED_TIME, 300L);
    curl_easy_setopt(curl, CURLOPT_WRITEFUNCTION, &Download::receive);
    curl_easy_setopt(curl, CURLOPT_WRITEDATA, this);
    curl_easy_setopt(curl, CURLOPT_HEADERFUNCTION, &Download::receive_header);
    curl_easy_setopt(curl, CURLOPT_HEADERDATA, this);
    if (const std::string token = variable("HF_TOKEN", first_word(hub_home() / "token"));
        !token.empty()) {
      curl_easy_setopt(curl, CURLOPT_HTTPAUTH, CURLAUTH_BEARER);
      curl_easy_setopt(curl, CURLOPT_XOAUTH2_BEARER, token.c_str());
    }
    // The hub names a file's commit and checksum in its answer to HEAD. What a server that it
    // points to makes of that request does not matter.
    curl_easy_setopt(curl, CURLOPT_NOBODY, 1L);
    const CURLcode asked = curl_easy_perform(curl);
    if (!headers_.contains("x-linked-etag") && !found(asked)) return false;
    commit_ = checksum("x-repo-commit");
    blob_ = checksum(headers_.contains("x-linked-etag") ? "x-linked-etag" : "etag");
    curl_easy_setopt(curl, CURLOPT_HTTPGET, 1L);
    if (!found(curl_easy_perform(curl))) return false;
    if (!file_) throw llas::Error("the server sent an empty file");
    file_->commit();
    return true;
  }

  [[nodiscard]] const std::string& commit() const { return commit_; }
  [[nodiscard]] const std::string& blob() const { return blob_; }

 private:
  /// Throws if the last request failed for any other reason than a missing file.
  [[nodiscard]] bool found(CURLcode result) const {
    if (failure_) std::rethrow_exception(failure_);
    long status = 0;
    curl_easy_getinfo(curl_.get(), CURLINFO_RESPONSE_CODE, &status);
    if (status == 404) return false;
    if (status >= 400) throw llas::Error("the server answered " + std::to_string(status));
    if (result != CURLE_OK) throw llas::Error(curl_easy_strerror(result));
    return true;
  }

  /// It becomes part of a path, so only hexadecimal digits pass.
  [[nodiscard]] std::string checksum(const std::string& header) const {
    std::string value = headers_.contains(header) ? headers_.at(header) : "";
    std::erase_if(value, [](char c) {
      return std::string_view("w/\" \t\r\n").find(c) != std::string_view::npos;
    });
    if (value.empty() || value.find_first_not_of("0123456789abcdef") != value.npos) {
      throw llas::Error("the answer lacks the hub's " + header + " header");
    }
    return value;
  }

  /// Keeps the headers of redirections too, as the hub answers a large file with one.
  static std::size_t receive_header(const char* data, std::size_t /*one*/, std::size_t size,
                                    void* self) noexcept {
    std::string line(data, size);
    for (char& c : line) c = static_cast<char>(std::tolower(static_cast<unsigned char>(c)));
    const std::size_t colon = line.find(':');
    static_cast<Download*>(self)->headers_[line.substr(0, colon)] = line.substr(colon + 1);
    return size;
  }

  static std::size_t receive(const char* data, std::size_t /*one*/, std::size_t size, void* self) {
    auto& download = *static_cast<Download*>(self);
    try {
      if (!download.file_) {
        fs::create_directories(download.blobs_);
        download.file_.emplace(download.blobs_ / download.blob());
      }
      download.file_->write(std::string_view(data, size));
      curl_off_t total = 0;
      curl_easy_getinfo(download.curl_.get(), CURLINFO_CONTENT_LENGTH_DOWNLOAD_T, &total);
      download.received_ += static_cast<Index>(size);
      download.progress_.show(download.received_, total);
      return size;
    } catch (...) {  // it must not pass through libcurl
      download.failure_ = std::current_exception();
      return 0;
    }
  }

  std::unique_ptr<CURL, decltype(&curl_easy_cleanup)> curl_{curl_easy_init(), curl_easy_cleanup};
  std::map<std::string, std::string> headers_;
  std::string commit_;
  std::string blob_;
  fs::path blobs_;
  cli::Progress progress_;
  Index received_ = 0;
  std::optional<llas::AtomicFile> file_;
  std::exception_ptr failure_;
};

class Repository {
 public:
  explicit Repository(std::string name) : name_(std::move(name)) {}

  [[nodiscard]] fs::path snapshot() const { return root_ / "snapshots" / commit_; }
  [[nodiscard]] std::string url() const {
    return variable("HF_ENDPOINT", "https://huggingface.co") + "/" + name_;
  }

  /// Whether the model has the file, which is then in the snapshot.
  bool fetch(const std::string& file) {
    if (fs::exists(snapshot() / file)) return true;
    if (fs::exists(absence_mark(file))) return false;
    if (const std::string offline = variable("HF_HUB_OFFLINE", "0"); offline != "0") {
      throw llas::Error("HF_HUB_OFFLINE is set");
    }
    Download download(file, root_ / "blobs");
    if (!download.run(url() + "/resolve/" + (commit_.empty() ? "main" : commit_) + "/" + file)) {
      if (commit_.empty()) return false;
      fs::create_directories(absence_mark(file).parent_path());
      llas::save_file(absence_mark(file), "");
      return false;
    }
    if (commit_.empty()) {
      commit_ = download.commit();
      fs::create_directories(root_ / "refs");
      llas::save_file(root_ / "refs/main", commit_);
    }
    fs::create_directories(snapshot());
    fs::remove(snapshot() / file);  // a link whose blob was deleted
    fs::create_symlink(fs::path("../../blobs") / download.blob(), snapshot() / file);
    std::cerr << "downloaded " << (snapshot() / llas::printable(file)).string() << '\n';
    return true;
  }

 private:
  [[nodiscard]] fs::path absence_mark(const std::string& file) const {
    return root_ / ".no_exist" / commit_ / file;
  }

  std::string name_;
  fs::path root_ = fs::path(variable("HF_HUB_CACHE", hub_home() / "hub")) /
                   ("models--" + std::string(name_).replace(name_.find('/'), 1, "--"));
  std::string commit_ = first_word(root_ / "refs/main");
};

}  // namespace

bool is_hub_name(const std::string& name) {
  const fs::path path = name;
  const bool plain = std::ranges::all_of(name, [](unsigned char c) {
    return std::isalnum(c) != 0 ||
           std::string_view("/._-").find(static_cast<char>(c)) != std::string_view::npos;
  });
  const std::set<fs::path> file_extensions{".gguf", ".safetensors", ".bin"};
  return plain && std::ranges::count(name, '/') == 1 && std::isalnum(name.front()) != 0 &&
         path.has_filename() && !fs::exists(path.parent_path()) &&
         !file_extensions.contains(path.extension());
}

fs::path hub_folder(const std::string& name) {
  Repository repository(name);
  try {
    if (!repository.fetch("config.json")) throw llas::Error("there is no such model");
    if (!Settings::read(repository.snapshot() / "config.json").has("architecture")) {
      repository.fetch("preprocessor_config.json");
    }
    if (!repository.fetch(single_weights)) repository.fetch(shard_index);
    for (const std::string& file : weight_files(repository.snapshot())) {
      if (!repository.fetch(file)) throw llas::Error("it has no " + file);
    }
  } catch (const std::runtime_error& error) {
    throw llas::Error("cannot download " + name + " (" + error.what() +
                      "); fetch config.json, preprocessor_config.json and model.safetensors from " +
                      repository.url() + " into a folder, and pass that folder to -m");
  }
  return repository.snapshot();
}

}  // namespace vit
