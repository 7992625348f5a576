/// @file
/// Products with a symmetric or Hermitian matrix, of which one triangle is stored.
#pragma once

#include "llas/blas/detail/cblas_route.hpp"
#include "llas/blas/detail/symmetric_product.hpp"

namespace llas {
namespace detail {

template <class T>
void checked_symmetric_product(const char* routine, Symmetry symmetry, Side side, Uplo uplo,
                               Index m, Index n, T alpha, const T* a, Index lda, const T* b,
                               Index ldb, T beta, T* c, Index ldc, Order order) {
  const Index size = side == Side::left ? m : n;
  const auto square = argument(order, false, a, size, size, lda);
  const auto general = argument(order, false, b, m, n, ldb);
  const auto result = argument(order, false, c, m, n, ldc);
  check_size(routine, "m", m);
  check_size(routine, "n", n);
  square.check_ld(routine, "lda");
  general.check_ld(routine, "ldb");
  result.check_ld(routine, "ldc");
  if (m == 0 || n == 0) return;
  check_not_null(routine, c);
  if (alpha != T{0}) {
    check_not_null(routine, a, b);
    const TriangleFootprint stored{square.memory(), flipped(uplo, square.trans) == Uplo::lower};
    check_apart(routine, "C and A", stored, result.memory());
    check_apart(routine, "C and B", result.memory(), general.memory());
    if (cblas::symm<T>(order, side, uplo, m, n, alpha, a, lda, b, ldb, beta, c, ldc)) return;
  }
  multiply_symmetric<T>(side, {square.ref(), uplo, symmetry}, general.ref(),
                        {result.ref(), alpha, beta});
}

}  // namespace detail

/// C = alpha·A·B + beta·C (left) or alpha·B·A + beta·C (right), where A is symmetric, and B and C
/// are m × n.
template <Scalar T>
void symm(Side side, Uplo uplo, Index m, Index n, Coefficient<T> alpha, const T* a, Index lda,
          const T* b, Index ldb, Coefficient<T> beta, T* c, Index ldc,
          Order order = Order::row_major) {
  detail::checked_symmetric_product<T>("symm", detail::Symmetry::symmetric, side, uplo, m, n, alpha,
                                       a, lda, b, ldb, beta, c, ldc, order);
}

/// symm for a Hermitian A.
template <Scalar T>
void hemm(Side side, Uplo uplo, Index m, Index n, Coefficient<T> alpha, const T* a, Index lda,
          const T* b, Index ldb, Coefficient<T> beta, T* c, Index ldc,
          Order order = Order::row_major) {
  detail::checked_symmetric_product<T>("hemm", detail::Symmetry::hermitian, side, uplo, m, n, alpha,
                                       a, lda, b, ldb, beta, c, ldc, order);
}

}  // namespace llas
