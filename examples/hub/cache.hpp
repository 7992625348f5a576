/// @file
/// One model's part of the cache, in the layout of Python's huggingface_hub:
///
///     models--OWNER--NAME/blobs/ETAG               a file's bytes
///                         snapshots/COMMIT/FILE    a link to its blob
///                         .no_exist/COMMIT/FILE    says that the commit has no such file
///                         refs/main                the commit in use
///     .locks/models--OWNER--NAME/ETAG.lock         held while the blob is written or linked
///                                ETAG.checked      ours alone: the blob has passed its checksum
#pragma once

#include <filesystem>
#include <functional>
#include <llas/io/atomic_file.hpp>
#include <string>

#include "hub/reporter.hpp"

namespace hub {

/// Whether a commit or an ETag is a plain word, and so cannot lead out of a folder.
bool is_safe_identifier(std::string_view text);

class Cache {
 public:
  enum class State { unknown, marked_absent, damaged, intact };

  Cache(const std::string& repository, Reporter& reporter);

  /// The commit that refs/main names, or nothing.
  [[nodiscard]] std::string main_commit() const;
  void set_main_commit(const std::string& commit) const;

  [[nodiscard]] std::filesystem::path snapshot(const std::string& commit) const;

  /// Other programs write here without checking, so a blob is held to its checksum once.
  [[nodiscard]] State state(const std::string& commit, const std::string& file) const;

  void mark_absent(const std::string& commit, const std::string& file) const;

  /// Puts the file in the snapshot. Unless the blob is here already, `download` writes it, and
  /// throws if the bytes are not those of the ETag.
  void add(const std::string& commit, const std::string& file, const std::string& etag,
           const std::function<void(llas::AtomicFile&)>& download) const;

 private:
  [[nodiscard]] std::filesystem::path absence_mark(const std::string& commit,
                                                   const std::string& file) const;
  [[nodiscard]] std::filesystem::path check_record(const std::filesystem::path& blob) const;
  [[nodiscard]] bool is_intact(const std::filesystem::path& blob) const;

  std::filesystem::path root_;
  std::filesystem::path locks_;
  Reporter& reporter_;
};

}  // namespace hub
