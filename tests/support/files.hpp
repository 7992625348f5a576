// Files that last as long as a test.
#pragma once

#include <doctest/doctest.h>

#include <filesystem>
#include <fstream>
#include <random>
#include <sstream>
#include <string>

namespace testing {

inline std::string read_file(const std::string& path) {
  std::ostringstream text;
  text << std::ifstream(path, std::ios::binary).rdbuf();
  return text.str();
}

class TemporaryFolder {
 public:
  TemporaryFolder() { REQUIRE(std::filesystem::create_directory(path_)); }
  TemporaryFolder(const TemporaryFolder&) = delete;
  TemporaryFolder& operator=(const TemporaryFolder&) = delete;
  ~TemporaryFolder() { std::filesystem::remove_all(path_); }

  [[nodiscard]] const std::string& path() const { return path_; }
  std::string operator/(const std::string& name) const { return path_ + "/" + name; }

  /// Gives the file's path.
  // NOLINTNEXTLINE(modernize-use-nodiscard)
  std::string write(const std::string& name, const std::string& contents) const {
    std::ofstream(*this / name, std::ios::binary) << contents;
    return *this / name;
  }

 private:
  std::string path_ = (std::filesystem::temp_directory_path() / "llas-").string() +
                      std::to_string(std::random_device{}());
};

/// The message of the exception that `action` throws, or "".
std::string error_of(const std::invocable auto& action) {
  try {
    action();
  } catch (const std::runtime_error& error) {
    return error.what();
  }
  return "";
}

}  // namespace testing

/// Checks that the expression throws, and that the message holds `text`.
#define CHECK_ERROR(expression, text)                                             \
  do {                                                                            \
    const std::string message = testing::error_of([&] { (void)(expression); });   \
    CHECK_MESSAGE(message.find(text) != message.npos, "the error is: ", message); \
  } while (false)
