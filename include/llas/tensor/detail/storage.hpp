/// @file
/// The shared memory behind tensors.
#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>

#include "llas/core/detail/memory.hpp"
#include "llas/core/shape.hpp"

namespace llas::detail {

struct Storage {
  void* data = nullptr;
  std::shared_ptr<const void> owner;
};

/// Where this thread's large tensors come from while a TensorPool is in use.
struct StorageSource {
  virtual Storage take(Index bytes) = 0;
  virtual ~StorageSource() = default;
};
inline thread_local StorageSource* active_pool = nullptr;
inline constexpr Index least_pooled_bytes = Index{1} << 15;

/// Uninitialised memory that starts on a cache line.
[[gnu::noinline]] inline Storage allocate_storage(const Shape& shape, Index element_bytes) {
  constexpr Index address_space_bytes = Index{1} << 47;
  constexpr Index small_bytes = Index{1} << 20;
  const Index count = shape.numel();
  Index bytes = 0;
  if (__builtin_mul_overflow(count, element_bytes, &bytes) || bytes >= address_space_bytes) {
    fail("shape ", shape, " is too large for memory");
  }
  if (active_pool != nullptr && bytes >= least_pooled_bytes) return active_pool->take(bytes);
  if (bytes > small_bytes) {
    AlignedPtr<std::byte> memory = allocate_aligned<std::byte>(bytes);
    void* data = memory.get();
    return {data, std::move(memory)};
  }
  // One plain allocation holds the reference count too, and is far quicker than an aligned one.
  auto space = static_cast<std::size_t>(bytes + cache_line_bytes);
  auto memory = std::make_shared_for_overwrite<std::byte[]>(space);
  void* data = memory.get();
  std::align(cache_line_bytes, static_cast<std::size_t>(bytes), data, space);
  return {data, std::move(memory)};
}

}  // namespace llas::detail
