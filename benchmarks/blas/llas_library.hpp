// llas as the workloads call it.
#pragma once

#include "blas/workload.hpp"
#include "llas/blas/all.hpp"

namespace bench {

template <class T>
struct LlasLibrary {
  static constexpr auto lower = llas::Uplo::lower;
  static constexpr auto non_unit = llas::Diag::non_unit;
  static llas::Side side(bool right) { return right ? llas::Side::right : llas::Side::left; }

  static T asum(Index n, const T* x) { return llas::asum(n, x, 1); }
  static T dot(Index n, const T* x, const T* y) { return llas::dot(n, x, 1, y, 1); }
  static T nrm2(Index n, const T* x) { return llas::nrm2(n, x, 1); }
  static Index iamax(Index n, const T* x) { return llas::iamax(n, x, 1); }
  static void axpy(Index n, T alpha, const T* x, T* y) { llas::axpy(n, alpha, x, 1, y, 1); }
  static void scal(Index n, T alpha, T* x) { llas::scal(n, alpha, x, 1); }
  static void copy(Index n, const T* x, T* y) { llas::copy(n, x, 1, y, 1); }
  static void swap(Index n, T* x, T* y) { llas::swap(n, x, 1, y, 1); }
  static void rot(Index n, T* x, T* y, T c, T s) { llas::rot(n, x, 1, y, 1, c, s); }
  static void gemv(bool trans, Index n, const T* a, const T* x, T* y) {
    llas::gemv(trans, n, n, 1, a, n, x, 1, 0, y, 1);
  }
  static void ger(Index n, const T* x, const T* y, T* a) { llas::ger(n, n, 1, x, 1, y, 1, a, n); }
  static void gemm(const Gemm<T>& g) {
    llas::gemm(g.trans_a, g.trans_b, g.m, g.n, g.k, 1, g.a, g.lda, g.b, g.ldb, 0, g.c, g.ldc);
  }
  static void symm(bool right, Index n, const T* a, const T* b, T* c) {
    llas::symm(side(right), lower, n, n, 1, a, n, b, n, 0, c, n);
  }
  static void syrk(bool trans, Index n, const T* a, T* c) {
    llas::syrk(lower, trans, n, n, 1, a, n, 0, c, n);
  }
  static void syr2k(bool trans, Index n, const T* a, const T* b, T* c) {
    llas::syr2k(lower, trans, n, n, 1, a, n, b, n, 0, c, n);
  }
  static void trmm(bool right, bool trans, Index n, const T* a, T* b) {
    llas::trmm(side(right), lower, trans, non_unit, n, n, 1, a, n, b, n);
  }
  static void trsm(bool right, bool trans, Index n, const T* a, T* b) {
    llas::trsm(side(right), lower, trans, non_unit, n, n, 1, a, n, b, n);
  }
};

}  // namespace bench
