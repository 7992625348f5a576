/// @file
/// Aligned allocation, and per-thread scratch that is reused from call to call.
#pragma once

#include <cstddef>
#include <memory>
#include <new>
#include <vector>

#ifdef __linux__
#include <sys/mman.h>
#endif

#include "llas/core/detail/per_thread.hpp"
#include "llas/core/types.hpp"

namespace llas::detail {

struct AlignedDelete {
  std::align_val_t alignment{};
  void operator()(void* memory) const noexcept { ::operator delete(memory, alignment); }
};

/// Owns uninitialised elements that start on a cache line.
template <class T>
using AlignedPtr = std::unique_ptr<T, AlignedDelete>;

template <class T>
AlignedPtr<T> allocate_aligned(Index count) {
  constexpr std::size_t huge_page_bytes = std::size_t{2} << 20;
  const std::size_t bytes = static_cast<std::size_t>(count) * sizeof(T);
  const bool huge = bytes >= huge_page_bytes;
  const std::align_val_t alignment{huge ? huge_page_bytes : cache_line_bytes};
  void* memory = ::operator new(bytes, alignment);
#ifdef __linux__
  // Huge pages save 511 of 512 page faults and TLB entries. A refusal costs only speed.
  if (huge) madvise(memory, bytes - bytes % huge_page_bytes, MADV_HUGEPAGE);
#endif
  return AlignedPtr<T>(static_cast<T*>(memory), AlignedDelete{alignment});
}

/// The buffers of one thread, one for each depth of nested Scratch objects.
class ScratchStack {
 public:
  static ScratchStack& of_this_thread() { return per_thread<ScratchStack>(); }

  void* push(Index bytes) {
    if (depth_ == levels_.size() || levels_[depth_].bytes < bytes) grow(bytes);
    return levels_[depth_++].memory.get();
  }

  void pop() noexcept {
    if (levels_[--depth_].bytes > most_kept_bytes) [[unlikely]]
      release();
  }

  [[nodiscard]] Index bytes_held() const {
    Index total = 0;
    for (const Level& level : levels_) total += level.bytes;
    return total;
  }

 private:
  /// Above any block. Only a freak shape asks for more, such as a row of millions of elements.
  static constexpr Index most_kept_bytes = 10 << 20;

  struct Level {
    AlignedPtr<std::byte> memory;
    Index bytes = 0;
  };

  [[gnu::noinline]] void grow(Index bytes) {
    if (depth_ == levels_.size()) levels_.emplace_back();
    levels_[depth_] = Level{allocate_aligned<std::byte>(bytes), bytes};
  }

  [[gnu::noinline]] void release() noexcept { levels_[depth_] = {}; }

  std::vector<Level> levels_;
  std::size_t depth_ = 0;
};

/// Uninitialised working memory for one scope. The thread keeps it afterwards, so a warm call
/// allocates nothing; ask only for amounts that block sizes bound.
template <class T>
class Scratch {
 public:
  explicit Scratch(Index count) : data_(static_cast<T*>(stack_->push(count * bytes_of<T>))) {}
  Scratch(const Scratch&) = delete;
  Scratch& operator=(const Scratch&) = delete;
  ~Scratch() { stack_->pop(); }

  [[nodiscard]] T* data() const { return data_; }

 private:
  ScratchStack* stack_ = &ScratchStack::of_this_thread();
  T* data_;
};

}  // namespace llas::detail
