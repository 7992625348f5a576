/// @file
/// The memory of tensors that have died, kept for the next ones.
#pragma once

#include <limits>
#include <memory>
#include <mutex>
#include <utility>

#include "llas/core/detail/memory.hpp"

namespace llas::detail {

struct Storage {
  void* data = nullptr;
  std::shared_ptr<const void> owner;
};

/// How much memory a FreeBlocks may hold on to.
struct Retention {
  Index most_bytes = std::numeric_limits<Index>::max();
  /// What stays when no block fits a request, and so the most that is added to the peak.
  Index spare_bytes = std::numeric_limits<Index>::max();
  /// The largest block that a request takes, as a multiple of its size.
  double oversize = 4;
};

/// No thread ever waits for it: one that finds it busy goes to the system's allocator. A forked
/// child, which may inherit it locked, does the same.
class FreeBlocks : public std::enable_shared_from_this<FreeBlocks> {
 public:
  explicit FreeBlocks(Retention retention) : retention_(retention) {}

  Storage take(Index bytes) {
    Block block = take_free(bytes);
    if (!block.memory) block = {allocate_aligned<std::byte>(bytes), bytes};
    std::byte* const data = block.memory.get();
    return {data, std::make_shared<Lease>(weak_from_this(), std::move(block))};
  }

  [[nodiscard]] Index bytes_held() {
    const std::lock_guard lock(mutex_);
    return bytes_;
  }

 private:
  struct Block {
    AlignedPtr<std::byte> memory;
    Index bytes = 0;
  };

  struct Lease {
    std::weak_ptr<FreeBlocks> pool;
    Block block;

    Lease(std::weak_ptr<FreeBlocks> owner, Block leased)
        : pool(std::move(owner)), block(std::move(leased)) {}
    ~Lease() {
      if (const auto owner = pool.lock()) owner->give_back(std::move(block));
    }
  };

  static constexpr std::size_t most_blocks = 32;

  /// The block that was freed last among those that fit, as it is the likeliest to be in cache.
  Block take_free(Index bytes) {
    const std::unique_lock lock(mutex_, std::try_to_lock);
    if (!lock) return {};
    const auto largest = static_cast<Index>(retention_.oversize * static_cast<double>(bytes));
    for (std::size_t i = count_; i-- > 0;) {
      if (free_[i].bytes >= bytes && free_[i].bytes <= largest) return remove(i);
    }
    while (bytes_ > retention_.spare_bytes) remove(0);
    return {};
  }

  void give_back(Block block) {
    const std::unique_lock lock(mutex_, std::try_to_lock);
    if (!lock || block.bytes > retention_.most_bytes) return;
    while (count_ == most_blocks || bytes_ > retention_.most_bytes - block.bytes) remove(0);
    bytes_ += block.bytes;
    free_[count_++] = std::move(block);
  }

  Block remove(std::size_t index) {
    Block removed = std::move(free_[index]);
    for (--count_; index < count_; ++index) free_[index] = std::move(free_[index + 1]);
    bytes_ -= removed.bytes;
    return removed;
  }

  Retention retention_;
  std::mutex mutex_;
  Block free_[most_blocks];  // oldest first; an array, so that giving back cannot fail
  std::size_t count_ = 0;
  Index bytes_ = 0;
};

}  // namespace llas::detail
