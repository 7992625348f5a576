/// @file
/// A right-hand operand that is packed once and multiplied many times, such as a layer's weights.
#pragma once

#include "llas/blas/gemm.hpp"

namespace llas {

template <Scalar T>
class PackedMatrix;

namespace detail {
template <class T>
void multiply_packed(const Product<T>& product, const PackedMatrix<T>& b, BlockDone done,
                     const LeftOperand<T>& left = {});
}  // namespace detail

/// A copy of op(B) in the order in which this CPU's kernels read it. Copies of the object share the
/// data, which never changes, so any number of threads may use it.
template <Scalar T>
class PackedMatrix {
 public:
  /// A matrix with no rows or columns.
  PackedMatrix() = default;

  /// Packs op(B), which is k × n. A linear layer's (outputs, inputs) weights need `trans`.
  PackedMatrix(bool trans, Index k, Index n, const T* b, Index ldb) : k_(k), n_(n) {
    detail::check_size("PackedMatrix", "k", k);
    detail::check_size("PackedMatrix", "n", n);
    detail::check_leading("PackedMatrix", "ldb", ldb, trans ? k : n);
    if (k == 0 || n == 0) return;
    detail::check_not_null("PackedMatrix", b);

    const detail::GemmKernels<T>& kernels = detail::gemm_kernels<T>();
    const auto view = detail::view_of(trans, b, ldb);
    padded_cols_ = kernels.packed_size(1, n);
    data_ = detail::allocate_aligned<T>(k * padded_cols_);
    const Index depth = detail::block_depth<T>(k);
    const Index width = 4 * kernels.tile_cols;  // few enough places to write at once
    const int threads = detail::threads_for_product<T>(1, n, k);
    detail::parallel_ranges(n, kernels.tile_cols, threads, [&](detail::Range share) {
      for (const detail::Range rows : detail::blocks({0, k}, depth)) {
        for (const detail::Range cols : detail::blocks(share, width)) {
          kernels.pack(rows.size(), cols.size(), view.from(rows.begin, cols.begin),
                       data_.get() + offset_of(rows, cols));
        }
      }
    });
  }

  /// k, the rows of op(B).
  [[nodiscard]] Index rows() const { return k_; }
  /// n, the columns of op(B).
  [[nodiscard]] Index cols() const { return n_; }

 private:
  friend void detail::multiply_packed<T>(const detail::Product<T>& product, const PackedMatrix& b,
                                         detail::BlockDone done,
                                         const detail::LeftOperand<T>& left);

  /// Blocks lie in the order of their use.
  [[nodiscard]] Index offset_of(detail::Range rows, detail::Range cols) const {
    return rows.begin * padded_cols_ + cols.begin * rows.size();
  }

  Index k_ = 0;
  Index n_ = 0;
  Index padded_cols_ = 0;
  std::shared_ptr<T> data_;
};

namespace detail {

template <class T>
void multiply_packed(const Product<T>& product, const PackedMatrix<T>& b, BlockDone done,
                     const LeftOperand<T>& left) {
  if (!reads_operands(product)) return multiply_views<T>(product, {}, done);
  const GemmKernels<T>& kernels = gemm_kernels<T>();
  const auto fetch = [&](Range rows, Range cols, T* /*scratch*/) {
    return kernels.packed(rows.size(), cols.size(), b.data_.get() + b.offset_of(rows, cols));
  };
  const auto locate = [&](Range rows, Range cols) {
    return Upcoming::run(b.data_.get() + b.offset_of(rows, cols),
                         kernels.packed_size(rows.size(), cols.size()) * bytes_of<T>);
  };
  const Index depth = block_depth<T>(product.k);
  PanelSource<T> source{depth, block_width<T>(product.m, depth, kernels.tile_cols), fetch, false};
  // A single strip reads B once, in order, and the CPU prefetches that by itself from any cache.
  const Index near_bytes = product.m > kernels.tile_rows ? level2_bytes() / 2 : 16 * level2_bytes();
  if (b.k_ * b.n_ * bytes_of<T> > near_bytes) source.locate = locate;
  multiply<T>(product, source, done, left);
}

}  // namespace detail

/// C = alpha·op(A)·B + beta·C for a packed B, where op(A) is m × `b.rows()`.
template <Scalar T>
void gemm(bool trans_a, Index m, Coefficient<T> alpha, const T* a, Index lda,
          const PackedMatrix<T>& b, Coefficient<T> beta, T* c, Index ldc) {
  detail::multiply_packed(
      detail::checked_product("gemm", trans_a, m, b.cols(), b.rows(), alpha, a, lda, beta, c, ldc),
      b, {});
}

/// gemm for a packed B, followed by `epilogue`.
template <Real T>
void gemm(bool trans_a, Index m, Coefficient<T> alpha, const T* a, Index lda,
          const PackedMatrix<T>& b, Coefficient<T> beta, T* c, Index ldc,
          const Epilogue<std::type_identity_t<T>>& epilogue) {
  detail::multiply_fused(
      detail::checked_product("gemm", trans_a, m, b.cols(), b.rows(), alpha, a, lda, beta, c, ldc),
      epilogue, [&](const detail::Product<T>& fused, detail::BlockDone done) {
        detail::multiply_packed(fused, b, done);
      });
}

}  // namespace llas
