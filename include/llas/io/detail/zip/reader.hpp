/// @file
/// Reads the entries of a ZIP archive from an InputFile.
#pragma once

#include <zip.h>

#include <algorithm>
#include <array>
#include <cstddef>
#include <mutex>
#include <new>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "llas/core/error.hpp"
#include "llas/io/detail/zip/source.hpp"
#include "llas/io/input_file.hpp"

namespace llas::detail {

/// An open archive. An error's message names no file, unless the InputFile threw it.
class ZipReader final : ZipSource {
 public:
  /// `file` must outlive this object.
  explicit ZipReader(const InputFile& file)
      : ZipSource(ZIP_SOURCE_SUPPORTS_SEEKABLE, file.size()), file_(file) {
    ZipError error;
    archive_ = open_archive(ZIP_RDONLY, error);
    if (archive_) return;
    rethrow_failure();
    if (zip_error_code_zip(error.get()) != ZIP_ER_NOZIP) fail_with(error.get());
    fail<ErrorKind::bad_file>(file.read(0, 2) == "PK"
                                  ? "it is cut short or damaged: the ZIP directory is missing"
                                  : "it is not a ZIP archive");
  }

  /// The entries' names, by index.
  [[nodiscard]] std::vector<std::string> names() {
    const std::lock_guard lock(mutex_);
    std::vector<std::string> names(zip_get_num_entries(archive_.get(), 0));
    for (std::size_t index = 0; index < names.size(); ++index) {
      const char* name = zip_get_name(archive_.get(), index, ZIP_FL_ENC_RAW);
      if (name == nullptr) fail_with(zip_get_error(archive_.get()));
      names[index] = name;
    }
    return names;
  }

  /// The bytes of one entry. libzip's archives are not for threads, so entries take turns.
  class Entry {
   public:
    Entry(ZipReader& reader, std::size_t index) : reader_(reader), lock_(reader.mutex_) {
      zip_t* archive = reader.archive_.get();
      zip_stat_t status;
      if (zip_stat_index(archive, index, 0, &status) != 0) reader.fail_with(zip_get_error(archive));
      reader.require_plausible(status);
      size_ = unread_ = status.size;
      handle_.reset(zip_fopen_index(archive, index, 0));
      if (!handle_) reader.fail_with(zip_get_error(archive));
    }

    /// As the directory states it, which is no more than the archive could hold.
    [[nodiscard]] std::size_t size() const { return size_; }

    /// Whether a read has failed, after which no other can succeed.
    [[nodiscard]] bool is_broken() const { return is_broken_; }

    void read_next(std::span<std::byte> to) {
      while (!to.empty()) {
        const std::size_t count = read_some(to);
        if (count == 0) fail_size();
        to = to.subspan(count);
      }
    }

    /// Reads to the end, which is where libzip compares the CRC.
    void verify() {
      std::array<std::byte, 1 << 14> rest;
      while (read_some(rest) > 0) continue;
      if (unread_ > 0) fail_size();
    }

   private:
    std::size_t read_some(std::span<std::byte> to) {
      constexpr std::size_t most_per_call = std::size_t{1} << 18;  // the CRC finds it in the cache
      const zip_int64_t result =
          zip_fread(handle_.get(), to.data(), std::min(to.size(), most_per_call));
      is_broken_ = result < 0;
      if (is_broken_) reader_.fail_with(zip_file_get_error(handle_.get()));
      const auto count = static_cast<std::size_t>(result);
      if (count > unread_) fail_size();
      unread_ -= count;
      return count;
    }

    [[noreturn]] void fail_size() {
      is_broken_ = true;
      fail<ErrorKind::bad_file>("it is damaged: it does not have the ", size_,
                                " bytes that it claims");
    }

    ZipReader& reader_;
    std::lock_guard<std::mutex> lock_;
    ZipPointer<zip_file_t> handle_;
    std::size_t size_ = 0;
    std::size_t unread_ = 0;
    bool is_broken_ = false;
  };

 private:
  zip_int64_t run(zip_source_cmd_t command, std::span<std::byte> data) override {
    if (command == ZIP_SOURCE_SEEK) return seek(position_, size(), data);
    if (command == ZIP_SOURCE_TELL) return static_cast<zip_int64_t>(position_);
    if (command == ZIP_SOURCE_OPEN) position_ = 0;
    if (command != ZIP_SOURCE_READ) return 0;
    data = data.first(std::min(data.size(), size() - position_));
    file_.read_into(position_, data);
    position_ += data.size();
    return std::ssize(data);
  }

  void require_plausible(const zip_stat_t& status) const {
    if (status.encryption_method != ZIP_EM_NONE) fail<ErrorKind::unsupported>("it is encrypted");
    if (status.comp_method != ZIP_CM_STORE && status.comp_method != ZIP_CM_DEFLATE) {
      fail<ErrorKind::unsupported>("it is compressed by ZIP's method ", status.comp_method,
                                   ", and not by deflate as NumPy does it");
    }
    // Deflate's best is a run of 258 bytes in two bits.
    const std::size_t best_ratio = status.comp_method == ZIP_CM_DEFLATE ? 1032 : 1;
    if (status.comp_size > size() || status.size > status.comp_size * best_ratio) {
      fail<ErrorKind::bad_file>("it claims ", status.size,
                                " bytes, which is more than the archive could hold");
    }
  }

  [[noreturn]] void fail_with(zip_error_t* error) {
    rethrow_failure();
    const int code = zip_error_code_zip(error);
    if (code == ZIP_ER_MEMORY) throw std::bad_alloc();
    if (code == ZIP_ER_CRC) fail<ErrorKind::bad_file>("it is damaged: its CRC does not match");
    fail<ErrorKind::bad_file>("it is damaged (", std::string(zip_error_strerror(error)), ")");
  }

  const InputFile& file_;
  std::size_t position_ = 0;
  std::mutex mutex_;
  ZipPointer<zip_t> archive_;
};

}  // namespace llas::detail
