/// @file
/// One triangle of a square product, unchecked: gemm on the tiles that reach into it.
#pragma once

#include "llas/blas/detail/operands.hpp"
#include "llas/gemm/detail/multiply.hpp"

namespace llas::detail {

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
        __builtin_memcpy(static_cast<void*>(places[back ? 1 : 0]), places[back ? 0 : 1],
                         cols.size() * sizeof(T));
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

/// Threads share out the columns.
template <class T>
void multiply_triangle_by_tiles(Uplo uplo, const Product<T>& product) {
  const PlainKernel<T>& kernel = plain_kernel<T>();
  const Index n = product.n();
  const Index panel = kernel.nr;
  const MatrixPanels<T> b(kernel, product.b);
  const MatrixStrips<T> a = plain_strips(kernel, product.a, n / 2, b.depth);
  const Driver<T> driver{kernel, a, b, {product.c, product.alpha, product.beta}};
  const Index parts = at_most(threads_for_product<T>(n / 2, n, product.k()), ceil_div(n, panel));
  const auto boundary = [&](Index part) {
    return cut_triangle(n, uplo == Uplo::upper, panel, parts, part);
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

/// For a small C, the other triangle costs less than it does to avoid it, and gemm's methods for
/// few rows serve a long k.
template <class T>
void multiply_small_triangle(Uplo uplo, const Product<T>& product) {
  const Index n = product.n();
  const Scratch<T> square(n * n);
  multiply_inline<T>({product.a, product.b, row_major(square.data(), n, n, n), product.alpha});
  for (Index i = 0; i < n; ++i) {
    const Range cols = triangle_cols(uplo, {i, i + 1}, n);
    T* const c = &product.c(i, 0);
    const T* const sums = square.data() + i * n;
    const T beta = product.beta;
    for (Index j = cols.begin; j < cols.end; ++j)
      c[j] = beta == T{0} ? sums[j]
                          : static_cast<T>(sums[j] + (beta == T{1} ? c[j] : times(beta, c[j])));
  }
}

/// Computes one triangle of a square product, whose C has dense rows or dense columns.
template <class T>
void multiply_triangle(Uplo uplo, const Product<T>& product) {
  if (product.c.col_stride != 1) return multiply_triangle(flipped(uplo), product.transposed());
  const Index n = product.n();
  const auto cols_of = [&](Index row) { return triangle_cols(uplo, {row, row + 1}, n); };
  if (!product.reads_operands()) {
    for (Index i = 0; i < n; ++i)
      scale_matrix(product.c.block({i, i + 1}, cols_of(i)), product.beta);
  } else if (n <= 2 * plain_kernel<T>().nr && n <= 48) {
    multiply_small_triangle(uplo, product);
  } else if (product.k() <= longest_plain_sum(n, n)) {
    multiply_triangle_by_tiles(uplo, product);
  } else if (n <= 1024) {  // which bounds the memory for partial sums
    const auto part = [&](const Product<T>& terms) { multiply_triangle_by_tiles(uplo, terms); };
    sum_halves<T>(product, longest_plain_sum(n, n) / 2, part, cols_of);
  } else {
    const Range first{0, n / 2};
    const Range second{n / 2, n};
    multiply_triangle(uplo, product.block(first, first));
    multiply_triangle(uplo, product.block(second, second));
    multiply(uplo == Uplo::lower ? product.block(second, first) : product.block(first, second));
  }
}

/// Calls `update`, with the diagonal of a Hermitian C real before and after. As in reference BLAS,
/// an update that changes nothing leaves the imaginary parts too.
template <class T, std::invocable Update>
void keep_diagonal_real(Symmetry symmetry, const Product<T>& product, const Update& update) {
  const bool clears = Complex<T> && symmetry == Symmetry::hermitian &&
                      (product.reads_operands() || product.beta != T{1});
  const auto clear = [&] {
    for (Index i = 0; i < product.n(); ++i) product.c(i, i) = real_part(product.c(i, i));
  };
  if (clears && product.beta != T{0}) clear();
  update();
  if (clears) clear();
}

/// One triangle of C = alpha·A·Aᵀ + beta·C, or of alpha·A·Aᴴ + beta·C.
template <class T>
void update_rank_k(Symmetry symmetry, Uplo uplo, T alpha, const MatrixRef<const T>& a, T beta,
                   const MatrixRef<T>& c) {
  const bool hermitian = symmetry == Symmetry::hermitian;
  const Product<T> product{a, a.transposed().conjugated(hermitian), c, alpha, beta};
  keep_diagonal_real(symmetry, product, [&] { multiply_triangle(uplo, product); });
}

/// The same with alpha·A·Bᵀ and its transpose, or alpha·A·Bᴴ and its conjugate transpose.
template <class T>
void update_rank_2k(Symmetry symmetry, Uplo uplo, T alpha, const MatrixRef<const T>& a,
                    const MatrixRef<const T>& b, T beta, const MatrixRef<T>& c) {
  const bool hermitian = symmetry == Symmetry::hermitian;
  const Product<T> product{a, b.transposed().conjugated(hermitian), c, alpha, beta};
  keep_diagonal_real(symmetry, product, [&] {
    multiply_triangle(uplo, product);
    multiply_triangle<T>(
        uplo, {b, a.transposed().conjugated(hermitian), c, conjugate(alpha, hermitian), T{1}});
  });
}

}  // namespace llas::detail
