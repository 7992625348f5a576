/// @file
/// The general matrix product.
#pragma once

#include "llas/blas/detail/cblas_route.hpp"
#include "llas/blas/detail/operands.hpp"
#include "llas/gemm/detail/fused.hpp"
#include "llas/gemm/detail/multiply.hpp"

namespace llas {
namespace detail {

/// Calls `multiply(i)` for each of `batch` products of one size. Whole products go to threads while
/// there is one for each; the rest are split if they are large enough.
template <class T>
void for_each_product(Index batch, Index m, Index n, Index k, FunctionRef<void(Index)> multiply) {
  const int threads = threads_for_product<T>(batch * m, n, k);
  const bool splits = threads_for_product<T>(m, n, k) == threads;
  const Index whole = splits ? batch - batch % threads : batch;
  parallel_for(whole, threads, multiply);
  for (Index i = whole; i < batch; ++i) multiply(i);
}

}  // namespace detail

/// C = alpha·op(A)·op(B) + beta·C, where op(A) is m × k and op(B) is k × n. With beta = 0, C is not
/// read; with alpha = 0, A and B are not. Throws if C overlaps A or B.
template <Scalar T>
void gemm(Trans trans_a, Trans trans_b, Index m, Index n, Index k, Coefficient<T> alpha, const T* a,
          Index lda, const T* b, Index ldb, Coefficient<T> beta, T* c, Index ldc) {
  const auto left = detail::argument(trans_a, a, m, k, lda);
  const auto right = detail::argument(trans_b, b, k, n, ldb);
  const auto result = detail::argument(false, c, m, n, ldc);
  if (!detail::check_product("gemm", left, right, result, alpha != T{0}))
    return detail::scale_matrix<T>(result.ref(), beta);
  if (detail::cblas::gemm<T>(Order::row_major, trans_a, trans_b, m, n, k, alpha, a, lda, b, ldb,
                             beta, c, ldc))
    return;
  detail::multiply_inline<T>({left.ref(), right.ref(), result.ref(), alpha, beta});
}

/// gemm for matrices in either order.
template <Scalar T>
void gemm(Trans trans_a, Trans trans_b, Index m, Index n, Index k, Coefficient<T> alpha, const T* a,
          Index lda, const T* b, Index ldb, Coefficient<T> beta, T* c, Index ldc, Order order) {
  if (order == Order::row_major)
    return gemm<T>(trans_a, trans_b, m, n, k, alpha, a, lda, b, ldb, beta, c, ldc);
  detail::check_product("gemm", detail::argument(order, trans_a, a, m, k, lda),
                        detail::argument(order, trans_b, b, k, n, ldb),
                        detail::argument(order, false, c, m, n, ldc), alpha != T{0});
  gemm<T>(trans_b, trans_a, n, m, k, alpha, b, ldb, a, lda, beta, c, ldc);  // Cᵀ = Bᵀ·Aᵀ
}

/// A row-major gemm followed by `epilogue`, which is applied to each block of C while it is in
/// cache. The residual may be C itself.
template <Real T>
void gemm(Trans trans_a, Trans trans_b, Index m, Index n, Index k, Coefficient<T> alpha, const T* a,
          Index lda, const T* b, Index ldb, Coefficient<T> beta, T* c, Index ldc,
          const Epilogue<std::type_identity_t<T>>& epilogue) {
  const auto left = detail::argument(trans_a, a, m, k, lda);
  const auto right = detail::argument(trans_b, b, k, n, ldb);
  const auto result = detail::argument(false, c, m, n, ldc);
  detail::check_product("gemm", left, right, result, alpha != T{0});
  detail::multiply_fused<T>(
      {result.ref(), alpha, beta}, epilogue, [&](const detail::Output<T>& out) {
        detail::multiply<T>({left.ref(), right.ref(), out.c, out.alpha, out.beta}, out.done);
      });
}

/// `batch` products, the operands of each a stride of elements after those of the one before. A
/// stride of 0 shares A or B among them.
template <Scalar T>
void gemm_strided_batched(Trans trans_a, Trans trans_b, Index m, Index n, Index k,
                          Coefficient<T> alpha, const T* a, Index lda, Index stride_a, const T* b,
                          Index ldb, Index stride_b, Coefficient<T> beta, T* c, Index ldc,
                          Index stride_c, Index batch, Order order = Order::row_major) {
  constexpr const char* routine = "gemm_strided_batched";
  detail::check_size(routine, "batch", batch);
  if (batch == 0) return;
  const auto left = detail::argument(order, trans_a, a, m, k, lda);
  const auto right = detail::argument(order, trans_b, b, k, n, ldb);
  const auto result = detail::argument(order, false, c, m, n, ldc);
  const bool reads_operands = detail::check_product(routine, left, right, result, alpha != T{0});
  if (m == 0 || n == 0) return;
  const auto each = [&](const detail::Footprint& operand, Index stride) {
    return detail::BatchFootprint{operand, batch, stride * detail::bytes_of<T>};
  };
  const detail::BatchFootprint results = each(result.memory(), stride_c);
  if (batch > 1) {
    detail::check_apart(routine, "the results", detail::BatchFootprint{results.first, 1, 0},
                        detail::BatchFootprint{results.member(1), batch - 1, results.step});
  }
  if (reads_operands) {
    detail::check_apart(routine, "C and A", results, each(left.memory(), stride_a));
    detail::check_apart(routine, "C and B", results, each(right.memory(), stride_b));
  } else {
    stride_a = stride_b = 0;  // A and B may be null
  }

  detail::for_each_product<T>(batch, m, n, k, [&](Index i) {
    gemm<T>(trans_a, trans_b, m, n, k, alpha, a + i * stride_a, lda, b + i * stride_b, ldb, beta,
            c + i * stride_c, ldc, order);
  });
}

}  // namespace llas
