// Level 2. The Hermitian routines serve real types too, as the symmetric ones.
#pragma once

#include "blas/call.hpp"
#include "llas/blas/detail/matrix_vector.hpp"
#include "llas/blas/detail/rank_update.hpp"

namespace blas {

template <class T>
void gemv(Call& call, Trans trans, Size m, Size n, T alpha, const T* a, Leading lda, const T* x,
          Increment incx, T beta, T* y, Increment incy) {
  const auto matrix =
      call.matrix(trans, a, trans.transposes ? n : m, trans.transposes ? m : n, lda);
  const auto xs = call.vector(x, matrix.cols, incx);
  const auto ys = call.vector(y, matrix.rows, incy);
  if (call.proceeds(m, n)) core::multiply_vector(alpha, matrix, xs, beta, ys);
}

template <class T>
void gbmv(Call& call, Trans trans, Size m, Size n, Size kl, Size ku, T alpha, const T* a,
          Leading lda, const T* x, Increment incx, T beta, T* y, Increment incy) {
  const auto band = core::op(trans, call.banded(m, n, kl, ku, a, lda));
  const auto xs = call.vector(x, band.result_cols(), incx);
  const auto ys = call.vector(y, band.result_rows(), incy);
  if (call.proceeds(m, n)) core::multiply_vector(alpha, band, xs, beta, ys);
}

template <class T>
void hermitian_product(Call& call, T alpha, const core::BandRef<const T>& a, const T* x,
                       Increment incx, T beta, T* y, Increment incy) {
  const auto xs = call.vector(x, a.rows, incx);
  const auto ys = call.vector(y, a.rows, incy);
  if (call.proceeds(a.rows))
    core::multiply_symmetric(core::Symmetry::hermitian, alpha, a, xs, beta, ys);
}

template <class T>
void hemv(Call& call, Uplo uplo, Size n, T alpha, const T* a, Leading lda, const T* x,
          Increment incx, T beta, T* y, Increment incy) {
  hermitian_product(call, alpha, call.full(uplo, n, a, lda), x, incx, beta, y, incy);
}

template <class T>
void hbmv(Call& call, Uplo uplo, Size n, Size k, T alpha, const T* a, Leading lda, const T* x,
          Increment incx, T beta, T* y, Increment incy) {
  hermitian_product(call, alpha, call.banded(uplo, n, k, a, lda), x, incx, beta, y, incy);
}

template <class T>
void hpmv(Call& call, Uplo uplo, Size n, T alpha, const T* ap, const T* x, Increment incx, T beta,
          T* y, Increment incy) {
  hermitian_product(call, alpha, call.packed(uplo, n, ap), x, incx, beta, y, incy);
}

/// The routines that multiply by a triangular matrix, or that solve with it.
template <class T, bool Solves>
struct Triangular {
  static void full(Call& call, Uplo uplo, Trans trans, Diag diag, Size n, const T* a, Leading lda,
                   T* x, Increment incx) {
    apply(call, core::op(trans, call.full(uplo, n, a, lda)), diag, x, incx);
  }

  static void banded(Call& call, Uplo uplo, Trans trans, Diag diag, Size n, Size k, const T* a,
                     Leading lda, T* x, Increment incx) {
    apply(call, core::op(trans, call.banded(uplo, n, k, a, lda)), diag, x, incx);
  }

  static void packed(Call& call, Uplo uplo, Trans trans, Diag diag, Size n, const T* ap, T* x,
                     Increment incx) {
    apply(call, core::op(trans, call.packed(uplo, n, ap)), diag, x, incx);
  }

 private:
  static void apply(Call& call, const core::BandRef<const T>& a, Diag diag, T* x, Increment incx) {
    const auto xs = call.vector(x, a.rows, incx);
    if (!call.proceeds(a.rows)) return;
    Solves ? core::solve_triangular(a, diag, xs) : core::multiply_triangular(a, diag, xs);
  }
};
template <class T>
using Multiply = Triangular<T, false>;
template <class T>
using Solve = Triangular<T, true>;

template <class T, bool Conjugates = false>
void ger(Call& call, Size m, Size n, T alpha, const T* x, Increment incx, const T* y,
         Increment incy, T* a, Leading lda) {
  const auto xs = call.vector(x, m, incx);
  const auto ys = call.vector(y, n, incy).conjugated(Conjugates);
  const auto matrix = call.full(m, n, a, lda);
  if (call.proceeds(m, n)) core::update_general(alpha, xs, ys, matrix);
}

/// Adds one outer product, or two.
template <class T, class... Vectors>
void hermitian_update(const Call& call, T alpha, const core::BandRef<T>& a, Vectors... vectors) {
  if (call.proceeds(a.rows))
    core::update_symmetric(core::Symmetry::hermitian, alpha, vectors..., a);
}

template <class T>
void her(Call& call, Uplo uplo, Size n, llas::RealOf<T> alpha, const T* x, Increment incx, T* a,
         Leading lda) {
  hermitian_update<T>(call, alpha, call.full(uplo, n, a, lda), call.vector(x, n, incx));
}

template <class T>
void hpr(Call& call, Uplo uplo, Size n, llas::RealOf<T> alpha, const T* x, Increment incx, T* ap) {
  hermitian_update<T>(call, alpha, call.packed(uplo, n, ap), call.vector(x, n, incx));
}

template <class T>
void her2(Call& call, Uplo uplo, Size n, T alpha, const T* x, Increment incx, const T* y,
          Increment incy, T* a, Leading lda) {
  hermitian_update(call, alpha, call.full(uplo, n, a, lda), call.vector(x, n, incx),
                   call.vector(y, n, incy));
}

template <class T>
void hpr2(Call& call, Uplo uplo, Size n, T alpha, const T* x, Increment incx, const T* y,
          Increment incy, T* ap) {
  hermitian_update(call, alpha, call.packed(uplo, n, ap), call.vector(x, n, incx),
                   call.vector(y, n, incy));
}

}  // namespace blas
