/// @file
/// Reading, writing and mapping a file on Windows. posix/file.hpp says what each function does.
#pragma once

#include <cerrno>
#include <chrono>
#include <cstddef>
#include <cstdint>
#include <cstdio>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <system_error>
#include <utility>

#include "llas/io/detail/file_version.hpp"
#include "llas/io/detail/windows/api.hpp"
#include "llas/io/text.hpp"

// Doxygen would take these classes for those of posix/.
/// @cond
namespace llas::detail {

inline constexpr std::chrono::milliseconds file_clock_tick{16};

inline std::string last_failure() {
  using namespace windows;
  const Dword code = get_last_error();
  if (code == error_file_not_found || code == error_path_not_found)
    return std::generic_category().message(ENOENT);  // the same words as elsewhere
  constexpr int most = 512;
  wchar_t wide[most];
  const Dword length = format_message(format_message_from_system | format_message_ignore_inserts,
                                      nullptr, code, 0, wide, most, nullptr);
  std::string text(std::size_t{3} * most, '\0');
  text.resize(static_cast<std::size_t>(wide_char_to_multi_byte(
      cp_utf8, 0, wide, static_cast<int>(length), text.data(), 3 * most, nullptr, nullptr)));
  text.erase(text.find_last_not_of(". \r\n") + 1);
  return text.empty() ? "Windows error " + std::to_string(code) : text;
}

inline bool seek_stream(std::FILE* stream, std::size_t offset) {
  return ::_fseeki64(stream, static_cast<std::int64_t>(offset), SEEK_SET) == 0;
}

/// A path is UTF-8 if it can be, and otherwise in the code page in which main() gets its arguments.
inline std::wstring wide_path(const std::string& path) {
  using namespace windows;
  std::wstring wide(path.size(), L'\0');
  const int size = static_cast<int>(path.size());
  wide.resize(static_cast<std::size_t>(multi_byte_to_wide_char(
      is_utf8(path) ? cp_utf8 : cp_acp, 0, path.data(), size, wide.data(), size)));
  return wide;
}

class File {
 public:
  File() = default;
  File(const std::wstring& path, windows::Dword access, windows::Dword disposition)
      : handle_(windows::create_file(path.c_str(), access, windows::file_share_all, nullptr,
                                     disposition, 0, nullptr)) {
    if (reinterpret_cast<std::intptr_t>(handle_) == windows::invalid_handle_value)
      handle_ = nullptr;
  }
  File(File&& other) noexcept : handle_(std::exchange(other.handle_, nullptr)) {}
  File& operator=(File&& other) noexcept {
    std::swap(handle_, other.handle_);
    return *this;
  }
  ~File() { close(); }

  static File open_to_read(const std::string& path) {
    return {wide_path(path), windows::generic_read, windows::open_existing};
  }

  explicit operator bool() const { return handle_ != nullptr; }
  [[nodiscard]] windows::Handle handle() const { return handle_; }
  [[nodiscard]] bool is_on_disk() const {
    return windows::get_file_type(handle_) == windows::file_type_disk;
  }

  [[nodiscard]] std::optional<FileVersion> version() const {
    if (!is_on_disk()) return FileVersion{};
    std::size_t size = 0;
    std::int64_t ticks = 0;  // of 100 ns, since 1601
    if (windows::get_file_size(handle_, &size) == 0 ||
        windows::get_file_time(handle_, nullptr, nullptr, &ticks) == 0) {
      return std::nullopt;
    }
    constexpr std::int64_t ticks_before_1970 = 116'444'736'000'000'000;
    // Unsigned, so that a date which nanoseconds cannot hold wraps around.
    const std::uint64_t modified = 100 * static_cast<std::uint64_t>(ticks - ticks_before_1970);
    return FileVersion{size, std::chrono::nanoseconds(static_cast<std::int64_t>(modified))};
  }

  [[nodiscard]] std::ptrdiff_t read(std::span<std::byte> to,
                                    windows::Position* at = nullptr) const {
    using namespace windows;
    Dword count = 0;
    if (read_file(handle_, to.data(), static_cast<Dword>(to.size()), &count, at) != 0) return count;
    const Dword code = get_last_error();
    return code == error_handle_eof || code == error_broken_pipe ? 0 : -1;
  }

  [[nodiscard]] std::ptrdiff_t read_at(std::size_t offset, std::span<std::byte> to) const {
    windows::Position at{.offset = offset};
    return read(to, &at);
  }

  [[nodiscard]] std::ptrdiff_t write(std::string_view bytes,
                                     windows::Position* at = nullptr) const {
    using namespace windows;
    Dword count = 0;
    if (write_file(handle_, bytes.data(), static_cast<Dword>(bytes.size()), &count, at) == 0)
      return -1;
    return count;
  }

  [[nodiscard]] std::ptrdiff_t write_at(std::size_t offset, std::string_view bytes) const {
    using namespace windows;
    std::int64_t place = 0;  // which any write moves
    if (set_file_pointer(handle_, 0, &place, file_current) == 0) return -1;
    Position at{.offset = offset};
    const std::ptrdiff_t count = write(bytes, &at);
    return count >= 0 && set_file_pointer(handle_, place, nullptr, file_begin) != 0 ? count : -1;
  }

  [[nodiscard]] std::byte* map(std::size_t offset, std::size_t size, bool writable) const {
    using namespace windows;
    if (handle_ == nullptr) return nullptr;
    Handle mapping = create_file_mapping(handle_, nullptr, page_readonly, 0, 0, nullptr);
    if (mapping == nullptr) return nullptr;
    void* view =
        map_view_of_file(mapping, writable ? file_map_copy : file_map_read,
                         static_cast<Dword>(offset >> 32), static_cast<Dword>(offset), size);
    close_handle(mapping);  // the view keeps it alive
    return static_cast<std::byte*>(view);
  }

  bool close() noexcept {
    return handle_ == nullptr || windows::close_handle(std::exchange(handle_, nullptr)) != 0;
  }

 private:
  windows::Handle handle_ = nullptr;
};

inline void unmap(std::span<std::byte> mapping) { windows::unmap_view_of_file(mapping.data()); }

inline void prefetch_pages(std::span<std::byte> /*pages*/) {}

/// Unlocking pages that are not locked takes them out of the working set.
inline void release_pages(std::span<std::byte> pages) {
  windows::virtual_unlock(pages.data(), pages.size());
}

}  // namespace llas::detail
/// @endcond
