/// @file
/// Reuse of the memory of tensors that come and go.
#pragma once

#include <memory>
#include <utility>

#include "llas/tensor/detail/storage.hpp"

namespace llas {

/// Keeps the memory of large tensors that have died, for the next ones, beyond the bounded amount
/// that llas keeps anyway. Code that makes the same tensors again and again then never faults in
/// pages. Copies share the memory, any number of threads may use one pool, and its tensors may
/// outlive it.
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
    detail::FreeBlocks* previous_;
  };

 private:
  std::shared_ptr<detail::FreeBlocks> blocks_ =
      std::make_shared<detail::FreeBlocks>(detail::Retention{});
};

}  // namespace llas
