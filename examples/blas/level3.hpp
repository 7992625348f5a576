// Level 3.
#pragma once

#include "blas/call.hpp"
#include "llas/blas/detail/symmetric_product.hpp"
#include "llas/blas/detail/triangle_product.hpp"
#include "llas/blas/detail/triangular.hpp"

namespace blas {

template <class T>
void gemm(Call& call, Trans trans_a, Trans trans_b, Size m, Size n, Size k, T alpha, const T* a,
          Leading lda, const T* b, Leading ldb, T beta, T* c, Leading ldc) {
  core::Product<T> product{call.matrix(trans_a, a, m, k, lda), call.matrix(trans_b, b, k, n, ldb),
                           call.matrix(false, c, m, n, ldc), alpha, beta};
  if (!call.proceeds(m, n)) return;
  if (call.order == Order::column_major) product = product.transposed();
  if (product.reads_operands()) return core::multiply_inline(product);
  core::scale_matrix(product.c, beta);
}

template <class T>
void gemmtr(Call& call, Uplo uplo, Trans trans_a, Trans trans_b, Size n, Size k, T alpha,
            const T* a, Leading lda, const T* b, Leading ldb, T beta, T* c, Leading ldc) {
  const core::Product<T> product{call.matrix(trans_a, a, n, k, lda),
                                 call.matrix(trans_b, b, k, n, ldb),
                                 call.matrix(false, c, n, n, ldc), alpha, beta};
  if (call.proceeds(n)) core::multiply_triangle(uplo, product);
}

/// The routines with a symmetric matrix, or with a Hermitian one.
template <class T, core::Symmetry Kind>
struct SelfAdjoint {
  static constexpr bool hermitian = Kind == core::Symmetry::hermitian;
  /// A factor that keeps C symmetric, or Hermitian.
  using Factor = std::conditional_t<hermitian, llas::RealOf<T>, T>;

  static void product(Call& call, Side side, Uplo uplo, Size m, Size n, T alpha, const T* a,
                      Leading lda, const T* b, Leading ldb, T beta, T* c, Leading ldc) {
    const Index order = side == Side::left ? m : n;
    const auto square = call.matrix(false, a, order, order, lda);
    const auto general = call.matrix(false, b, m, n, ldb);
    const auto result = call.matrix(false, c, m, n, ldc);
    if (call.proceeds(m, n))
      core::multiply_symmetric<T>(side, {square, uplo, Kind}, general, {result, alpha, beta});
  }

  static void rank_k(Call& call, Uplo uplo, Placed<Trans> trans, Size n, Size k, Factor alpha,
                     const T* a, Leading lda, Factor beta, T* c, Leading ldc) {
    const auto left = call.matrix(checked(call, trans), a, n, k, lda);
    const auto result = call.matrix(false, c, n, n, ldc);
    if (call.proceeds(n)) core::update_rank_k<T>(Kind, uplo, alpha, left, beta, result);
  }

  static void rank_2k(Call& call, Uplo uplo, Placed<Trans> trans, Size n, Size k, T alpha,
                      const T* a, Leading lda, const T* b, Leading ldb, Factor beta, T* c,
                      Leading ldc) {
    const auto left = call.matrix(checked(call, trans), a, n, k, lda);
    const auto right = call.matrix(trans.value, b, n, k, ldb);
    const auto result = call.matrix(false, c, n, n, ldc);
    if (call.proceeds(n)) core::update_rank_2k<T>(Kind, uplo, alpha, left, right, beta, result);
  }

 private:
  /// A complex matrix has only the transposition that suits the symmetry.
  static Trans checked(Call& call, Placed<Trans> trans) {
    if (llas::Complex<T> && trans.value.transposes)
      call.require(trans.value.conjugates == hermitian, trans.position);
    return trans.value;
  }
};
template <class T>
using Symmetric = SelfAdjoint<T, core::Symmetry::symmetric>;
template <class T>
using Hermitian = SelfAdjoint<T, core::Symmetry::hermitian>;

template <class T, core::TriangularOp Op>
void triangular(Call& call, Side side, Uplo uplo, Trans trans, Diag diag, Size m, Size n, T alpha,
                const T* a, Leading lda, T* b, Leading ldb) {
  const Index order = side == Side::left ? m : n;
  const auto square = call.matrix(trans, a, order, order, lda);
  const auto result = call.matrix(false, b, m, n, ldb);
  if (!call.proceeds(m, n)) return;
  core::apply_triangular<Op>(side, square, core::flipped(uplo, trans.transposes), diag, alpha,
                             result);
}
template <class T>
constexpr auto trmm = triangular<T, core::TriangularOp::multiply>;
template <class T>
constexpr auto trsm = triangular<T, core::TriangularOp::solve>;

}  // namespace blas
