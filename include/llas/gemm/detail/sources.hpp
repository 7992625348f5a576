/// @file
/// How the driver gets its operands: a block at a time, in the form that its kernel reads.
#pragma once

#include "llas/kernels/gemm/kernel.hpp"

namespace llas::detail {

/// The most rows of A that are packed at a time (MC).
inline constexpr Index most_packed_rows = 1020;

/// Hands out A.
class StripSource {
 public:
  bool packs = true;                   ///< Whether `fetch` needs scratch memory.
  Index most_rows = most_packed_rows;  ///< In a block. B is fetched again for each.
  Index row_cost = 8;                  ///< Of fetching an element, in multiply-adds.
  /// What an element costs beyond that, even if it is packed once for all threads.
  Index foreign_row_cost = 0;

  /// Says that the layer before has left each thread a run of A's rows in its own cache.
  void lies_with_threads() { foreign_row_cost = 120; }

  virtual ~StripSource() = default;

  /// The block of those rows and that run of k. `scratch` has a row every `row_stride` bytes.
  virtual Strips fetch(Range rows, Range depth, std::byte* scratch, Index row_stride) const = 0;
};

/// Hands out B.
class PanelSource {
 public:
  Index k;
  Index depth;  ///< The rows in a block (KC); the last may have fewer.
  bool packs;   ///< Whether `fetch` writes the whole block, as `pack_rhs` does.

  PanelSource(Index rows, Index block_rows, bool packs_blocks = true)
      : k(rows), depth(block_rows), packs(packs_blocks) {}
  virtual ~PanelSource() = default;

  /// The block of those rows and columns. `cols` starts at a whole panel. `scratch` has room for
  /// the block if the source packs, and otherwise for one panel.
  virtual Panels fetch(Range rows, Range cols, std::byte* scratch) const = 0;

  /// The memory that `fetch` will read, to be prefetched during the block before.
  [[nodiscard]] virtual PrefetchRange locate(Range /*rows*/, Range /*cols*/) const { return {}; }
};

/// A matrix as A: packed by a kernel, or else read where it lies.
template <class Lhs>
class MatrixStrips final : public StripSource {
 public:
  template <class Rhs, class Out>
  MatrixStrips(const Kernel<Lhs, Rhs, Out>& kernel, const MatrixRef<const Lhs>& a,
               bool packs_a = true)
      : a_(a), pack_(kernel.pack_lhs), step_bytes_(kernel.lhs_step_bytes) {
    packs = packs_a;
    if (!a.has_dense_rows()) row_cost = 64;
  }

  Strips fetch(Range rows, Range depth, std::byte* scratch, Index row_stride) const override {
    if (!packs) return strips_of(a_.block(rows, depth));
    pack_(a_.block(rows, depth), scratch, row_stride);
    return {scratch, row_stride, step_bytes_};
  }

 private:
  MatrixRef<const Lhs> a_;
  void (*pack_)(const MatrixRef<const Lhs>&, std::byte*, Index);
  Index step_bytes_;
};

/// An A whose rows a function writes out on demand, such as the windows of a convolution.
template <class T>
class ComputedStrips final : public StripSource {
 public:
  using Write = FunctionRef<void(Range rows, Range depth, T* to, Index to_stride)>;

  explicit ComputedStrips(Write write) : write_(write) {}

  Strips fetch(Range rows, Range depth, std::byte* scratch, Index row_stride) const override {
    write_(rows, depth, reinterpret_cast<T*>(scratch), row_stride / bytes_of<T>);
    return {scratch, row_stride, bytes_of<T>};
  }

 private:
  Write write_;
};

}  // namespace llas::detail
