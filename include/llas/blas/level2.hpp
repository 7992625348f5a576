/// @file
/// Products of a matrix and vectors. Increments may be negative but not 0.
#pragma once

#include "llas/blas/gemm.hpp"
#include "llas/blas/level1_updates.hpp"

namespace llas {
namespace detail {

/// The elements of a strided vector that are gathered at a time.
inline constexpr Index gather_block = 8192;

/// A contiguous copy of part of a vector, whose element 0 is at `x`.
template <class T>
void gather(Range part, const T* x, Index incx, T* to) {
  for (Index i = part.begin; i < part.end; ++i) *to++ = x[i * incx];
}

/// The product of a row with any stride into a row with any stride, through contiguous copies.
template <class T>
void multiply_strided(const Product<T>& product) {
  const Scratch<T> xs(at_most(product.k(), gather_block));
  const Scratch<T> ys(at_most(product.n(), gather_block));
  for (const Range cols : blocks({0, product.n()}, gather_block)) {
    if (product.beta != T{0}) gather(cols, product.c.data, product.c.col_stride, ys.data());
    for (const Range depth : blocks({0, product.k()}, gather_block)) {
      gather(depth, product.a.data, product.a.col_stride, xs.data());
      Product<T> part = product.block({0, 1}, cols).terms(depth);
      part.a = row_major(xs.data(), 1, depth.size(), depth.size());
      part.c = row_major(ys.data(), 1, cols.size(), cols.size());
      multiply(part);
    }
    for (Index i = 0; i < cols.size(); ++i) product.c(0, cols.begin + i) = ys.data()[i];
  }
}

inline void check_level2(const char* routine, Index m, Index n, Index lda, Index incx, Index incy) {
  check_size(routine, "m", m);
  check_size(routine, "n", n);
  check_leading(routine, "lda", lda, n);
  check_increment(routine, "incx", incx);
  check_increment(routine, "incy", incy);
}

}  // namespace detail

/// y = alpha·op(A)·x + beta·y, where A is m × n. With beta = 0, y is not read. As in reference
/// BLAS, an empty A leaves y as it is.
template <Scalar T>
void gemv(bool trans, Index m, Index n, Coefficient<T> alpha, const T* a, Index lda, const T* x,
          Index incx, Coefficient<T> beta, T* y, Index incy) {
  detail::check_level2("gemv", m, n, lda, incx, incy);
  if (m == 0 || n == 0) return;
  detail::check_not_null("gemv", a, x, y);
  const Index inputs = trans ? m : n;
  const Index outputs = trans ? n : m;
  if (alpha != T{0}) {
    const detail::Footprint result = detail::footprint(y, outputs, incy);
    detail::check_apart("gemv", "y and A", result, detail::footprint(a, m, n, lda));
    detail::check_apart("gemv", "y and x", result, detail::footprint(x, inputs, incx));
    if (detail::cblas::gemv<T>(trans, m, n, alpha, a, lda, x, incx, beta, y, incy)) return;
  }
  const detail::Product<T> product{
      {detail::first_element(x, inputs, incx), 1, inputs, inputs, incx},
      detail::op(!trans, a, inputs, outputs, lda),
      {detail::first_element(y, outputs, incy), 1, outputs, outputs, incy},
      alpha,
      beta};
  if (incx == 1 && incy == 1) return detail::multiply(product);
  detail::multiply_strided(product);
}

/// A = alpha·x·yᵀ + A, where A is m × n.
template <Scalar T>
void ger(Index m, Index n, Coefficient<T> alpha, const T* x, Index incx, const T* y, Index incy,
         T* a, Index lda) {
  detail::check_level2("ger", m, n, lda, incx, incy);
  if (m == 0 || n == 0 || alpha == T{0}) return;
  detail::check_not_null("ger", a, x, y);
  const detail::Footprint result = detail::footprint(a, m, n, lda);
  detail::check_apart("ger", "A and x", result, detail::footprint(x, m, incx));
  detail::check_apart("ger", "A and y", result, detail::footprint(y, n, incy));
  if (detail::cblas::ger<T>(m, n, alpha, x, incx, y, incy, a, lda)) return;
  x = detail::first_element(x, m, incx);
  y = detail::first_element(y, n, incy);
  const auto add_row = LLAS_DISPATCH_FOR(T, update_vectors<detail::Update::add, T>);
  const int threads = detail::threads_for_bytes(2 * m * n * detail::bytes_of<T>);
  const detail::Scratch<T> ys(detail::at_most(n, detail::gather_block));
  for (const detail::Range cols : detail::blocks({0, n}, detail::gather_block)) {
    detail::gather(cols, y, incy, ys.data());
    detail::parallel_ranges(m, 1, threads, [&](detail::Range rows) {
      for (Index i = rows.begin; i < rows.end; ++i) {
        const auto factor = static_cast<T>(alpha * x[i * incx]);
        add_row(cols.size(), ys.data(), 1, a + i * lda + cols.begin, 1, factor, T{});
      }
    });
  }
}

}  // namespace llas
