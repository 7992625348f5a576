/// @file
/// Multiplying a vector by a triangular matrix, or solving for it, in place.
///
/// Increments may be negative but not 0. As in BLAS, solving with a zero on the diagonal gives
/// infinities and no error.
#pragma once

#include "llas/blas/detail/level2_call.hpp"

namespace llas {

/// x = op(A)·x, where A is triangular.
template <Scalar T>
void trmv(Uplo uplo, Trans trans, Diag diag, Index n, const T* a, Index lda, T* x, Index incx,
          Order order = Order::row_major) {
  const detail::Level2Call call{"trmv", order};
  call.multiply<T>(call.full(uplo, n, a, lda), trans, diag, {x, incx});
}

/// trmv for a band of `k` diagonals beside the main one.
template <Scalar T>
void tbmv(Uplo uplo, Trans trans, Diag diag, Index n, Index k, const T* a, Index lda, T* x,
          Index incx, Order order = Order::row_major) {
  const detail::Level2Call call{"tbmv", order};
  call.multiply<T>(call.banded(uplo, n, k, a, lda), trans, diag, {x, incx});
}

/// trmv for a packed triangle.
template <Scalar T>
void tpmv(Uplo uplo, Trans trans, Diag diag, Index n, const T* ap, T* x, Index incx,
          Order order = Order::row_major) {
  const detail::Level2Call call{"tpmv", order};
  call.multiply<T>(call.packed(uplo, n, ap), trans, diag, {x, incx});
}

/// x = op(A)⁻¹·x, where A is triangular.
template <Scalar T>
  requires(!std::integral<T>)
void trsv(Uplo uplo, Trans trans, Diag diag, Index n, const T* a, Index lda, T* x, Index incx,
          Order order = Order::row_major) {
  const detail::Level2Call call{"trsv", order};
  call.solve<T>(call.full(uplo, n, a, lda), trans, diag, {x, incx});
}

/// trsv for a band of `k` diagonals beside the main one.
template <Scalar T>
  requires(!std::integral<T>)
void tbsv(Uplo uplo, Trans trans, Diag diag, Index n, Index k, const T* a, Index lda, T* x,
          Index incx, Order order = Order::row_major) {
  const detail::Level2Call call{"tbsv", order};
  call.solve<T>(call.banded(uplo, n, k, a, lda), trans, diag, {x, incx});
}

/// trsv for a packed triangle.
template <Scalar T>
  requires(!std::integral<T>)
void tpsv(Uplo uplo, Trans trans, Diag diag, Index n, const T* ap, T* x, Index incx,
          Order order = Order::row_major) {
  const detail::Level2Call call{"tpsv", order};
  call.solve<T>(call.packed(uplo, n, ap), trans, diag, {x, incx});
}

}  // namespace llas
