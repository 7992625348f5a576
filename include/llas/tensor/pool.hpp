/// @file
/// Reuse of the memory of tensors that come and go.
#pragma once

#include <mutex>
#include <utility>

#include "llas/tensor/detail/storage.hpp"

namespace llas {
namespace detail {

class FreeBlocks : public StorageSource, public std::enable_shared_from_this<FreeBlocks> {
 public:
  Storage take(Index bytes) override {
    Block block = take_free(bytes);
    if (!block.memory) block = {allocate_aligned<std::byte>(bytes), bytes};
    std::byte* const data = block.memory.get();
    return {data, std::make_shared<Lease>(weak_from_this(), std::move(block))};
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
    const std::lock_guard lock(mutex_);
    for (std::size_t i = count_; i-- > 0;) {
      if (free_[i].bytes >= bytes && free_[i].bytes / 4 <= bytes) return remove(i);
    }
    return {};
  }

  void give_back(Block block) {
    const std::lock_guard lock(mutex_);
    if (count_ == most_blocks) remove(0);
    free_[count_++] = std::move(block);
  }

  Block remove(std::size_t index) {
    Block removed = std::move(free_[index]);
    for (--count_; index < count_; ++index) free_[index] = std::move(free_[index + 1]);
    return removed;
  }

  std::mutex mutex_;
  Block free_[most_blocks];  // oldest first; an array, so that giving back cannot fail
  std::size_t count_ = 0;
};

}  // namespace detail

/// Keeps the memory of large tensors that have died, for the next ones. Code that makes the same
/// tensors again and again then neither allocates nor faults in pages. Copies share the memory, any
/// number of threads may use one pool, and its tensors may outlive it.
class TensorPool {
 public:
  /// While it lives, the tensors that this thread makes come from a pool.
  class Scope {
   public:
    /// Starts to use `pool`.
    explicit Scope(const TensorPool& pool)
        : blocks_(pool.blocks_), previous_(std::exchange(detail::active_pool, blocks_.get())) {}
    Scope(const Scope&) = delete;
    Scope& operator=(const Scope&) = delete;
    ~Scope() { detail::active_pool = previous_; }

   private:
    std::shared_ptr<detail::FreeBlocks> blocks_;
    detail::StorageSource* previous_;
  };

 private:
  std::shared_ptr<detail::FreeBlocks> blocks_ = std::make_shared<detail::FreeBlocks>();
};

}  // namespace llas
