/// @file
/// Multiplying and solving with a triangular matrix, by halving it until gemm does nearly all.
#pragma once

#include "llas/blas/gemm.hpp"
#include "llas/kernels/gemm/triangular.hpp"
#include "llas/kernels/vector/level1.hpp"

namespace llas {
namespace detail {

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
    kernel.pack_rhs(block, reinterpret_cast<std::byte*>(panel));
    if (alpha != T{1}) {
      LLAS_DISPATCH_FOR(T, update_vectors<Update::scale, T>)
      (order * width, panel, 1, panel, 1, alpha, T{});
    }
    TriangularPanel<T> task{a.block(rows, rows), unit_diagonal, panel, width, width};
    if (!lower) {  // read backwards, an upper triangle is a lower one
      task.lower = {&a(rows.end - 1, rows.end - 1), order, order, -a.row_stride, -a.col_stride};
      task.x += (order - 1) * width;
      task.row_stride = -width;
    }
    LLAS_DISPATCH_FOR(T, apply_triangle<Op, T>)(task);
    const auto result = row_major<const T>(panel, order, cols.size(), width);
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

/// Checks the arguments, and finishes if A plays no part. Says whether work remains.
template <class T>
bool begin_triangular(const char* routine, Side side, Uplo uplo, Diag diag, Index m, Index n,
                      T alpha, const T* a, Index lda, T* b, Index ldb) {
  check_size(routine, "m", m);
  check_size(routine, "n", n);
  const Index order = side == Side::left ? m : n;
  check_leading(routine, "lda", lda, order);
  check_leading(routine, "ldb", ldb, n);
  if (m == 0 || n == 0) return false;
  check_not_null(routine, b);
  if (alpha == T{0}) {
    scale_matrix(row_major(b, m, n, ldb), T{0});
    return false;
  }
  check_not_null(routine, a);
  const TriangleFootprint stored{footprint(a, order, order, lda), uplo == Uplo::lower,
                                 diag == Diag::non_unit};
  check_apart(routine, "B and A", stored, footprint(b, m, n, ldb));
  return true;
}

template <TriangularOp Op, class T>
void apply_triangular(Side side, Uplo uplo, bool trans, Diag diag, Index m, Index n, T alpha,
                      const T* a, Index lda, T* b, Index ldb) {
  const bool right = side == Side::right;
  const bool flips = trans != right;
  const Index order = right ? n : m;
  const TriangularProblem<Op, T> problem{.a = op(flips, a, order, order, lda),
                                         .lower = (uplo == Uplo::lower) != flips,
                                         .unit_diagonal = diag == Diag::unit,
                                         .x = op(right, b, order, right ? m : n, ldb)};
  problem.apply({0, order}, alpha);
}

}  // namespace detail

/// B = alpha·op(A)·B (left) or alpha·B·op(A) (right), where A is triangular and B is m × n.
template <Scalar T>
void trmm(Side side, Uplo uplo, bool trans, Diag diag, Index m, Index n, Coefficient<T> alpha,
          const T* a, Index lda, T* b, Index ldb) {
  if (!detail::begin_triangular<T>("trmm", side, uplo, diag, m, n, alpha, a, lda, b, ldb) ||
      detail::cblas::trmm<T>(side, uplo, trans, diag, m, n, alpha, a, lda, b, ldb)) {
    return;
  }
  detail::apply_triangular<detail::TriangularOp::multiply, T>(side, uplo, trans, diag, m, n, alpha,
                                                              a, lda, b, ldb);
}

/// Solves op(A)·X = alpha·B (left) or X·op(A) = alpha·B (right), where A is triangular, and writes
/// X over the m × n B. As in BLAS, a zero on the diagonal gives infinities and no error.
template <Scalar T>
  requires(!std::integral<T>)
void trsm(Side side, Uplo uplo, bool trans, Diag diag, Index m, Index n, Coefficient<T> alpha,
          const T* a, Index lda, T* b, Index ldb) {
  if (!detail::begin_triangular<T>("trsm", side, uplo, diag, m, n, alpha, a, lda, b, ldb) ||
      detail::cblas::trsm<T>(side, uplo, trans, diag, m, n, alpha, a, lda, b, ldb)) {
    return;
  }
  detail::apply_triangular<detail::TriangularOp::solve, T>(side, uplo, trans, diag, m, n, alpha, a,
                                                           lda, b, ldb);
}

}  // namespace llas
