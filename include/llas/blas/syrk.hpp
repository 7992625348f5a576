/// @file
/// Symmetric rank-k updates: gemm on the tiles of one triangle of C.
#pragma once

#include "llas/blas/gemm.hpp"

namespace llas {
namespace detail {

/// The columns of `rows` that reach into the triangle of an n × n matrix.
constexpr Range triangle_cols(Uplo uplo, Range rows, Index n) {
  return uplo == Uplo::lower ? Range{0, rows.end} : Range{rows.begin, n};
}

/// The columns `cols` of a packed block that is `width` wide. They start at a whole panel, or at a
/// whole vector if they lie in one panel.
template <class T>
Panels<T> columns_of(const Panels<T>& b, Index width, Range cols) {
  const Index tile_cols = gemm_kernels<T>().tile_cols;
  const auto locate = [&](Index col) {
    const bool in_tail = col >= (width & -tile_cols);
    const T* panel = in_tail ? b.tail : b.data + col / tile_cols * b.panel_stride;
    return MatrixView<T>{panel + col % tile_cols, in_tail ? b.tail_row_stride : b.row_stride, 1};
  };
  const MatrixView<T> first = locate(cols.begin);
  const MatrixView<T> tail = locate(cols.begin + (cols.size() & -tile_cols));
  return {first.data, first.row_stride, b.panel_stride, tail.data, tail.row_stride};
}

/// One block's share of the triangle of an n × n C. Ranges count from C's corner.
template <class T>
struct TriangleBlock {
  Uplo uplo;
  Index n;
  const Product<T>& block;
  const Panels<T>& b;
  BlockPlace place;

  /// Multiplies into `c`, which stands for the element (rows.begin, cols.begin).
  void multiply(Range rows, Range cols, T* c, Index ldc) const {
    gemm_kernels<T>().multiply_block(
        {rows.size(), cols.size(), block.k, block.alpha,
         block.a.from(rows.begin - place.rows.begin, 0), block.beta, c, ldc},
        columns_of(b, block.n, cols.shifted(-place.cols.begin)), {});
  }

  [[nodiscard]] T* element(Index row, Index col) const {
    return block.c + (row - place.rows.begin) * block.ldc + (col - place.cols.begin);
  }

  void multiply_rectangle(Range rows, Range cols) const {
    rows = intersection(rows, place.rows);
    if (rows.size() > 0) multiply(rows, cols, element(rows.begin, cols.begin), block.ldc);
  }

  /// Tiles that cross the diagonal work on a copy, so that the other triangle is never touched.
  void multiply_diagonal(Range panel, T* copy) const {
    const GemmKernels<T>& kernels = gemm_kernels<T>();
    const Range rows = intersection(panel, place.rows);
    const auto in_copy = [&](Index row, Index col) {
      return copy + (row - panel.begin) * kernels.tile_cols + (col - panel.begin);
    };
    const auto transfer = [&](bool back) {
      for (Index row = rows.begin; row < rows.end; ++row) {
        const Range cols = intersection(triangle_cols(uplo, {row, row + 1}, n), panel);
        T* const places[] = {in_copy(row, cols.begin), element(row, cols.begin)};
        __builtin_memcpy(places[back ? 1 : 0], places[back ? 0 : 1], cols.size() * sizeof(T));
      }
    };
    if (block.beta != T{0}) transfer(false);
    for (const Range strip : blocks(rows, kernels.tile_rows)) {
      Range cols = intersection(triangle_cols(uplo, strip, n), panel);
      cols.begin &= -kernels.lanes;
      multiply(strip, cols, in_copy(strip.begin, cols.begin), kernels.tile_cols);
    }
    transfer(true);
  }

  void run(T* copy) const {
    const Range cols = place.cols;
    const bool lower = uplo == Uplo::lower;
    multiply_rectangle(lower ? Range{cols.end, n} : Range{0, cols.begin}, cols);
    for (const Range panel : blocks(cols, gemm_kernels<T>().tile_cols)) {
      multiply_rectangle(lower ? Range{panel.end, cols.end} : Range{cols.begin, panel.begin},
                         panel);
      multiply_diagonal(panel, copy);
    }
  }
};

/// Computes one triangle of a square product.
template <class T>
void multiply_triangle(Uplo uplo, const Product<T>& product, const MatrixView<T>& b) {
  const Index n = product.n;
  const Index panel = gemm_kernels<T>().tile_cols;
  const Index parts = at_most(threads_for_product<T>(n / 2, n, product.k), ceil_div(n, panel));
  // The column at which the first `part` parts hold their share of the triangle's area.
  const auto boundary = [&](Index part) {
    if (part == parts) return n;
    const double share = static_cast<double>(part) / static_cast<double>(parts);
    const double place =
        uplo == Uplo::upper ? __builtin_sqrt(share) : 1 - __builtin_sqrt(1 - share);
    return at_most((static_cast<Index>(place * static_cast<double>(n)) + panel / 2) & -panel, n);
  };
  parallel_for(parts, static_cast<int>(parts), [&](Index part) {
    const Range cols{boundary(part), boundary(part + 1)};
    if (cols.size() == 0) return;
    const Scratch<T> copy(panel * panel);
    scale_matrix(at_most(panel, n), panel, T{0}, copy.data(), panel);
    for_each_block<T>(product, PlainBlocks<T>{b}.source(product), {},
                      uplo == Uplo::lower ? Range{cols.begin, n} : Range{0, cols.end}, cols,
                      [&](const Product<T>& block, const Panels<T>& panels, BlockPlace place) {
                        TriangleBlock<T>{uplo, n, block, panels, place}.run(copy.data());
                      });
  });
}

/// Checks a rank-k update, and finishes it if it has no product. Says whether work remains.
template <class T>
bool begin_update(const char* routine, Uplo uplo, bool trans, Index n, Index k, T alpha, Index lda,
                  T beta, T* c, Index ldc) {
  check_size(routine, "k", k);
  check_leading(routine, "lda", lda, trans ? n : k);
  check_leading(routine, "ldc", ldc, n);
  if (!has_elements(routine, n, c)) return false;
  if (k > 0 && alpha != T{0}) return true;
  for (Index row = 0; row < n; ++row) {
    const Range cols = triangle_cols(uplo, {row, row + 1}, n);
    scale_matrix(1, cols.size(), beta, c + row * ldc + cols.begin, ldc);
  }
  return false;
}

}  // namespace detail

/// One triangle of C = alpha·op(A)·op(A)ᵀ + beta·C, where op(A) is n × k.
template <Scalar T>
void syrk(Uplo uplo, bool trans, Index n, Index k, Coefficient<T> alpha, const T* a, Index lda,
          Coefficient<T> beta, T* c, Index ldc) {
  if (!detail::begin_update<T>("syrk", uplo, trans, n, k, alpha, lda, beta, c, ldc)) return;
  detail::check_not_null("syrk", a);
  const detail::TriangleFootprint result{detail::footprint(c, n, n, ldc), uplo == Uplo::lower};
  detail::check_apart("syrk", "C and A", result, detail::footprint(trans, a, n, k, lda));
  if (LLAS_TRY_CBLAS(T, syrk, CblasRowMajor, uplo, trans, n, k, alpha, a, lda, beta, c, ldc))
    return;
  const auto view = detail::view_of(trans, a, lda);
  detail::multiply_triangle<T>(uplo, {n, n, k, alpha, view, beta, c, ldc}, view.transposed());
}

/// One triangle of C = alpha·(op(A)·op(B)ᵀ + op(B)·op(A)ᵀ) + beta·C, where op(A) and op(B) are
/// n × k.
template <Scalar T>
void syr2k(Uplo uplo, bool trans, Index n, Index k, Coefficient<T> alpha, const T* a, Index lda,
           const T* b, Index ldb, Coefficient<T> beta, T* c, Index ldc) {
  detail::check_leading("syr2k", "ldb", ldb, trans ? n : k);
  if (!detail::begin_update<T>("syr2k", uplo, trans, n, k, alpha, lda, beta, c, ldc)) return;
  detail::check_not_null("syr2k", a, b);
  const detail::TriangleFootprint result{detail::footprint(c, n, n, ldc), uplo == Uplo::lower};
  detail::check_apart("syr2k", "C and A", result, detail::footprint(trans, a, n, k, lda));
  detail::check_apart("syr2k", "C and B", result, detail::footprint(trans, b, n, k, ldb));
  if (LLAS_TRY_CBLAS(T, syr2k, CblasRowMajor, uplo, trans, n, k, alpha, a, lda, b, ldb, beta, c,
                     ldc)) {
    return;
  }
  const auto first = detail::view_of(trans, a, lda);
  const auto second = detail::view_of(trans, b, ldb);
  detail::multiply_triangle<T>(uplo, {n, n, k, alpha, first, beta, c, ldc}, second.transposed());
  detail::multiply_triangle<T>(uplo, {n, n, k, alpha, second, T{1}, c, ldc}, first.transposed());
}

}  // namespace llas
