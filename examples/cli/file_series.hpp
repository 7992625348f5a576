/// @file
/// Outputs whose number differs from run to run, and which must not mix with an earlier run's.
#pragma once

#include <filesystem>
#include <functional>
#include <set>
#include <string>

#include "cli/file_uses.hpp"

namespace cli {

/// Files in one folder, such as output_0.npy, output_1.npy and so on, which take the place of all
/// that an earlier run wrote there.
///
/// A name does not prove who wrote a file, so each gets a stamp in an extended attribute, which
/// holds for as long as its name and contents last. Only a file with this series' stamp is ever
/// removed, or replaced under a name that the program chose.
class FileSeries {
 public:
  /// `title` tells it from the other series that may share the folder.
  FileSeries(std::filesystem::path folder, std::string title);

  /// Declares the files that may be written, and finds the earlier run's. `looks_like_member` tells
  /// the names that the program chooses. Throws if a file with such a name has no stamp, as it
  /// would be lost, or be taken for this run's.
  void declare(FileUses& uses, const std::string& flag, const std::set<std::string>& names,
               const std::function<bool(const std::string&)>& looks_like_member);

  /// Calls `write` with a member's path. The earlier run's files go once the first call succeeds.
  void save(const std::string& name, const std::function<void(const std::string& path)>& write);

 private:
  /// Whether the file is as an earlier run of the series left it.
  [[nodiscard]] bool has_stamp(const std::string& name) const;

  /// Empty unless it is a plain file.
  [[nodiscard]] std::string stamp_of(const std::string& name) const;

  std::filesystem::path folder_;
  std::string title_;
  std::set<std::string> earlier_;
};

/// Names such as output_0.npy.
struct NumberedNames {
  std::string prefix;
  std::string suffix;

  [[nodiscard]] std::string operator[](std::size_t number) const {
    return prefix + std::to_string(number) + suffix;
  }
  [[nodiscard]] std::set<std::string> first(std::size_t count) const;
  [[nodiscard]] bool contains(const std::string& name) const;
};

}  // namespace cli
