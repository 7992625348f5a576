// Memory that ends at an unmapped page, so that reaching past an operand crashes in any build.
#pragma once

#include <sys/mman.h>
#include <unistd.h>

#include <memory>
#include <new>
#include <span>

#include "llas/core/types.hpp"

namespace testing {

/// `count` zeros. Pages take memory only once they are touched, so the array may be huge.
template <class T>
class Guarded {
 public:
  explicit Guarded(llas::Index count) {
    const auto page = static_cast<std::size_t>(sysconf(_SC_PAGESIZE));
    const std::size_t usable = (count * sizeof(T) + page - 1) / page * page;
    void* start = mmap(nullptr, usable + page, PROT_READ | PROT_WRITE,
                       MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    if (start == MAP_FAILED) throw std::bad_alloc();
    mapping_.reset(start, [=](void* memory) { munmap(memory, usable + page); });
    char* const end = static_cast<char*>(start) + usable;
    if (mprotect(end, page, PROT_NONE) != 0) throw std::bad_alloc();
    elements_ = {reinterpret_cast<T*>(end) - count, static_cast<std::size_t>(count)};
  }

  [[nodiscard]] T* data() const { return elements_.data(); }
  [[nodiscard]] std::span<T> span() const { return elements_; }
  T& operator[](llas::Index index) const { return elements_[index]; }

 private:
  std::shared_ptr<void> mapping_;
  std::span<T> elements_;
};

}  // namespace testing
