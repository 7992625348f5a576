/// @file
/// The product with a symmetric matrix: gemm, with the missing triangle filled in while packing.
#pragma once

#include "llas/blas/gemm.hpp"

namespace llas {
namespace detail {

/// Writes out a block of the symmetric matrix whose lower triangle `lower` shows.
template <class T>
void expand_symmetric(const MatrixView<T>& lower, Range rows, Range cols, T* to, Index to_stride) {
  const GemmKernels<T>& kernels = gemm_kernels<T>();
  const MatrixView<T> upper = lower.transposed();
  for (const Range strip : blocks(rows, 16)) {
    const auto clamped = [&](Index col) {
      return col < cols.begin ? cols.begin : at_most(col, cols.end);
    };
    const Range diagonal{clamped(strip.begin), clamped(strip.end)};
    const auto target = [&](Index row, Index col) {
      return to + (row - rows.begin) * to_stride + (col - cols.begin);
    };
    const auto copy = [&](const MatrixView<T>& from, Range part) {
      if (part.size() == 0) return;
      kernels.copy_block(strip.size(), part.size(), from.from(strip.begin, part.begin),
                         target(strip.begin, part.begin), to_stride);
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

template <class T>
void multiply_symmetric_left(const Product<T>& product, const MatrixView<T>& b) {
  const auto expand = [&](Range rows, Range depth, T* to, Index to_stride) {
    expand_symmetric(product.a, rows, depth, to, to_stride);
  };
  multiply<T>(product, PlainBlocks<T>{b}.source(product), {}, {.make_rows = expand});
}

template <class T>
void multiply_symmetric_right(const Product<T>& product, const MatrixView<T>& lower) {
  const GemmKernels<T>& kernels = gemm_kernels<T>();
  const auto fetch = [&](Range rows, Range cols, T* scratch) {
    for (const Range panel : blocks(cols, kernels.tile_cols)) {
      T* to = scratch + (panel.begin - cols.begin) * rows.size();
      const Index width = kernels.packed_size(1, panel.size());
      if (width != panel.size()) scale_matrix(rows.size(), width, T{0}, to, width);
      expand_symmetric(lower, rows, panel, to, width);
    }
    return kernels.packed(rows.size(), cols.size(), scratch);
  };
  const Index depth = block_depth<T>(product.k);
  multiply<T>(product, {depth, block_width<T>(product.m, depth, kernels.tile_cols), fetch});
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
  if (alpha == T{0}) return detail::scale_matrix<T>(m, n, beta, c, ldc);
  detail::check_not_null("symm", a, b);
  const detail::Footprint result = detail::footprint(c, m, n, ldc);
  const detail::TriangleFootprint stored{detail::footprint(a, order, order, lda),
                                         uplo == Uplo::lower};
  detail::check_apart("symm", "C and A", stored, result);
  detail::check_apart("symm", "C and B", result, detail::footprint(b, m, n, ldb));
  if (LLAS_TRY_CBLAS(T, symm, CblasRowMajor, side, uplo, m, n, alpha, a, lda, b, ldb, beta, c,
                     ldc)) {
    return;
  }
  const auto lower = detail::view_of(uplo == Uplo::upper, a, lda);
  const auto general = detail::view_of(false, b, ldb);
  if (side == Side::left) {
    detail::multiply_symmetric_left<T>({m, n, order, alpha, lower, beta, c, ldc}, general);
  } else {
    detail::multiply_symmetric_right<T>({m, n, order, alpha, general, beta, c, ldc}, lower);
  }
}

}  // namespace llas
