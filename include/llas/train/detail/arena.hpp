/// @file
/// The memory of tensors during training. Each step frees and makes hundreds of them, and the
/// system's allocator would hand their pages back to the kernel and fault them in again.
#pragma once

#include <list>
#include <mutex>
#include <vector>

#include "llas/core/detail/range.hpp"
#include "llas/tensor/detail/storage.hpp"

namespace llas::detail {

/// Gives the lowest free range that fits, and joins neighbours as they are freed. Gradients thus
/// take the place of activations of any size, and what is held stays near the peak in use.
class Arena {
 public:
  /// While any copy of the result lives, large tensors come from the arena.
  static std::shared_ptr<void> use() {
    instance().add_users(1);
    return {nullptr, [](void* /*nothing*/) { instance().add_users(-1); }};
  }

 private:
  struct Chunk {
    AlignedPtr<std::byte> memory;
    std::vector<Range> free;  ///< In order, and never adjacent.
    std::size_t leases = 0;
  };

  /// Pages that are never reached cost nothing.
  static constexpr Index least_chunk_bytes = Index{64} << 20;

  static Arena& instance() {
    static auto* const arena =
        new Arena;  // never destroyed, as static objects may hold its tensors
    return *arena;
  }

  void add_users(int change) {
    const std::lock_guard lock(mutex_);
    users_ += change;
    training_allocator = users_ > 0 ? +[](Index bytes) { return instance().take(bytes); } : nullptr;
    if (users_ == 0) release_unused();
  }

  void release_unused() {
    chunks_.remove_if([](const Chunk& chunk) { return chunk.leases == 0; });
  }

  Storage take(Index bytes) {
    const auto [chunk, range] = find(round_up(bytes, cache_line_bytes));
    std::byte* const data = chunk->memory.get() + range.begin;
    return {data, {data, [this, lessor = chunk, leased = range](void* /*data*/) {
                     give_back(*lessor, leased);
                   }}};
  }

  std::pair<Chunk*, Range> find(Index bytes) {
    const std::lock_guard lock(mutex_);
    while (true) {
      for (Chunk& chunk : chunks_) {
        for (std::size_t i = 0; i < chunk.free.size(); ++i) {
          if (chunk.free[i].size() < bytes) continue;
          // So that giving back cannot fail.
          if (chunk.free.capacity() < chunk.leases + 2) chunk.free.reserve(2 * chunk.leases + 2);
          const Range leased{chunk.free[i].begin, chunk.free[i].begin + bytes};
          chunk.free[i].begin = leased.end;
          if (chunk.free[i].size() == 0)
            chunk.free.erase(chunk.free.begin() + static_cast<Index>(i));
          ++chunk.leases;
          return {&chunk, leased};
        }
      }
      release_unused();
      const Index size = at_least(bytes, least_chunk_bytes);
      chunks_.push_back({allocate_aligned<std::byte>(size), {{0, size}}});
    }
  }

  void give_back(Chunk& chunk, Range range) {
    const std::lock_guard lock(mutex_);
    auto next = chunk.free.begin();
    while (next != chunk.free.end() && next->end < range.begin) ++next;
    while (next != chunk.free.end() && next->begin <= range.end) {
      range = {at_most(range.begin, next->begin), at_least(range.end, next->end)};
      next = chunk.free.erase(next);
    }
    chunk.free.insert(next, range);
    if (--chunk.leases == 0 && users_ == 0) release_unused();
  }

  std::mutex mutex_;
  std::list<Chunk> chunks_;
  int users_ = 0;
};

}  // namespace llas::detail
