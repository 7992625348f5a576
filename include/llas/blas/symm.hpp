/// @file
/// The product with a symmetric matrix: gemm, with the missing triangle filled in while packing.
#pragma once

#include "llas/blas/gemm.hpp"

namespace llas {
namespace detail {

/// Writes out a block of the symmetric matrix whose lower triangle `lower` shows.
template <class T>
void expand_symmetric(const MatrixRef<const T>& lower, Range rows, Range cols, T* to,
                      Index to_stride) {
  const MatrixRef<const T> upper = lower.transposed();
  for (const Range strip : blocks(rows, 16)) {
    const auto clamped = [&](Index col) {
      return col < cols.begin ? cols.begin : at_most(col, cols.end);
    };
    const Range diagonal{clamped(strip.begin), clamped(strip.end)};
    const auto target = [&](Index row, Index col) {
      return to + (row - rows.begin) * to_stride + (col - cols.begin);
    };
    const auto copy = [&](const MatrixRef<const T>& from, Range part) {
      if (part.size() == 0) return;
      plain_kernel<T>().copy(from.block(strip, part), target(strip.begin, part.begin), to_stride);
    };
    copy(lower, {cols.begin, diagonal.begin});
    copy(upper, {diagonal.end, cols.end});
    for (Index i = strip.begin; i < strip.end; ++i) {
      for (Index j = diagonal.begin; j < diagonal.end; ++j) {
        *target(i, j) = j <= i ? lower(i, j) : upper(i, j);
      }
    }
  }
}

/// A symmetric matrix as B.
template <class T>
class SymmetricPanels final : public PanelSource {
 public:
  explicit SymmetricPanels(const MatrixRef<const T>& lower)
      : PanelSource(lower.rows, block_depth(plain_kernel<T>(), lower.rows)), lower_(lower) {}

  Panels fetch(Range rows, Range cols, std::byte* scratch) const override {
    const PlainKernel<T>& kernel = plain_kernel<T>();
    for (const Range panel : blocks(cols, kernel.nr)) {
      T* to = reinterpret_cast<T*>(scratch) + (panel.begin - cols.begin) * rows.size();
      const Index width = kernel.padded_cols(panel.size());
      if (width != panel.size()) scale_matrix(row_major(to, rows.size(), width, width), T{0});
      expand_symmetric(lower_, rows, panel, to, width);
    }
    return kernel.panels(rows.size(), cols.size(), scratch);
  }

 private:
  MatrixRef<const T> lower_;
};

/// The product of `general` and the symmetric matrix on its `side`.
template <class T>
void multiply_symmetric(Side side, const MatrixRef<const T>& lower,
                        const MatrixRef<const T>& general, const Output<T>& out) {
  const PlainKernel<T>& kernel = plain_kernel<T>();
  if (side == Side::left) {
    const auto expand = [&](Range rows, Range depth, T* to, Index to_stride) {
      expand_symmetric(lower, rows, depth, to, to_stride);
    };
    Driver<T>{kernel, ComputedStrips<T>(expand), MatrixPanels<T>(kernel, general), out}.run();
  } else {
    const SymmetricPanels<T> b(lower);
    Driver<T>{kernel, plain_strips(kernel, general, lower.cols, b.depth), b, out}.run();
  }
}

}  // namespace detail

/// C = alpha·A·B + beta·C (left) or alpha·B·A + beta·C (right), where A is symmetric, and B and C
/// are m × n.
template <Scalar T>
void symm(Side side, Uplo uplo, Index m, Index n, Coefficient<T> alpha, const T* a, Index lda,
          const T* b, Index ldb, Coefficient<T> beta, T* c, Index ldc) {
  const Index order = side == Side::left ? m : n;
  detail::check_size("symm", "m", m);
  detail::check_size("symm", "n", n);
  detail::check_leading("symm", "lda", lda, order);
  detail::check_leading("symm", "ldb", ldb, n);
  detail::check_leading("symm", "ldc", ldc, n);
  if (m == 0 || n == 0) return;
  detail::check_not_null("symm", c);
  if (alpha == T{0}) return detail::scale_matrix<T>(detail::row_major(c, m, n, ldc), beta);
  detail::check_not_null("symm", a, b);
  const detail::Footprint result = detail::footprint(c, m, n, ldc);
  const detail::TriangleFootprint stored{detail::footprint(a, order, order, lda),
                                         uplo == Uplo::lower};
  detail::check_apart("symm", "C and A", stored, result);
  detail::check_apart("symm", "C and B", result, detail::footprint(b, m, n, ldb));
  if (detail::cblas::symm<T>(side, uplo, m, n, alpha, a, lda, b, ldb, beta, c, ldc)) {
    return;
  }
  detail::multiply_symmetric<T>(side, detail::op(uplo == Uplo::upper, a, order, order, lda),
                                detail::row_major(b, m, n, ldb),
                                {detail::row_major(c, m, n, ldc), alpha, beta});
}

}  // namespace llas
