/// @file
/// Writes a ZIP archive of npy files to an AtomicFile.
#pragma once

#include <zip.h>

#include <algorithm>
#include <cerrno>
#include <cstddef>
#include <cstdio>
#include <deque>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <system_error>
#include <utility>

#include "llas/core/error.hpp"
#include "llas/io/atomic_file.hpp"
#include "llas/io/detail/file.hpp"
#include "llas/io/detail/npy_data.hpp"
#include "llas/io/detail/zip/source.hpp"
#include "llas/io/text.hpp"

namespace llas::detail {

/// An entry's contents, which libzip reads once.
class NpySource final : public ZipSource {
 public:
  explicit NpySource(NpyBytes bytes)
      : ZipSource(ZIP_SOURCE_SUPPORTS_READABLE, bytes.size()), bytes_(std::move(bytes)) {}

 private:
  zip_int64_t run(zip_source_cmd_t command, std::span<std::byte> data) override {
    if (command != ZIP_SOURCE_READ) return 0;
    if (piece_.empty()) piece_ = bytes_.next();
    const std::size_t count = std::min(data.size(), piece_.size());
    std::copy_n(piece_.data(), count, data.data());
    piece_ = piece_.subspan(count);
    return static_cast<zip_int64_t>(count);
  }

  NpyBytes bytes_;
  std::span<const std::byte> piece_;
};

/// Replaces a file with an archive, whole or not at all.
class ZipWriter final : ZipSource {
 public:
  explicit ZipWriter(const std::string& path)
      : ZipSource(ZIP_SOURCE_SUPPORTS_WRITABLE, 0), path_(path), file_(path) {
    // libzip goes back to complete each entry's header, which a pipe does not allow.
    if (file_.is_direct()) {
      spool_.reset(std::tmpfile());
      check_spool(spool_ != nullptr);
    }
    ZipError error;
    archive_ = open_archive(ZIP_CREATE | ZIP_TRUNCATE, error);
    if (!archive_) fail_with(error.get());
  }

  /// `method` is ZIP_CM_STORE or ZIP_CM_DEFLATE. Nothing is read before commit().
  void add(const std::string& name, const NpyBytes& contents, zip_int32_t method) {
    constexpr zip_uint32_t numpy_level = 6;          // libzip's own is 9, which is far slower
    constexpr zip_uint16_t first_date = 1 << 5 | 1;  // 1980-01-01: equal arrays make equal files
    const ZipPointer<zip_source_t> source = entries_.emplace_back(contents).handle();
    const zip_int64_t index =
        zip_file_add(archive_.get(), name.c_str(), source.get(), ZIP_FL_ENC_UTF_8);
    check(index >= 0);
    zip_source_keep(source.get());  // the archive has taken over a reference
    check(zip_set_file_compression(archive_.get(), index, method,
                                   method == ZIP_CM_DEFLATE ? numpy_level : 0) == 0);
    check(zip_file_set_dostime(archive_.get(), index, 0, first_date, 0) == 0);
  }

  void commit() {
    if (entries_.empty()) {
      // libzip writes no archive without entries. Such a one is just the directory's end record.
      write(std::string("PK\5\6").append(18, '\0'));
    } else {
      zip_t* archive = archive_.release();
      if (zip_close(archive) != 0) archive_.reset(archive);
      check(archive_ == nullptr);
    }
    if (spool_) copy_spool();
    file_.commit();
  }

 private:
  struct FileCloser {
    void operator()(std::FILE* file) const { std::fclose(file); }
  };

  zip_int64_t run(zip_source_cmd_t command, std::span<std::byte> data) override {
    if (command == ZIP_SOURCE_SEEK_WRITE) {
      const zip_int64_t status = seek(position_, end_, data);
      if (spool_) check_spool(seek_stream(spool_.get(), position_));
      return status;
    }
    if (command == ZIP_SOURCE_TELL_WRITE) return static_cast<zip_int64_t>(position_);
    if (command != ZIP_SOURCE_WRITE) return 0;
    write(as_text(data));
    return std::ssize(data);
  }

  void write(std::string_view bytes) {
    if (spool_) {
      check_spool(std::fwrite(bytes.data(), 1, bytes.size(), spool_.get()) == bytes.size());
    } else {
      file_.write_at(position_, bytes);
    }
    position_ += bytes.size();
    end_ = std::max(end_, position_);
  }

  void copy_spool() {
    check_spool(seek_stream(spool_.get(), 0));
    std::string piece;
    for (std::size_t copied = 0; copied < end_; copied += piece.size()) {
      piece.resize(std::min(end_ - copied, std::size_t{1} << 16));
      check_spool(std::fread(piece.data(), 1, piece.size(), spool_.get()) == piece.size());
      file_.write(piece);
    }
  }

  void check_spool(bool succeeded) const {
    if (succeeded) return;
    fail_system("cannot keep a temporary copy of", path_, std::generic_category().message(errno));
  }

  void check(bool succeeded) {
    if (!succeeded) fail_with(zip_get_error(archive_.get()));
  }

  [[noreturn]] void fail_with(zip_error_t* error) {
    rethrow_failure();
    for (NpySource& entry : entries_) entry.rethrow_failure();
    fail<ErrorKind::system>("cannot save ", quote(path_), ": ",
                            std::string(zip_error_strerror(error)));
  }

  std::string path_;
  AtomicFile file_;
  std::unique_ptr<std::FILE, FileCloser> spool_;
  std::size_t position_ = 0;
  std::size_t end_ = 0;
  std::deque<NpySource> entries_;
  ZipPointer<zip_t> archive_;
};

}  // namespace llas::detail
