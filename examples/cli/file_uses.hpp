/// @file
/// Keeping a command from overwriting what it reads, or what it has just written.
#pragma once

#include <sys/types.h>

#include <compare>
#include <filesystem>
#include <map>
#include <string>

namespace cli {

/// The files that a command will read and write, which it declares before it starts work, in any
/// order. They are told apart by identity, so links and other spellings of a path count as it does.
/// Each method throws if an output cannot be written, or is also an input or another output.
class FileUses {
 public:
  void reads(const std::filesystem::path& path);
  /// `flag` names the output in an error. An empty path is an output that was not asked for.
  /// One that goes to standard output has it to itself: std::cout then leads to standard error.
  void writes(const std::string& flag, const std::filesystem::path& path);
  /// A folder that the command makes if need be. Declare it before the files in it.
  void makes_folder(const std::string& flag, const std::filesystem::path& path);
  /// An earlier run's file, which the command will remove.
  void removes(const std::string& flag, const std::filesystem::path& path);

 private:
  /// The file, or else the nearest folder above it that exists and the way down from there.
  struct Identity {
    dev_t device;
    ino_t inode;
    std::string remainder;

    auto operator<=>(const Identity&) const = default;
  };

  enum class Access { read, folder, write, remove };

  struct Use {
    Access access;
    std::string flag;
    std::string path;
  };

  static Identity identify(const std::filesystem::path& path);
  void add(const Use& use);

  std::map<Identity, Use> uses_;
};

}  // namespace cli
