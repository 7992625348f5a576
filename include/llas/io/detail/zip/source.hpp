/// @file
/// C++ objects as libzip's sources, through which it does all its reading and writing.
#pragma once

#include <zip.h>

#include <cstddef>
#include <exception>
#include <memory>
#include <new>
#include <span>
#include <utility>

namespace llas::detail {

struct ZipDeleter {
  void operator()(zip_t* archive) const { zip_discard(archive); }
  void operator()(zip_file_t* entry) const { zip_fclose(entry); }
  void operator()(zip_source_t* source) const { zip_source_free(source); }
};

template <class T>
using ZipPointer = std::unique_ptr<T, ZipDeleter>;

class ZipError {
 public:
  ZipError() { zip_error_init(&error_); }
  ZipError(const ZipError&) = delete;
  ZipError& operator=(const ZipError&) = delete;
  ~ZipError() { zip_error_fini(&error_); }

  zip_error_t* get() { return &error_; }

 private:
  zip_error_t error_{};
};

/// Answers libzip's commands. An exception cannot pass through C, so it is kept until libzip has
/// returned. The object must outlive the archive that uses it.
class ZipSource {
 public:
  ZipSource(const ZipSource&) = delete;
  ZipSource& operator=(const ZipSource&) = delete;
  virtual ~ZipSource() = default;

  ZipPointer<zip_source_t> handle() {
    ZipPointer<zip_source_t> source(zip_source_function_create(dispatch, this, error_.get()));
    if (!source) throw std::bad_alloc();
    return source;
  }

  /// The archive that the source holds, or null with the cause in `error`.
  ZipPointer<zip_t> open_archive(int flags, ZipError& error) {
    ZipPointer<zip_source_t> source = handle();
    ZipPointer<zip_t> archive(zip_open_from_source(source.get(), flags, error.get()));
    if (archive) zip_source_keep(source.get());  // the archive has taken over a reference
    return archive;
  }

  /// Throws what made a command fail, if anything did.
  void rethrow_failure() {
    if (failure_) std::rethrow_exception(std::exchange(failure_, nullptr));
  }

 protected:
  ZipSource(zip_int64_t commands, std::size_t size) : commands_(commands), size_(size) {}

  [[nodiscard]] std::size_t size() const { return size_; }

  /// Carries out a command that moves data or the position.
  virtual zip_int64_t run(zip_source_cmd_t command, std::span<std::byte> data) = 0;

  /// Moves `position` as a seek command's `data` asks.
  zip_int64_t seek(std::size_t& position, std::size_t end, std::span<std::byte> data) {
    const zip_int64_t target =
        zip_source_seek_compute_offset(position, end, data.data(), data.size(), error_.get());
    if (target < 0) return -1;
    position = static_cast<std::size_t>(target);
    return 0;
  }

 private:
  zip_int64_t describe(void* data) const {
    auto* status = static_cast<zip_stat_t*>(data);
    zip_stat_init(status);
    status->size = size_;
    status->valid = ZIP_STAT_SIZE;
    return sizeof *status;
  }

  static zip_int64_t dispatch(void* state, void* data, zip_uint64_t length,
                              zip_source_cmd_t command) noexcept {
    ZipSource& self = *static_cast<ZipSource*>(state);
    if (command == ZIP_SOURCE_SUPPORTS) return self.commands_;
    if (command == ZIP_SOURCE_STAT) return self.describe(data);
    if (command == ZIP_SOURCE_ERROR) return zip_error_to_data(self.error_.get(), data, length);
    try {
      return self.run(command, {static_cast<std::byte*>(data), length});
    } catch (...) {
      self.failure_ = std::current_exception();
      zip_error_set(self.error_.get(), ZIP_ER_INTERNAL, 0);
      return -1;
    }
  }

  zip_int64_t commands_;
  std::size_t size_;
  ZipError error_;
  std::exception_ptr failure_;
};

}  // namespace llas::detail
