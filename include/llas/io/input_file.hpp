/// @file
/// Reading a file that another program may be rewriting.
#pragma once

#include <algorithm>
#include <chrono>
#include <cstddef>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <thread>
#include <utility>

#include "llas/core/detail/warnings.hpp"

LLAS_BEGIN_QUIET

#include "llas/core/error.hpp"
#include "llas/io/detail/file.hpp"
#include "llas/io/text.hpp"

namespace llas {

/// A file as it was when it was opened: a read gives that version's bytes, or throws. What cannot
/// be read out of order, such as a pipe, is read whole at the start. Threads may share one object.
class InputFile {
 public:
  /// Opens `path`.
  explicit InputFile(std::string path)
      : path_(std::move(path)), file_(detail::File::open_to_read(path_)) {
    if (!file_) detail::fail_system("cannot open", path_);
    version_ = current_version();
    if (size() > 0) {
      wait_until_a_change_would_show();
    } else {
      read_stream();
    }
  }

  /// The path that was opened.
  [[nodiscard]] const std::string& path() const { return path_; }

  /// The number of bytes.
  [[nodiscard]] std::size_t size() const { return version_.size; }

  /// Fills `to` with the bytes from `offset` on.
  void read_into(std::size_t offset, std::span<std::byte> to) const {
    if (offset > size() || to.size() > size() - offset) fail("it is cut short");
    if (!file_) {
      std::copy_n(std::as_bytes(std::span(stream_)).data() + offset, to.size(), to.data());
      return;
    }
    while (!to.empty()) {
      const std::ptrdiff_t count =
          file_.read_at(offset, to.first(std::min(to.size(), detail::most_bytes_per_call)));
      if (count == 0) break;
      if (count < 0) detail::fail_system("cannot read", path_);
      offset += static_cast<std::size_t>(count);
      to = to.subspan(static_cast<std::size_t>(count));
    }
    if (!to.empty() || current_version() != version_) fail("it changed while it was being read");
  }

  /// Up to `count` bytes from `offset` on; by default the whole file.
  [[nodiscard]] std::string read(std::size_t offset = 0,
                                 std::size_t count = std::string::npos) const {
    offset = std::min(offset, size());
    std::string bytes(std::min(count, size() - offset), '\0');
    read_into(offset, std::as_writable_bytes(std::span(bytes)));
    return bytes;
  }

  /// The whole file as UTF-8 text, less a byte-order mark. `expected` is as for require_data().
  [[nodiscard]] std::string read_text(std::string_view expected) const {
    std::string text = read();
    if (!detail::is_utf8(text) || text.find('\0') != text.npos) {
      reject(expected, "it is not UTF-8 text, but perhaps UTF-16 or Latin-1; save it as UTF-8");
    }
    return text.erase(0, text.size() - detail::skip_byte_order_mark(text).size());
  }

  /// Throws if the file is what a failed download leaves: nothing, a Git LFS pointer or an HTML
  /// page. `expected` names what it should be, as in "a safetensors file".
  void require_data(std::string_view expected) const {
    const std::string head = read(0, 4096);
    const std::string_view start = detail::skip_space(detail::skip_byte_order_mark(head));
    if (head.empty()) fail_as(expected, "it is empty");
    if (start.starts_with("version https://git-lfs")) {
      fail_as(expected, "it is a Git LFS pointer; `git lfs pull` fetches the real file");
    }
    for (const std::string_view tag : {"<!doctype html", "<html", "<head", "<body", "<!--"}) {
      if (detail::starts_with_any_case(start, tag)) {
        fail_as(expected, "it is an HTML page, perhaps from a download of the wrong address");
      }
    }
  }

  /// Throws an Error that says why the file is not `expected`: the cause that require_data() finds,
  /// or else `reason`.
  [[noreturn]] void reject(std::string_view expected, std::string_view reason,
                           ErrorKind kind = ErrorKind::bad_file) const {
    require_data(expected);
    fail_as(expected, reason, kind);
  }

  /// The same for a parser's error. A wrong argument to a parser is a fault of the file.
  [[noreturn]] void reject(std::string_view expected, const Error& cause) const {
    reject(expected, cause.what(), detail::kind_for_file(cause));
  }

 protected:
  /// Closed if the file was read whole.
  [[nodiscard]] const detail::File& system_file() const { return file_; }

 private:
  using Clock = std::chrono::system_clock;

  [[nodiscard]] detail::FileVersion current_version() const {
    const std::optional<detail::FileVersion> version = file_.version();
    if (!version) detail::fail_system("cannot read", path_);
    return *version;
  }

  // Files are stamped with the kernel's last tick, so a second write in that tick changes nothing.
  void wait_until_a_change_would_show() const {
    constexpr auto longest_tick = detail::file_clock_tick;
    const auto age = Clock::now().time_since_epoch() - version_.modified;
    if (age >= age.zero() && age < longest_tick) std::this_thread::sleep_for(longest_tick - age);
  }

  void read_stream() {
    char piece[1 << 14];
    while (const std::ptrdiff_t count = file_.read(std::as_writable_bytes(std::span(piece)))) {
      if (count < 0) detail::fail_system("cannot read", path_);
      stream_.append(piece, static_cast<std::size_t>(count));
    }
    version_.size = stream_.size();
    file_.close();
  }

  [[noreturn]] void fail(const char* reason) const {
    detail::fail<ErrorKind::bad_file>("cannot read ", detail::quote(path_), ": ", reason);
  }

  [[noreturn]] void fail_as(std::string_view expected, std::string_view reason,
                            ErrorKind kind = ErrorKind::bad_file) const {
    throw Error("cannot read " + detail::quote(path_) + " as " + std::string(expected) + ": " +
                    std::string(reason),
                kind);
  }

  std::string path_;
  detail::File file_;
  detail::FileVersion version_;
  std::string stream_;
};

}  // namespace llas

LLAS_END_QUIET
