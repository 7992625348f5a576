/// @file
/// Updates of a matrix by outer products. Increments may be negative but not 0.
#pragma once

#include "llas/blas/detail/cblas_route.hpp"
#include "llas/blas/detail/level2_call.hpp"

namespace llas {

/// A = alpha·x·yᵀ + A, where A is m × n. For complex numbers it is BLAS's geru.
template <Scalar T>
void ger(Index m, Index n, Coefficient<T> alpha, const T* x, Index incx, const T* y, Index incy,
         T* a, Index lda, Order order = Order::row_major) {
  const detail::Level2Call call{"ger", order};
  const auto matrix = call.full(m, n, a, lda);
  if (!call.has_update<T>(alpha, {x, incx}, {y, incy}, matrix) ||
      detail::cblas::ger<T>(order, m, n, alpha, x, incx, y, incy, a, lda)) {
    return;
  }
  detail::update_general<T>(alpha, detail::blas_vector(x, m, incx), detail::blas_vector(y, n, incy),
                            matrix);
}

/// A = alpha·x·yᴴ + A, where A is m × n.
template <Scalar T>
void gerc(Index m, Index n, Coefficient<T> alpha, const T* x, Index incx, const T* y, Index incy,
          T* a, Index lda, Order order = Order::row_major) {
  const detail::Level2Call call{"gerc", order};
  const auto matrix = call.full(m, n, a, lda);
  if (!call.has_update<T>(alpha, {x, incx}, {y, incy}, matrix)) return;
  detail::update_general<T>(alpha, detail::blas_vector(x, m, incx),
                            detail::blas_vector(y, n, incy).conjugated(), matrix);
}

/// One triangle of A = alpha·x·xᵀ + A.
template <Scalar T>
void syr(Uplo uplo, Index n, Coefficient<T> alpha, const T* x, Index incx, T* a, Index lda,
         Order order = Order::row_major) {
  const detail::Level2Call call{"syr", order};
  call.update<T>(detail::Symmetry::symmetric, alpha, {x, incx}, call.full(uplo, n, a, lda));
}

/// syr for a packed triangle.
template <Scalar T>
void spr(Uplo uplo, Index n, Coefficient<T> alpha, const T* x, Index incx, T* ap,
         Order order = Order::row_major) {
  const detail::Level2Call call{"spr", order};
  call.update<T>(detail::Symmetry::symmetric, alpha, {x, incx}, call.packed(uplo, n, ap));
}

/// One triangle of A = alpha·x·xᴴ + A. The diagonal becomes real.
template <Scalar T>
void her(Uplo uplo, Index n, RealOf<T> alpha, const T* x, Index incx, T* a, Index lda,
         Order order = Order::row_major) {
  const detail::Level2Call call{"her", order};
  call.update<T>(detail::Symmetry::hermitian, alpha, {x, incx}, call.full(uplo, n, a, lda));
}

/// her for a packed triangle.
template <Scalar T>
void hpr(Uplo uplo, Index n, RealOf<T> alpha, const T* x, Index incx, T* ap,
         Order order = Order::row_major) {
  const detail::Level2Call call{"hpr", order};
  call.update<T>(detail::Symmetry::hermitian, alpha, {x, incx}, call.packed(uplo, n, ap));
}

/// One triangle of A = alpha·(x·yᵀ + y·xᵀ) + A.
template <Scalar T>
void syr2(Uplo uplo, Index n, Coefficient<T> alpha, const T* x, Index incx, const T* y, Index incy,
          T* a, Index lda, Order order = Order::row_major) {
  const detail::Level2Call call{"syr2", order};
  call.update<T>(detail::Symmetry::symmetric, alpha, {x, incx}, {y, incy},
                 call.full(uplo, n, a, lda));
}

/// syr2 for a packed triangle.
template <Scalar T>
void spr2(Uplo uplo, Index n, Coefficient<T> alpha, const T* x, Index incx, const T* y, Index incy,
          T* ap, Order order = Order::row_major) {
  const detail::Level2Call call{"spr2", order};
  call.update<T>(detail::Symmetry::symmetric, alpha, {x, incx}, {y, incy},
                 call.packed(uplo, n, ap));
}

/// One triangle of A = alpha·x·yᴴ + conj(alpha)·y·xᴴ + A. The diagonal becomes real.
template <Scalar T>
void her2(Uplo uplo, Index n, Coefficient<T> alpha, const T* x, Index incx, const T* y, Index incy,
          T* a, Index lda, Order order = Order::row_major) {
  const detail::Level2Call call{"her2", order};
  call.update<T>(detail::Symmetry::hermitian, alpha, {x, incx}, {y, incy},
                 call.full(uplo, n, a, lda));
}

/// her2 for a packed triangle.
template <Scalar T>
void hpr2(Uplo uplo, Index n, Coefficient<T> alpha, const T* x, Index incx, const T* y, Index incy,
          T* ap, Order order = Order::row_major) {
  const detail::Level2Call call{"hpr2", order};
  call.update<T>(detail::Symmetry::hermitian, alpha, {x, incx}, {y, incy},
                 call.packed(uplo, n, ap));
}

}  // namespace llas
