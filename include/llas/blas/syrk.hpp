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
Panels columns_of(const Panels& b, Index width, Range cols) {
  const Index nr = plain_kernel<T>().nr;
  const auto in_tail = [&](Index col) { return col >= (width & -nr); };
  const auto start = [&](Index col) {
    return (in_tail(col) ? b.tail : b.data + col / nr * b.panel_stride) + col % nr * bytes_of<T>;
  };
  const auto stride = [&](Index col) { return in_tail(col) ? b.tail_step_stride : b.step_stride; };
  const Index tail = cols.begin + (cols.size() & -nr);
  return {start(cols.begin), stride(cols.begin), b.panel_stride, start(tail), stride(tail)};
}

/// One block's share of the triangle of an n × n C. Ranges count from C's corner.
template <class T>
struct TriangleBlock {
  Uplo uplo;
  Index n;
  const BlockProduct<T>& block;
  BlockPlace place;

  /// Multiplies into `c`, which stands for the element (rows.begin, cols.begin).
  void multiply(Range rows, Range cols, T* c, Index ldc) const {
    plain_kernel<T>().multiply(
        {rows.size(), cols.size(), block.steps, block.a.from(rows.begin - place.rows.begin, 0),
         columns_of<T>(block.b, block.n, cols.shifted(-place.cols.begin)), block.alpha, block.beta,
         c, ldc},
        {});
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
    const PlainKernel<T>& kernel = plain_kernel<T>();
    const Range rows = intersection(panel, place.rows);
    const auto in_copy = [&](Index row, Index col) {
      return copy + (row - panel.begin) * kernel.nr + (col - panel.begin);
    };
    const auto transfer = [&](bool back) {
      for (Index row = rows.begin; row < rows.end; ++row) {
        const Range cols = intersection(triangle_cols(uplo, {row, row + 1}, n), panel);
        T* const places[] = {in_copy(row, cols.begin), element(row, cols.begin)};
        __builtin_memcpy(places[back ? 1 : 0], places[back ? 0 : 1], cols.size() * sizeof(T));
      }
    };
    if (block.beta != T{0}) transfer(false);
    for (const Range strip : blocks(rows, kernel.mr)) {
      Range cols = intersection(triangle_cols(uplo, strip, n), panel);
      cols.begin &= -kernel.lanes();
      multiply(strip, cols, in_copy(strip.begin, cols.begin), kernel.nr);
    }
    transfer(true);
  }

  void run(T* copy) const {
    const Range cols = place.cols;
    const bool lower = uplo == Uplo::lower;
    multiply_rectangle(lower ? Range{cols.end, n} : Range{0, cols.begin}, cols);
    for (const Range panel : blocks(cols, plain_kernel<T>().nr)) {
      multiply_rectangle(lower ? Range{panel.end, cols.end} : Range{cols.begin, panel.begin},
                         panel);
      multiply_diagonal(panel, copy);
    }
  }
};

/// Computes one triangle of a square product.
template <class T>
void multiply_triangle(Uplo uplo, const Product<T>& product) {
  const PlainKernel<T>& kernel = plain_kernel<T>();
  const Index n = product.n();
  const Index panel = kernel.nr;
  const MatrixPanels<T> b(kernel, product.b);
  const MatrixStrips<T> a = plain_strips(kernel, product.a, n / 2, b.depth);
  const Driver<T> driver{kernel, a, b, {product.c, product.alpha, product.beta}};
  const Index parts = at_most(threads_for_product<T>(n / 2, n, product.k()), ceil_div(n, panel));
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
    scale_matrix(row_major(copy.data(), at_most(panel, n), panel, panel), T{0});
    const Range rows = uplo == Uplo::lower ? Range{cols.begin, n} : Range{0, cols.end};
    driver.for_each_block({rows, cols, {0, product.k()}},
                          [&](const BlockProduct<T>& block, BlockPlace place) {
                            TriangleBlock<T>{uplo, n, block, place}.run(copy.data());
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
    scale_matrix(row_major(c, n, n, ldc).block({row, row + 1}, cols), beta);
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
  if (detail::cblas::syrk<T>(uplo, trans, n, k, alpha, a, lda, beta, c, ldc)) return;
  const auto view = detail::op(trans, a, n, k, lda);
  detail::multiply_triangle<T>(
      uplo, {view, view.transposed(), detail::row_major(c, n, n, ldc), alpha, beta});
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
  if (detail::cblas::syr2k<T>(uplo, trans, n, k, alpha, a, lda, b, ldb, beta, c, ldc)) {
    return;
  }
  const auto first = detail::op(trans, a, n, k, lda);
  const auto second = detail::op(trans, b, n, k, ldb);
  const auto square = detail::row_major(c, n, n, ldc);
  detail::multiply_triangle<T>(uplo, {first, second.transposed(), square, alpha, beta});
  detail::multiply_triangle<T>(uplo, {second, first.transposed(), square, alpha, T{1}});
}

}  // namespace llas
