/// @file
/// A whole file as read-only bytes, whose memory can be handed back piece by piece.
#pragma once

#include <fcntl.h>
#include <sys/mman.h>
#include <sys/stat.h>

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "llas/core/error.hpp"
#include "llas/io/descriptor.hpp"
#include "llas/io/text.hpp"

namespace llas {

/// A file mapped into memory. A loader that calls prefetch() before it reads a part, and release()
/// afterwards, holds only that part in memory. What cannot be mapped, such as a pipe, is read
/// whole.
class MappedFile {
 public:
  /// Opens `path`. No other program may shorten the file while the object lives.
  explicit MappedFile(std::string path) : path_(std::move(path)) {
    detail::Descriptor file(::open(path_.c_str(), O_RDONLY | O_CLOEXEC));
    struct stat status{};
    if (!file || ::fstat(file.get(), &status) != 0) detail::fail_system("cannot open", path_);
    if (S_ISREG(status.st_mode) && status.st_size > 0) {
      const auto size = static_cast<std::size_t>(status.st_size);
      void* memory = ::mmap(nullptr, size, PROT_READ, MAP_PRIVATE, file.get(), 0);
      if (memory != MAP_FAILED) {
        mapping_ = Mapping(static_cast<std::byte*>(memory), Unmap{size});
        file_ = std::move(file);
        return;
      }
    }
    read_whole(file);
  }

  /// The path that was opened.
  [[nodiscard]] const std::string& path() const { return path_; }

  /// The contents. They stay at one address when the object is moved.
  [[nodiscard]] std::span<const std::byte> bytes() const {
    if (mapping_) return {mapping_.get(), mapping_.get_deleter().size};
    return copy_;
  }

  /// The contents as characters.
  [[nodiscard]] std::string_view text() const { return detail::as_text(bytes()); }

  /// Maps the pages of `part` in one step, which is cheaper than a fault for every few pages.
  void prefetch([[maybe_unused]] std::span<const std::byte> part) const {
#ifdef MADV_POPULATE_READ
    advise(part, MADV_POPULATE_READ);
#endif
  }

  /// Takes the pages of `part` out of the process's memory. They come back if they are read again.
  void release(std::span<const std::byte> part) const { advise(part, MADV_DONTNEED); }

  /// Maps `part` again, for the caller alone. Writes stay in memory and release() does not undo
  /// them. The mapping lasts as long as the pointer, which is null if there can be none.
  [[nodiscard]] std::shared_ptr<std::byte> map_privately(std::span<const std::byte> part) const {
    const std::uintptr_t offset = address_of(part) - address_of(bytes());
    if (!mapping_ || part.empty() || offset >= bytes().size() ||
        part.size() > bytes().size() - offset) {
      return nullptr;
    }
    const std::size_t lead = offset % granule;
    void* memory =
        ::mmap(nullptr, lead + part.size(), PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_NORESERVE,
               file_.get(), static_cast<off_t>(offset - lead));
    if (memory == MAP_FAILED) return nullptr;
    const std::shared_ptr<std::byte> whole(static_cast<std::byte*>(memory),
                                           Unmap{lead + part.size()});
    return {whole, whole.get() + lead};
  }

  /// Throws if the file is what a failed download leaves: nothing, a Git LFS pointer or an HTML
  /// page. `expected` names what it should be, as in "a safetensors file".
  void require_data(std::string_view expected) const {
    const std::string_view start = detail::skip_space(detail::skip_byte_order_mark(text()));
    if (bytes().empty()) fail(expected, "it is empty");
    if (start.starts_with("version https://git-lfs")) {
      fail(expected, "it is a Git LFS pointer; `git lfs pull` fetches the real file");
    }
    for (const std::string_view tag : {"<!doctype html", "<html", "<head", "<body", "<!--"}) {
      if (detail::starts_with_any_case(start, tag)) {
        fail(expected, "it is an HTML page, perhaps from a download of the wrong address");
      }
    }
  }

  /// Throws an Error that says why the file is not `expected`: the cause that require_data() finds,
  /// or else `reason`.
  [[noreturn]] void reject(std::string_view expected, std::string_view reason) const {
    require_data(expected);
    fail(expected, reason);
  }

 private:
  struct Unmap {
    std::size_t size;
    void operator()(std::byte* memory) const noexcept { ::munmap(memory, size); }
  };
  using Mapping = std::unique_ptr<std::byte, Unmap>;

  // A fault maps the 64 KiB around it, and every page size divides that.
  static constexpr std::uintptr_t granule = std::uintptr_t{1} << 16;

  static std::uintptr_t address_of(std::span<const std::byte> part) {
    return reinterpret_cast<std::uintptr_t>(part.data());
  }

  [[noreturn]] void fail(std::string_view expected, std::string_view reason) const {
    detail::fail("cannot read ", detail::quote(path_), " as ", expected, ": ", reason);
  }

  void read_whole(const detail::Descriptor& file) {
    for (;;) {
      const std::size_t size = copy_.size();
      copy_.resize(size + granule);
      const ssize_t count = ::read(file.get(), copy_.data() + size, granule);
      if (count < 0 && errno != EINTR) detail::fail_system("cannot read", path_);
      copy_.resize(size + static_cast<std::size_t>(std::max<ssize_t>(count, 0)));
      if (count == 0) return;
    }
  }

  // Clipped to the mapping, because releasing any other memory would erase it.
  void advise(std::span<const std::byte> part, int advice) const {
    if (!mapping_ || part.empty()) return;
    const std::uintptr_t base = address_of(bytes());
    const std::uintptr_t first = address_of(part);
    const std::uintptr_t begin = std::max(first / granule * granule, base);
    const std::uintptr_t end =
        std::min((first + part.size() + granule - 1) / granule * granule, base + bytes().size());
    if (begin < end) ::madvise(mapping_.get() + (begin - base), end - begin, advice);
  }

  std::string path_;
  detail::Descriptor file_;
  Mapping mapping_{nullptr, Unmap{0}};
  std::vector<std::byte> copy_;
};

}  // namespace llas
