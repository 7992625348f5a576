// A cblas as the workloads call it. Include the library's own header first.
#pragma once

#include <utility>

#include "blas/workload.hpp"

#define CBLAS(before, after) \
  std::get<std::same_as<T, double>>(std::pair(&cblas_##before##s##after, &cblas_##before##d##after))

namespace bench {

template <class T>
struct CblasLibrary {
  static constexpr auto rows = CblasRowMajor;
  static auto op(bool trans) { return trans ? CblasTrans : CblasNoTrans; }
  static auto side(bool right) { return right ? CblasRight : CblasLeft; }

  static T asum(int n, const T* x) { return CBLAS(, asum)(n, x, 1); }
  static T dot(int n, const T* x, const T* y) { return CBLAS(, dot)(n, x, 1, y, 1); }
  static T nrm2(int n, const T* x) { return CBLAS(, nrm2)(n, x, 1); }
  static Index iamax(int n, const T* x) { return CBLAS(i, amax)(n, x, 1); }
  static void axpy(int n, T alpha, const T* x, T* y) { CBLAS(, axpy)(n, alpha, x, 1, y, 1); }
  static void scal(int n, T alpha, T* x) { CBLAS(, scal)(n, alpha, x, 1); }
  static void copy(int n, const T* x, T* y) { CBLAS(, copy)(n, x, 1, y, 1); }
  static void swap(int n, T* x, T* y) { CBLAS(, swap)(n, x, 1, y, 1); }
  static void rot(int n, T* x, T* y, T c, T s) { CBLAS(, rot)(n, x, 1, y, 1, c, s); }
  static void gemv(bool trans, int n, const T* a, const T* x, T* y) {
    CBLAS(, gemv)(rows, op(trans), n, n, 1, a, n, x, 1, 0, y, 1);
  }
  static void ger(int n, const T* x, const T* y, T* a) {
    CBLAS(, ger)(rows, n, n, 1, x, 1, y, 1, a, n);
  }
  static void gemm(const Gemm<T>& g) {
    CBLAS(, gemm)(rows, op(g.trans_a), op(g.trans_b), g.m, g.n, g.k, 1, g.a, g.lda, g.b, g.ldb, 0,
                  g.c, g.ldc);
  }
  static void symm(bool right, int n, const T* a, const T* b, T* c) {
    CBLAS(, symm)(rows, side(right), CblasLower, n, n, 1, a, n, b, n, 0, c, n);
  }
  static void syrk(bool trans, int n, const T* a, T* c) {
    CBLAS(, syrk)(rows, CblasLower, op(trans), n, n, 1, a, n, 0, c, n);
  }
  static void syr2k(bool trans, int n, const T* a, const T* b, T* c) {
    CBLAS(, syr2k)(rows, CblasLower, op(trans), n, n, 1, a, n, b, n, 0, c, n);
  }
  static void trmm(bool right, bool trans, int n, const T* a, T* b) {
    CBLAS(, trmm)(rows, side(right), CblasLower, op(trans), CblasNonUnit, n, n, 1, a, n, b, n);
  }
  static void trsm(bool right, bool trans, int n, const T* a, T* b) {
    CBLAS(, trsm)(rows, side(right), CblasLower, op(trans), CblasNonUnit, n, n, 1, a, n, b, n);
  }
};

}  // namespace bench

#undef CBLAS
