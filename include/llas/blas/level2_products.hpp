/// @file
/// Products of a general, symmetric or Hermitian matrix and a vector.
///
/// Increments may be negative but not 0. With beta = 0, y is not read. As in reference BLAS, an
/// empty A leaves y as it is.
#pragma once

#include "llas/blas/detail/cblas_route.hpp"
#include "llas/blas/detail/level2_call.hpp"

namespace llas {

/// y = alpha·op(A)·x + beta·y, where A is m × n.
template <Scalar T>
void gemv(Trans trans, Index m, Index n, Coefficient<T> alpha, const T* a, Index lda, const T* x,
          Index incx, Coefficient<T> beta, T* y, Index incy, Order order = Order::row_major) {
  const detail::Level2Call call{"gemv", order};
  const auto stored = detail::op(trans, call.full(m, n, a, lda));
  if (!call.has_product<T>(alpha, stored, {x, incx}, {y, incy})) return;
  if (alpha != T{0} &&
      detail::cblas::gemv<T>(order, trans, m, n, alpha, a, lda, x, incx, beta, y, incy))
    return;
  const auto matrix =
      detail::argument(order, trans, a, stored.result_rows(), stored.result_cols(), lda).ref();
  detail::multiply_vector<T>(alpha, matrix, detail::blas_vector(x, matrix.cols, incx), beta,
                             detail::blas_vector(y, matrix.rows, incy));
}

/// gemv for a band of `kl` diagonals below the main one and `ku` above.
template <Scalar T>
void gbmv(Trans trans, Index m, Index n, Index kl, Index ku, Coefficient<T> alpha, const T* a,
          Index lda, const T* x, Index incx, Coefficient<T> beta, T* y, Index incy,
          Order order = Order::row_major) {
  const detail::Level2Call call{"gbmv", order};
  const auto band = detail::op(trans, call.banded(m, n, kl, ku, a, lda));
  if (!call.has_product<T>(alpha, band, {x, incx}, {y, incy})) return;
  detail::multiply_vector<T>(alpha, band, detail::blas_vector(x, band.result_cols(), incx), beta,
                             detail::blas_vector(y, band.result_rows(), incy));
}

/// y = alpha·A·x + beta·y, where A is symmetric.
template <Scalar T>
void symv(Uplo uplo, Index n, Coefficient<T> alpha, const T* a, Index lda, const T* x, Index incx,
          Coefficient<T> beta, T* y, Index incy, Order order = Order::row_major) {
  const detail::Level2Call call{"symv", order};
  call.multiply<T>(detail::Symmetry::symmetric, alpha, call.full(uplo, n, a, lda), {x, incx}, beta,
                   {y, incy});
}

/// symv for a band of `k` diagonals on each side of the main one.
template <Scalar T>
void sbmv(Uplo uplo, Index n, Index k, Coefficient<T> alpha, const T* a, Index lda, const T* x,
          Index incx, Coefficient<T> beta, T* y, Index incy, Order order = Order::row_major) {
  const detail::Level2Call call{"sbmv", order};
  call.multiply<T>(detail::Symmetry::symmetric, alpha, call.banded(uplo, n, k, a, lda), {x, incx},
                   beta, {y, incy});
}

/// symv for a packed triangle.
template <Scalar T>
void spmv(Uplo uplo, Index n, Coefficient<T> alpha, const T* ap, const T* x, Index incx,
          Coefficient<T> beta, T* y, Index incy, Order order = Order::row_major) {
  const detail::Level2Call call{"spmv", order};
  call.multiply<T>(detail::Symmetry::symmetric, alpha, call.packed(uplo, n, ap), {x, incx}, beta,
                   {y, incy});
}

/// y = alpha·A·x + beta·y, where A is Hermitian.
template <Scalar T>
void hemv(Uplo uplo, Index n, Coefficient<T> alpha, const T* a, Index lda, const T* x, Index incx,
          Coefficient<T> beta, T* y, Index incy, Order order = Order::row_major) {
  const detail::Level2Call call{"hemv", order};
  call.multiply<T>(detail::Symmetry::hermitian, alpha, call.full(uplo, n, a, lda), {x, incx}, beta,
                   {y, incy});
}

/// hemv for a band of `k` diagonals on each side of the main one.
template <Scalar T>
void hbmv(Uplo uplo, Index n, Index k, Coefficient<T> alpha, const T* a, Index lda, const T* x,
          Index incx, Coefficient<T> beta, T* y, Index incy, Order order = Order::row_major) {
  const detail::Level2Call call{"hbmv", order};
  call.multiply<T>(detail::Symmetry::hermitian, alpha, call.banded(uplo, n, k, a, lda), {x, incx},
                   beta, {y, incy});
}

/// hemv for a packed triangle.
template <Scalar T>
void hpmv(Uplo uplo, Index n, Coefficient<T> alpha, const T* ap, const T* x, Index incx,
          Coefficient<T> beta, T* y, Index incy, Order order = Order::row_major) {
  const detail::Level2Call call{"hpmv", order};
  call.multiply<T>(detail::Symmetry::hermitian, alpha, call.packed(uplo, n, ap), {x, incx}, beta,
                   {y, incy});
}

}  // namespace llas
