/// @file
/// A whole file as read-only bytes, whose memory can be handed back piece by piece.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "llas/core/detail/warnings.hpp"

LLAS_BEGIN_QUIET

#include "llas/io/detail/file.hpp"
#include "llas/io/input_file.hpp"
#include "llas/io/text.hpp"

namespace llas {

/// A file mapped into memory. The mapping shows whatever another program later writes into the
/// file, and the system ends a program that touches a page which the file has lost; the reads of an
/// InputFile have neither hazard. A loader that calls prefetch() before it uses a part, and
/// release() afterwards, holds only that part in memory. What cannot be mapped is read whole.
class MappedFile : public InputFile {
 public:
  /// Opens and maps `path`.
  explicit MappedFile(std::string path) : MappedFile(InputFile(std::move(path))) {}

  /// Maps a file that is already open.
  explicit MappedFile(InputFile file) : InputFile(std::move(file)) {
    if (std::byte* memory = system_file().map(0, size(), /*writable=*/false)) {
      mapping_ = Mapping(memory, Unmap{size()});
    } else {
      copy_.resize(size());
      read_into(0, copy_);
    }
  }

  /// The contents. They stay at one address when the object is moved.
  [[nodiscard]] std::span<const std::byte> bytes() const& {
    if (mapping_) return {mapping_.get(), mapping_.get_deleter().size};
    return copy_;
  }

  /// The contents as characters.
  [[nodiscard]] std::string_view text() const& { return detail::as_text(bytes()); }

  /// @{
  /// A temporary's contents die with it.
  void bytes() const&& = delete;
  void text() const&& = delete;
  /// @}

  /// Maps the pages of `part` in one step, which is cheaper than a fault for every few pages.
  void prefetch(std::span<const std::byte> part) const { detail::prefetch_pages(pages_of(part)); }

  /// Takes the pages of `part` out of the process's memory. They come back if they are read again.
  void release(std::span<const std::byte> part) const { detail::release_pages(pages_of(part)); }

  /// Maps `part` again, for the caller alone. Writes stay in memory and release() does not undo
  /// them. The mapping lasts as long as the pointer, which is null if there can be none.
  [[nodiscard]] std::shared_ptr<std::byte> map_privately(std::span<const std::byte> part) const {
    const std::uintptr_t offset = address_of(part) - address_of(bytes());
    if (!mapping_ || part.empty() || offset >= bytes().size() ||
        part.size() > bytes().size() - offset) {
      return nullptr;
    }
    const std::size_t lead = offset % granule;
    std::byte* memory = system_file().map(offset - lead, lead + part.size(), /*writable=*/true);
    if (memory == nullptr) return nullptr;
    const std::shared_ptr<std::byte> whole(memory, Unmap{lead + part.size()});
    return {whole, whole.get() + lead};
  }

 private:
  struct Unmap {
    std::size_t size;
    void operator()(std::byte* memory) const noexcept { detail::unmap({memory, size}); }
  };
  using Mapping = std::unique_ptr<std::byte, Unmap>;

  // A fault maps the 64 KiB around it, every page size divides that, and Windows maps from its
  // multiples.
  static constexpr std::uintptr_t granule = std::uintptr_t{1} << 16;

  static std::uintptr_t address_of(std::span<const std::byte> part) {
    return reinterpret_cast<std::uintptr_t>(part.data());
  }

  // Clipped to the mapping, because releasing any other memory would erase it.
  [[nodiscard]] std::span<std::byte> pages_of(std::span<const std::byte> part) const {
    if (!mapping_ || part.empty()) return {};
    const std::uintptr_t base = address_of(bytes());
    const std::uintptr_t first = address_of(part);
    const std::uintptr_t begin = std::max(first / granule * granule, base);
    const std::uintptr_t end =
        std::min((first + part.size() + granule - 1) / granule * granule, base + bytes().size());
    if (begin >= end) return {};
    return {mapping_.get() + (begin - base), end - begin};
  }

  Mapping mapping_{nullptr, Unmap{0}};
  std::vector<std::byte> copy_;
};

}  // namespace llas

LLAS_END_QUIET
