/// @file
/// A right-hand operand that is kept in the form that one kernel reads.
#pragma once

#include "llas/gemm/detail/driver.hpp"

namespace llas::detail {

/// Copies share the data, which never changes. The blocks lie in the order of their use.
template <class Out>
class PackedOperand {
 public:
  PackedOperand() = default;

  /// Keeps what `source`, which must pack, writes for `n` columns.
  PackedOperand(const MicroKernel<Out>& kernel, const PanelSource& source, Index n)
      : kernel_(kernel), k_(source.k), n_(n), depth_(source.depth) {
    if (k_ == 0 || n == 0) return;
    data_ = allocate_aligned<std::byte>(bytes());
    const int threads = threads_for(static_cast<double>(bytes()), tuning().grain.streamed_bytes);
    parallel_ranges(n, kernel.nr, threads, [&](Range share) {
      for (const Range rows : blocks({0, k_}, depth_)) {
        for (const Range cols : blocks(share, 4 * kernel.nr))  // few enough places to write at once
          source.fetch(rows, cols, at(rows, cols));
      }
    });
  }

  [[nodiscard]] Index rows() const { return k_; }
  [[nodiscard]] Index cols() const { return n_; }
  [[nodiscard]] Index depth() const { return depth_; }
  [[nodiscard]] Panels first_panel() const {
    return kernel_.panels(depth_, kernel_.nr, data_.get());
  }

  /// `a` must give the form that this operand's kernel reads.
  void multiply(const StripSource& a, const Output<Out>& out) const {
    if (data_ == nullptr || out.c.rows == 0 || out.alpha == Out{0}) return multiply_nothing(out);
    Driver<Out>{kernel_, a, Source(*this, out.c.rows), out}.run();
  }

  /// For a kernel that has its own place for the results: the blocks come without a C.
  void for_each_block(const StripSource& a, Range rows, Range cols,
                      FunctionRef<void(const BlockProduct<Out>&, BlockPlace)> visit) const {
    Out nowhere{};
    Driver<Out>{kernel_, a, Source(*this, rows.size()), {{&nowhere, rows.end, n_, 0, 0}}}
        .for_each_block({rows, cols, {0, k_}}, visit);
  }

 private:
  struct Source final : PanelSource {
    const PackedOperand& b;
    bool prefetches;

    Source(const PackedOperand& operand, Index rows_of_a)
        : PanelSource(operand.k_, operand.depth_, false), b(operand) {
      // A single strip reads B once, in order, and the CPU prefetches that by itself from any
      // cache.
      const Index cache = tuning().level2_bytes;
      prefetches = b.bytes() > (rows_of_a > b.kernel_.mr ? cache / 2 : 16 * cache);
    }
    Panels fetch(Range rows, Range cols, std::byte* /*scratch*/) const override {
      return b.kernel_.panels(rows.size(), cols.size(), b.at(rows, cols));
    }
    [[nodiscard]] PrefetchRange locate(Range rows, Range cols) const override {
      if (!prefetches) return {};
      return PrefetchRange::run(b.at(rows, cols), b.kernel_.packed_bytes(rows.size(), cols.size()));
    }
  };

  [[nodiscard]] Index bytes() const { return kernel_.packed_bytes(k_, n_); }
  [[nodiscard]] std::byte* at(Range rows, Range cols) const {
    return data_.get() + kernel_.packed_bytes(rows.begin, n_) +
           kernel_.packed_bytes(rows.size(), cols.begin);
  }

  MicroKernel<Out> kernel_{};
  Index k_ = 0;
  Index n_ = 0;
  Index depth_ = 0;
  std::shared_ptr<std::byte> data_;
};

}  // namespace llas::detail
