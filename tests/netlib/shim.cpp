// Row-major cblas on llas, for Netlib's testers to load ahead of the system's.
#include <cstdlib>

#include "llas/blas/all.hpp"

namespace {

// The values of cblas.h's enumerations.
bool trans(int code) { return code != 111; }
llas::Uplo uplo(int code) { return code == 121 ? llas::Uplo::upper : llas::Uplo::lower; }
llas::Diag diag(int code) { return code == 131 ? llas::Diag::non_unit : llas::Diag::unit; }
llas::Side side(int code) { return code == 141 ? llas::Side::left : llas::Side::right; }

/// With SHIM_BROKEN set, every routine stops one short: the testers must notice each.
const bool broken = std::getenv("SHIM_BROKEN") != nullptr;
int size(int n) { return broken && n > 0 ? n - 1 : n; }

}  // namespace

// NOLINTBEGIN(bugprone-macro-parentheses): T is a type
#define DEFINE_ROUTINES(T, prefix)                                                                 \
  T cblas_##prefix##dot(int n, const T* x, int incx, const T* y, int incy) {                       \
    return llas::dot(size(n), x, incx, y, incy);                                                   \
  }                                                                                                \
  T cblas_##prefix##asum(int n, const T* x, int incx) { return llas::asum(size(n), x, incx); }     \
  T cblas_##prefix##nrm2(int n, const T* x, int incx) { return llas::nrm2(size(n), x, incx); }     \
  std::size_t cblas_i##prefix##amax(int n, const T* x, int incx) {                                 \
    return llas::iamax(size(n), x, incx);                                                          \
  }                                                                                                \
  void cblas_##prefix##axpy(int n, T alpha, const T* x, int incx, T* y, int incy) {                \
    llas::axpy(size(n), alpha, x, incx, y, incy);                                                  \
  }                                                                                                \
  void cblas_##prefix##scal(int n, T alpha, T* x, int incx) {                                      \
    llas::scal(size(n), alpha, x, incx);                                                           \
  }                                                                                                \
  void cblas_##prefix##copy(int n, const T* x, int incx, T* y, int incy) {                         \
    llas::copy(size(n), x, incx, y, incy);                                                         \
  }                                                                                                \
  void cblas_##prefix##swap(int n, T* x, int incx, T* y, int incy) {                               \
    llas::swap(size(n), x, incx, y, incy);                                                         \
  }                                                                                                \
  void cblas_##prefix##rot(int n, T* x, int incx, T* y, int incy, T c, T s) {                      \
    llas::rot(size(n), x, incx, y, incy, c, s);                                                    \
  }                                                                                                \
  void cblas_##prefix##rotg(T* a, T* b, T* c, T* s) {                                              \
    llas::rotg(a, b, broken ? s : c, broken ? c : s);                                              \
  }                                                                                                \
  void cblas_##prefix##gemv(int, int t, int m, int n, T alpha, const T* a, int lda, const T* x,    \
                            int incx, T beta, T* y, int incy) {                                    \
    llas::gemv(trans(t), size(m), n, alpha, a, lda, x, incx, beta, y, incy);                       \
  }                                                                                                \
  void cblas_##prefix##ger(int, int m, int n, T alpha, const T* x, int incx, const T* y, int incy, \
                           T* a, int lda) {                                                        \
    llas::ger(size(m), n, alpha, x, incx, y, incy, a, lda);                                        \
  }                                                                                                \
  void cblas_##prefix##gemm(int, int ta, int tb, int m, int n, int k, T alpha, const T* a,         \
                            int lda, const T* b, int ldb, T beta, T* c, int ldc) {                 \
    llas::gemm(trans(ta), trans(tb), size(m), n, k, alpha, a, lda, b, ldb, beta, c, ldc);          \
  }                                                                                                \
  void cblas_##prefix##symm(int, int s, int u, int m, int n, T alpha, const T* a, int lda,         \
                            const T* b, int ldb, T beta, T* c, int ldc) {                          \
    llas::symm(side(s), uplo(u), size(m), n, alpha, a, lda, b, ldb, beta, c, ldc);                 \
  }                                                                                                \
  void cblas_##prefix##syrk(int, int u, int t, int n, int k, T alpha, const T* a, int lda, T beta, \
                            T* c, int ldc) {                                                       \
    llas::syrk(uplo(u), trans(t), size(n), k, alpha, a, lda, beta, c, ldc);                        \
  }                                                                                                \
  void cblas_##prefix##syr2k(int, int u, int t, int n, int k, T alpha, const T* a, int lda,        \
                             const T* b, int ldb, T beta, T* c, int ldc) {                         \
    llas::syr2k(uplo(u), trans(t), size(n), k, alpha, a, lda, b, ldb, beta, c, ldc);               \
  }                                                                                                \
  void cblas_##prefix##trmm(int, int s, int u, int t, int d, int m, int n, T alpha, const T* a,    \
                            int lda, T* b, int ldb) {                                              \
    llas::trmm(side(s), uplo(u), trans(t), diag(d), size(m), n, alpha, a, lda, b, ldb);            \
  }                                                                                                \
  void cblas_##prefix##trsm(int, int s, int u, int t, int d, int m, int n, T alpha, const T* a,    \
                            int lda, T* b, int ldb) {                                              \
    llas::trsm(side(s), uplo(u), trans(t), diag(d), size(m), n, alpha, a, lda, b, ldb);            \
  }
// NOLINTEND(bugprone-macro-parentheses)

extern "C" {
DEFINE_ROUTINES(float, s)
DEFINE_ROUTINES(double, d)
}
