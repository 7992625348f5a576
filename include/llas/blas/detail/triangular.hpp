/// @file
/// Multiplying and solving with a triangular matrix, unchecked: it is halved until gemm does
/// nearly all.
#pragma once

#include "llas/blas/detail/matrix_vector.hpp"
#include "llas/kernels/gemm/triangular.hpp"
#include "llas/kernels/vector/level1.hpp"

namespace llas::detail {

/// X = alpha·A·X or alpha·A⁻¹·X. A product from the right is this for Aᵀ and X = Bᵀ.
template <TriangularOp Op, class T>
struct TriangularProblem {
  /// Up to this order, each thread takes whole panels of X through the triangle in one go.
  static constexpr Index base_order = 256;

  MatrixRef<const T> a;
  bool lower;
  bool unit_diagonal;
  MatrixRef<T> x;

  void apply_to_panel(Range rows, Range cols, T alpha, T* panel) const {
    const PlainKernel<T>& kernel = plain_kernel<T>();
    const Index order = rows.size();
    const Index width = kernel.padded_cols(cols.size());
    const MatrixRef<T> block = x.block(rows, cols);
    const bool flips = a.is_conjugated();  // conj(A)·X is the conjugate of A·conj(X)
    kernel.pack_rhs(block.conjugated(flips), reinterpret_cast<std::byte*>(panel));
    if (alpha != T{1}) {
      LLAS_DISPATCH_FOR(T, update_vectors<Update::scale, T>)
      (order * width, panel, 1, panel, 1, conjugate(alpha, flips), T{});
    }
    TriangularPanel<T> task{a.block(rows, rows), unit_diagonal, panel, width, width};
    if (!lower) {  // read backwards, an upper triangle is a lower one
      task.lower = {&a(rows.end - 1, rows.end - 1), order, order, -a.row_stride, -a.col_stride};
      task.x += (order - 1) * width;
      task.row_stride = -width;
    }
    LLAS_DISPATCH_FOR(T, apply_triangle<Op, T>)(task);
    const auto result = row_major<const T>(panel, order, cols.size(), width).conjugated(flips);
    if (x.has_dense_rows()) return kernel.copy(result, block.data, x.row_stride);
    kernel.copy(result.transposed(), block.data, x.col_stride);
  }

  /// X[target] = alpha·A[target, source]·X[source] + beta·X[target].
  void add_product(Range target, Range source, T alpha, T beta) const {
    const Product<T> product{a.block(target, source), x.row_block(source), x.row_block(target),
                             alpha, beta};
    multiply(x.has_dense_rows() ? product : product.transposed());
  }

  void apply(Range rows, T alpha) const {
    if (rows.size() <= base_order) {
      const Index width = plain_kernel<T>().nr;
      const int threads = threads_for_product<T>(rows.size(), x.cols, rows.size());
      parallel_ranges(x.cols, width, threads, [&](Range share) {
        const Scratch<T> panel(rows.size() * width);
        for (const Range cols : blocks(share, width))
          apply_to_panel(rows, cols, alpha, panel.data());
      });
      return;
    }
    const Index middle = rows.begin + round_up(rows.size() / 2, base_order / 2);
    const Range free = lower ? Range{rows.begin, middle} : Range{middle, rows.end};
    const Range dependent = lower ? Range{middle, rows.end} : Range{rows.begin, middle};
    if constexpr (Op == TriangularOp::solve) {
      apply(free, alpha);
      add_product(dependent, free, T{-1}, alpha);
      apply(dependent, T{1});
    } else {
      apply(dependent, alpha);
      add_product(dependent, free, alpha, T{1});
      apply(free, alpha);
    }
  }
};

/// One column would fill one lane of each vector, so it goes to level 2.
template <TriangularOp Op, class T>
void apply_to_vector(const TriangularProblem<Op, T>& problem, T alpha) {
  const auto& [a, lower, unit_diagonal, x] = problem;
  const bool by_rows = a.col_stride == 1;
  BandRef<const T> band = full_triangle(by_rows ? Order::row_major : Order::column_major,
                                        lower ? Uplo::lower : Uplo::upper, a.rows, a.data,
                                        by_rows ? a.row_stride : a.col_stride);
  band.conjugates = a.is_conjugated();
  const VectorRef<T> vector{x.data, x.rows, x.row_stride};
  const Diag diag = unit_diagonal ? Diag::unit : Diag::non_unit;
  scale_vector(alpha, vector);
  if constexpr (Op == TriangularOp::solve) {
    solve_triangular(band, diag, vector);
  } else {
    multiply_triangular(band, diag, vector);
  }
}

/// B = alpha·A·B or alpha·A⁻¹·B, or the same from the right, where `uplo` is the triangle of `a`
/// that holds A. B is not empty, and has dense rows or dense columns.
template <TriangularOp Op, class T>
void apply_triangular(Side side, const MatrixRef<const T>& a, Uplo uplo, Diag diag, T alpha,
                      const MatrixRef<T>& b) {
  if (alpha == T{0}) return scale_matrix(b.col_stride == 1 ? b : b.transposed(), T{0});
  const bool right = side == Side::right;
  const TriangularProblem<Op, T> problem{.a = right ? a.transposed() : a,
                                         .lower = flipped(uplo, right) == Uplo::lower,
                                         .unit_diagonal = diag == Diag::unit,
                                         .x = right ? b.transposed() : b};
  if (problem.x.cols == 1) return apply_to_vector(problem, alpha);
  problem.apply({0, a.rows}, alpha);
}

}  // namespace llas::detail
