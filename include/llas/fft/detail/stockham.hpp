/// @file
/// Transforms of a length with small prime factors, several at a time.
#pragma once

#include <vector>

#include "llas/core/detail/memory.hpp"
#include "llas/cpu/threads.hpp"
#include "llas/fft/detail/roots.hpp"
#include "llas/kernels/vector/fft.hpp"

namespace llas::detail {

/// Whether no prime factor of `n` exceeds `largest`.
inline bool is_smooth(Index n, Index largest = largest_radix) {
  for (Index factor = 2; factor <= largest && n > 1; ++factor) {
    while (n % factor == 0) n /= factor;
  }
  return n == 1;
}

inline int fft_threads(Index elements) {
  return threads_for(static_cast<double>(elements), tuning().grain.costly_elements);
}

template <ComplexOfReal T>
class Stockham {
 public:
  explicit Stockham(Index n) : length_(n) {
    roots_.reserve(n + Index{64} * largest_radix);  // so that the passes' pointers stay valid
    for (Index length = n; length > 1;) {
      int radix = length % 4 == 0 ? 4 : 2;
      while (length % radix != 0) ++radix;
      const T* const first = roots_.data() + roots_.size();
      passes_.push_back({radix, length, first, first + radix});
      for (int k = 0; k < radix; ++k) roots_.push_back(unit_root<T>(k, radix));
      for (Index p = 0; p < length / radix; ++p) {
        for (int k = 1; k < radix; ++k) roots_.push_back(unit_root<T>(p * k, length));
      }
      length /= radix;
    }
  }
  Stockham(const Stockham&) = delete;
  Stockham& operator=(const Stockham&) = delete;
  ~Stockham() = default;

  [[nodiscard]] Index length() const { return length_; }
  [[nodiscard]] Index bytes() const { return std::ssize(roots_) * bytes_of<T>; }

  /// The transforms in a block: at least two cache lines of them, and more while it stays in the
  /// first-level cache.
  [[nodiscard]] Index block_width() const {
    constexpr Index pair_of_lines = 2 * cache_line_bytes;
    return at_most(at_least(12 * kilobyte / (length_ * pair_of_lines), 1), 4) * pair_of_lines /
           bytes_of<T>;
  }

  /// Runs the part of `all` that is block number `index`.
  void run_block(FftBlock<T> all, Index index) const {
    const Index first = index * block_width();
    all.passes = passes_.data();
    all.pass_count = std::ssize(passes_);
    all.length = length_;
    all.count = at_most(block_width(), all.count - first);
    all.from.data += first * all.from.gap;
    all.to.data += first * all.to.gap;
    if (all.coarse != nullptr) all.coarse += index * length_;
    const Scratch<T> scratch(2 * length_ * block_width());
    LLAS_DISPATCH(fft_block<T>)(all, scratch.data());
  }

  void run(const FftBlock<T>& all, int threads) const {
    parallel_for(ceil_div(all.count, block_width()), threads,
                 [&](Index index) { run_block(all, index); });
  }

 private:
  Index length_;
  std::vector<T> roots_;
  std::vector<FftPass<T>> passes_;
};

}  // namespace llas::detail
