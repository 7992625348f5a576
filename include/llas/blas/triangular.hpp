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

  MatrixView<T> a;
  bool lower;
  bool unit_diagonal;
  bool transposed;  ///< Whether X is Bᵀ.
  T* b;
  Index ldb;
  Index x_cols;

  [[nodiscard]] T* x_at(Index row, Index col) const {
    return b + (transposed ? col * ldb + row : row * ldb + col);
  }

  void apply_to_panel(Range rows, Range cols, T alpha, T* panel) const {
    const GemmKernels<T>& kernels = gemm_kernels<T>();
    const Index order = rows.size();
    const Index width = kernels.packed_size(1, cols.size());
    T* const x = x_at(rows.begin, cols.begin);
    kernels.pack(order, cols.size(), view_of<T>(transposed, x, ldb), panel);
    if (alpha != T{1}) {
      LLAS_DISPATCH_FOR(T, update_vectors<Update::scale, T>)
      (order * width, panel, 1, panel, 1, alpha, T{});
    }
    TriangularPanel<T> task{order, a.from(rows.begin, rows.begin), unit_diagonal, panel, width,
                            width};
    if (!lower) {  // read backwards, an upper triangle is a lower one
      task.lower = {&a(rows.end - 1, rows.end - 1), -a.row_stride, -a.col_stride};
      task.x += (order - 1) * width;
      task.row_stride = -width;
    }
    LLAS_DISPATCH_FOR(T, apply_triangle<Op, T>)(task);
    kernels.copy_block(transposed ? cols.size() : order, transposed ? order : cols.size(),
                       view_of<T>(transposed, panel, width), x, ldb);
  }

  /// X[target] = alpha·A[target, source]·X[source] + beta·X[target].
  void add_product(Range target, Range source, T alpha, T beta) const {
    const MatrixView<T> block = a.from(target.begin, source.begin);
    const MatrixView<T> from{x_at(source.begin, 0), ldb, 1};
    T* const to = x_at(target.begin, 0);
    if (transposed) {
      multiply_views<T>({x_cols, target.size(), source.size(), alpha, from, beta, to, ldb},
                        block.transposed());
    } else {
      multiply_views<T>({target.size(), x_cols, source.size(), alpha, block, beta, to, ldb}, from);
    }
  }

  void apply(Range rows, T alpha) const {
    if (rows.size() <= base_order) {
      const Index width = gemm_kernels<T>().tile_cols;
      const int threads = threads_for_product<T>(rows.size(), x_cols, rows.size());
      parallel_ranges(x_cols, width, threads, [&](Range share) {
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
    scale_matrix(m, n, T{0}, b, ldb);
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
  const TriangularProblem<Op, T> problem{.a = view_of(flips, a, lda),
                                         .lower = (uplo == Uplo::lower) != flips,
                                         .unit_diagonal = diag == Diag::unit,
                                         .transposed = right,
                                         .b = b,
                                         .ldb = ldb,
                                         .x_cols = right ? m : n};
  problem.apply({0, right ? n : m}, alpha);
}

}  // namespace detail

/// B = alpha·op(A)·B (left) or alpha·B·op(A) (right), where A is triangular and B is m × n.
template <Scalar T>
void trmm(Side side, Uplo uplo, bool trans, Diag diag, Index m, Index n, Coefficient<T> alpha,
          const T* a, Index lda, T* b, Index ldb) {
  if (!detail::begin_triangular<T>("trmm", side, uplo, diag, m, n, alpha, a, lda, b, ldb) ||
      LLAS_TRY_CBLAS(T, trmm, CblasRowMajor, side, uplo, trans, diag, m, n, alpha, a, lda, b,
                     ldb)) {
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
      LLAS_TRY_CBLAS(T, trsm, CblasRowMajor, side, uplo, trans, diag, m, n, alpha, a, lda, b,
                     ldb)) {
    return;
  }
  detail::apply_triangular<detail::TriangularOp::solve, T>(side, uplo, trans, diag, m, n, alpha, a,
                                                           lda, b, ldb);
}

}  // namespace llas
