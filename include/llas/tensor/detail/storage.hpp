/// @file
/// The shared memory behind tensors.
#pragma once

#include <atomic>
#include <cstddef>
#include <cstdint>
#include <memory>

#include "llas/core/shape.hpp"
#include "llas/tensor/detail/free_blocks.hpp"

namespace llas::detail {

/// Where this thread's large tensors come from while a TensorPool is in use.
inline thread_local FreeBlocks* active_pool = nullptr;

/// Where they come from while a model is being trained.
inline std::atomic<Storage (*)(Index bytes)> training_allocator{nullptr};

/// Where they come from otherwise. The system's allocator would hand their pages back to the
/// kernel, and faulting those in again takes longer than most operations do.
inline FreeBlocks& default_pool() {
  constexpr Retention bounded{.most_bytes = 128 << 20, .spare_bytes = 8 << 20, .oversize = 1.125};
  // It is never destroyed, as the destructor of a static object may still make tensors.
  static const auto* const pool =
      new std::shared_ptr(std::make_shared<FreeBlocks>(Retention{bounded}));
  return **pool;
}

/// Uninitialised memory that starts on a cache line.
[[gnu::noinline]] inline Storage allocate_storage(const Shape& shape, Index element_bytes) {
  constexpr Index address_space_bytes = Index{1} << 47;
  constexpr Index least_pooled_bytes = Index{1} << 15;
  const Index count = shape.numel();
  Index bytes = 0;
  if (__builtin_mul_overflow(count, element_bytes, &bytes) || bytes >= address_space_bytes) {
    fail("shape ", shape, " is too large for memory");
  }
  if (bytes >= least_pooled_bytes) {
    if (active_pool != nullptr) return active_pool->take(bytes);
    const auto allocate = training_allocator.load();
    return allocate != nullptr ? allocate(bytes) : default_pool().take(bytes);
  }
  // One plain allocation holds the reference count too, and is far quicker than an aligned one.
  auto space = static_cast<std::size_t>(bytes + cache_line_bytes);
  auto memory = std::make_shared_for_overwrite<std::byte[]>(space);
  void* data = memory.get();
  std::align(cache_line_bytes, static_cast<std::size_t>(bytes), data, space);
  return {data, std::move(memory)};
}

}  // namespace llas::detail
