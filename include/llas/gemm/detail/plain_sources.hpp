/// @file
/// Plain matrices as the driver's operands, and when it pays to pack them.
#pragma once

#include "llas/gemm/detail/driver.hpp"
#include "llas/kernels/gemm/plain.hpp"

namespace llas::detail {

/// How B comes to the tiles.
struct PanelPolicy {
  Index depth;
  bool packs;
  bool prefetches;
};

template <class T>
PanelPolicy packing_policy(const PlainKernel<T>& kernel, const MatrixRef<const T>& b) {
  return {block_depth(kernel, b.rows), true, b.bytes() > tuning().level2_bytes / 2};
}

template <class T>
PrefetchRange memory_of(const MatrixRef<const T>& x) {
  const MatrixRef<const T> rows = x.has_dense_rows() ? x : x.transposed();
  return {as_bytes(rows.data), rows.cols * bytes_of<T>, rows.rows, rows.row_stride * bytes_of<T>};
}

/// A matrix as B.
template <class T>
class MatrixPanels final : public PanelSource {
 public:
  MatrixPanels(const PlainKernel<T>& kernel, const MatrixRef<const T>& b, PanelPolicy policy)
      : PanelSource(b.rows, policy.depth, policy.packs),
        kernel_(kernel),
        b_(b),
        prefetches_(policy.prefetches) {}
  MatrixPanels(const PlainKernel<T>& kernel, const MatrixRef<const T>& b)
      : MatrixPanels(kernel, b, packing_policy(kernel, b)) {}

  Panels fetch(Range rows, Range cols, std::byte* scratch) const override {
    const MatrixRef<const T> block = b_.block(rows, cols);
    return packs ? kernel_.pack(block, scratch) : kernel_.pack_tail(block, scratch);
  }

  [[nodiscard]] PrefetchRange locate(Range rows, Range cols) const override {
    return prefetches_ ? memory_of(b_.block(rows, cols)) : PrefetchRange{};
  }

 private:
  const PlainKernel<T>& kernel_;
  MatrixRef<const T> b_;
  bool prefetches_;
};

/// Tiles read A where it lies, unless it is large and each k would cost a cache line, or many
/// passes over it would each come from beyond the second-level cache.
template <class T>
bool copying_a_pays(const PlainKernel<T>& kernel, const MatrixRef<const T>& a, Index n,
                    Index depth) {
  const Tuning& table = tuning();
  if (a.is_conjugated()) return true;
  if (!a.has_dense_rows())
    return a.rows > 2 * kernel.mr && depth * a.col_stride * bytes_of<T> > table.level2_bytes / 8;
  return table.copies_large_a && a.rows * depth * bytes_of<T> > table.level2_bytes &&
         n >= 8 * block_width(kernel, a.rows, depth);
}

/// A matrix as the A of a product with `n` columns in blocks of `depth`.
template <class T>
MatrixStrips<T> plain_strips(const PlainKernel<T>& kernel, const MatrixRef<const T>& a, Index n,
                             Index depth) {
  return {kernel, a, copying_a_pays(kernel, a, n, depth)};
}

}  // namespace llas::detail
