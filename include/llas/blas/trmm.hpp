/// @file
/// Multiplying a matrix by a triangular one, or solving for it, in place.
#pragma once

#include "llas/blas/detail/cblas_route.hpp"
#include "llas/blas/detail/triangular.hpp"

namespace llas {
namespace detail {

template <TriangularOp Op, class T>
void checked_triangular(Side side, Uplo uplo, Trans trans, Diag diag, Index m, Index n, T alpha,
                        const T* a, Index lda, T* b, Index ldb, Order order) {
  constexpr bool solves = Op == TriangularOp::solve;
  const char* const routine = solves ? "trsm" : "trmm";
  const Index size = side == Side::left ? m : n;
  const auto square = argument(order, trans, a, size, size, lda);
  const auto result = argument(order, false, b, m, n, ldb);
  check_size(routine, "m", m);
  check_size(routine, "n", n);
  square.check_ld(routine, "lda");
  result.check_ld(routine, "ldb");
  if (m == 0 || n == 0) return;
  check_not_null(routine, b);
  if (alpha != T{0}) {
    check_not_null(routine, a);
    const TriangleFootprint stored{
        square.memory(), flipped(uplo, square.column_major) == Uplo::lower, diag == Diag::non_unit};
    check_apart(routine, "B and A", stored, result.memory());
    if (solves ? cblas::trsm<T>(order, side, uplo, trans, diag, m, n, alpha, a, lda, b, ldb)
               : cblas::trmm<T>(order, side, uplo, trans, diag, m, n, alpha, a, lda, b, ldb)) {
      return;
    }
  }
  apply_triangular<Op>(side, square.ref(), flipped(uplo, trans.transposes), diag, alpha,
                       result.ref());
}

}  // namespace detail

/// B = alpha·op(A)·B (left) or alpha·B·op(A) (right), where A is triangular and B is m × n.
template <Scalar T>
void trmm(Side side, Uplo uplo, Trans trans, Diag diag, Index m, Index n, Coefficient<T> alpha,
          const T* a, Index lda, T* b, Index ldb, Order order = Order::row_major) {
  detail::checked_triangular<detail::TriangularOp::multiply, T>(side, uplo, trans, diag, m, n,
                                                                alpha, a, lda, b, ldb, order);
}

/// Solves op(A)·X = alpha·B (left) or X·op(A) = alpha·B (right), where A is triangular, and writes
/// X over the m × n B. As in BLAS, a zero on the diagonal gives infinities and no error.
template <Scalar T>
  requires(!std::integral<T>)
void trsm(Side side, Uplo uplo, Trans trans, Diag diag, Index m, Index n, Coefficient<T> alpha,
          const T* a, Index lda, T* b, Index ldb, Order order = Order::row_major) {
  detail::checked_triangular<detail::TriangularOp::solve, T>(side, uplo, trans, diag, m, n, alpha,
                                                             a, lda, b, ldb, order);
}

}  // namespace llas
