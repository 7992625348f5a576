// One level of Strassen's scheme on the library's gemm: seven products of halves instead of eight.
// It saves an eighth of the arithmetic and pays in passes over memory and in accuracy: the error is
// bounded only relative to the whole matrices, so a small element beside large ones can lose all
// its digits.
#pragma once

#include <array>

#include "blas/workload.hpp"
#include "llas/llas.hpp"

namespace bench {

template <class T>
void strassen(const Gemm<T>& g) {
  using Matrix = llas::Tensor<T>;
  const Index m = g.m / 2;
  const Index n = g.n / 2;
  const Index k = g.k / 2;
  const auto quarters = [](const T* data, bool trans, Index ld, Index rows, Index cols) {
    const llas::Strides strides = trans ? llas::Strides{1, ld} : llas::Strides{ld, 1};
    const auto quarter = [&](Index i, Index j) {
      return llas::wrap(const_cast<T*>(data) + i * rows * strides[0] + j * cols * strides[1],
                        {rows, cols}, strides);
    };
    return std::array<Matrix, 4>{quarter(0, 0), quarter(0, 1), quarter(1, 0), quarter(1, 1)};
  };
  const auto [a11, a12, a21, a22] = quarters(g.a, g.trans_a, g.lda, m, k);
  const auto [b11, b12, b21, b22] = quarters(g.b, g.trans_b, g.ldb, k, n);
  auto [c11, c12, c21, c22] = quarters(g.c, false, g.ldc, m, n);

  c22.copy_(c11.copy_(matmul(a11 + a22, b11 + b22)));
  c22 -= c21.copy_(matmul(a21 + a22, b11));
  c22 += c12.copy_(matmul(a11, b12 - b22));
  c22 += matmul(a21 - a11, b11 + b12);
  c11 += matmul(a12 - a22, b21 + b22);
  Matrix product = matmul(a22, b21 - b11);
  c11 += product;
  c21 += product;
  product = matmul(a11 + a12, b22);
  c11 -= product;
  c12 += product;

  // An odd extent leaves one row, column or step of k to the plain product.
  const auto finish = [&](Index i, Index j, Index p, Index rows, Index cols, T beta) {
    if (rows == 0 || cols == 0 || p == g.k) return;
    llas::gemm(g.trans_a, g.trans_b, rows, cols, g.k - p, 1, &g.a_at(i, p), g.lda, &g.b_at(p, j),
               g.ldb, beta, &g.c_at(i, j), g.ldc);
  };
  finish(0, 0, 2 * k, 2 * m, 2 * n, 1);
  finish(0, 2 * n, 0, 2 * m, g.n % 2, 0);
  finish(2 * m, 0, 0, g.m % 2, g.n, 0);
}

}  // namespace bench
