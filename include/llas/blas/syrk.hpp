/// @file
/// Products of which only one triangle is wanted. The other triangle of C is never touched.
#pragma once

#include "llas/blas/detail/cblas_route.hpp"
#include "llas/blas/detail/triangle_product.hpp"

namespace llas {
namespace detail {

/// Checks an operand of a product into one triangle of `c`. op(X) has k columns or k rows.
template <class T>
MatrixRef<const T> checked_factor(const char* routine, bool is_a, MatrixArgument<const T> factor,
                                  Index k, T alpha, Uplo uplo, MatrixArgument<T> c) {
  check_size(routine, "n", c.rows);
  check_size(routine, "k", k);
  factor.check_ld(routine, is_a ? "lda" : "ldb");
  c.check_ld(routine, "ldc");
  if (c.rows > 0) check_not_null(routine, c.data);
  if (c.rows > 0 && k > 0 && alpha != T{0}) {
    check_not_null(routine, factor.data);
    check_apart(routine, is_a ? "C and A" : "C and B",
                TriangleFootprint{c.memory(), flipped(uplo, c.trans) == Uplo::lower},
                factor.memory());
  }
  return factor.ref();
}

/// syrk and herk, and with a B, syr2k and her2k.
template <class T>
struct RankUpdateCall {
  const char* routine;
  Symmetry symmetry;
  Order order;
  Uplo uplo;
  Trans trans;
  Index k;
  T alpha;
  T beta;
  MatrixArgument<T> c;

  void run(const T* a, Index lda) const {
    const MatrixRef<const T> left = checked(true, a, lda);
    if (has_terms() &&
        cblas::syrk<T>(order, uplo, trans, c.rows, k, alpha, a, lda, beta, c.data, c.ld))
      return;
    update_rank_k(symmetry, uplo, alpha, left, beta, c.ref());
  }

  void run(const T* a, Index lda, const T* b, Index ldb) const {
    const MatrixRef<const T> left = checked(true, a, lda);
    const MatrixRef<const T> right = checked(false, b, ldb);
    if (has_terms() &&
        cblas::syr2k<T>(order, uplo, trans, c.rows, k, alpha, a, lda, b, ldb, beta, c.data, c.ld))
      return;
    update_rank_2k(symmetry, uplo, alpha, left, right, beta, c.ref());
  }

 private:
  [[nodiscard]] bool has_terms() const { return c.rows > 0 && k > 0 && alpha != T{0}; }

  MatrixRef<const T> checked(bool is_a, const T* data, Index ld) const {
    if (Complex<T> && symmetry == Symmetry::hermitian && trans.transposes && !trans.conjugates)
      fail(routine,
           ": a plain transposition gives Aᵀ·conj(A); for Aᴴ·A, pass Trans::conjugate_transpose");
    if (Complex<T> && symmetry == Symmetry::symmetric && trans.transposes && trans.conjugates)
      fail(routine, ": a conjugate transposition gives Aᴴ·conj(A); for Aᴴ·A, call herk or her2k");
    return checked_factor(routine, is_a, argument(order, trans, data, c.rows, k, ld), k, alpha,
                          uplo, c);
  }
};

}  // namespace detail

/// One triangle of C = alpha·op(A)·op(B) + beta·C, where op(A) is n × k and op(B) is k × n.
template <Scalar T>
void gemmtr(Uplo uplo, Trans trans_a, Trans trans_b, Index n, Index k, Coefficient<T> alpha,
            const T* a, Index lda, const T* b, Index ldb, Coefficient<T> beta, T* c, Index ldc,
            Order order = Order::row_major) {
  const auto result = detail::argument(order, false, c, n, n, ldc);
  const auto left = detail::argument(order, trans_a, a, n, k, lda);
  const auto right = detail::argument(order, trans_b, b, k, n, ldb);
  detail::multiply_triangle<T>(
      uplo, {detail::checked_factor<T>("gemmtr", true, left, k, alpha, uplo, result),
             detail::checked_factor<T>("gemmtr", false, right, k, alpha, uplo, result),
             result.ref(), alpha, beta});
}

/// One triangle of C = alpha·op(A)·op(A)ᵀ + beta·C, where op(A) is n × k.
template <Scalar T>
void syrk(Uplo uplo, Trans trans, Index n, Index k, Coefficient<T> alpha, const T* a, Index lda,
          Coefficient<T> beta, T* c, Index ldc, Order order = Order::row_major) {
  const auto result = detail::argument(order, false, c, n, n, ldc);
  const auto symmetry = detail::Symmetry::symmetric;
  detail::RankUpdateCall<T>{"syrk", symmetry, order, uplo, trans, k, alpha, beta, result}.run(a,
                                                                                              lda);
}

/// One triangle of C = alpha·op(A)·op(A)ᴴ + beta·C, where op(A) is n × k. The diagonal becomes
/// real. A complex A is not transposed without conjugation.
template <Scalar T>
void herk(Uplo uplo, Trans trans, Index n, Index k, RealOf<T> alpha, const T* a, Index lda,
          RealOf<T> beta, T* c, Index ldc, Order order = Order::row_major) {
  const auto result = detail::argument(order, false, c, n, n, ldc);
  const auto symmetry = detail::Symmetry::hermitian;
  detail::RankUpdateCall<T>{"herk", symmetry, order, uplo, trans, k, alpha, beta, result}.run(a,
                                                                                              lda);
}

/// One triangle of C = alpha·(op(A)·op(B)ᵀ + op(B)·op(A)ᵀ) + beta·C, where op(A) and op(B) are
/// n × k.
template <Scalar T>
void syr2k(Uplo uplo, Trans trans, Index n, Index k, Coefficient<T> alpha, const T* a, Index lda,
           const T* b, Index ldb, Coefficient<T> beta, T* c, Index ldc,
           Order order = Order::row_major) {
  const auto result = detail::argument(order, false, c, n, n, ldc);
  const auto symmetry = detail::Symmetry::symmetric;
  detail::RankUpdateCall<T>{"syr2k", symmetry, order, uplo, trans, k, alpha, beta, result}.run(
      a, lda, b, ldb);
}

/// One triangle of C = alpha·op(A)·op(B)ᴴ + conj(alpha)·op(B)·op(A)ᴴ + beta·C, under the rules of
/// herk.
template <Scalar T>
void her2k(Uplo uplo, Trans trans, Index n, Index k, Coefficient<T> alpha, const T* a, Index lda,
           const T* b, Index ldb, RealOf<T> beta, T* c, Index ldc, Order order = Order::row_major) {
  const auto result = detail::argument(order, false, c, n, n, ldc);
  const auto symmetry = detail::Symmetry::hermitian;
  detail::RankUpdateCall<T>{"her2k", symmetry, order, uplo, trans, k, alpha, beta, result}.run(
      a, lda, b, ldb);
}

}  // namespace llas
