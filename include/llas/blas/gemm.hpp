/// @file
/// The general matrix product.
#pragma once

#include "llas/blas/arguments.hpp"
#include "llas/blas/detail/cblas_route.hpp"
#include "llas/gemm/detail/fused.hpp"
#include "llas/gemm/detail/paths.hpp"

namespace llas {
namespace detail {

/// Whether a product reads A and B at all.
template <class T>
bool reads_operands(const Product<T>& product) {
  return product.m > 0 && product.n > 0 && product.k > 0 && product.alpha != T{0};
}

/// Checks all of a product but its B.
template <class T>
LLAS_INLINE Product<T> checked_product(const char* routine, bool trans_a, Index m, Index n, Index k,
                                       T alpha, const T* a, Index lda, T beta, T* c, Index ldc) {
  check_size(routine, "m", m);
  check_size(routine, "n", n);
  check_size(routine, "k", k);
  check_leading(routine, "lda", lda, trans_a ? m : k);
  check_leading(routine, "ldc", ldc, n);
  const Product<T> product{m, n, k, alpha, view_of(trans_a, a, lda), beta, c, ldc};
  if (c == nullptr && m > 0 && n > 0) check_not_null(routine, c);
  if (reads_operands(product)) {
    check_not_null(routine, a);
    check_apart(routine, "C and A", footprint(c, m, n, ldc), footprint(trans_a, a, m, k, lda));
  }
  return product;
}

template <class T>
LLAS_INLINE MatrixView<T> checked_b(const char* routine, const Product<T>& product, bool trans_b,
                                    const T* b, Index ldb) {
  check_leading(routine, "ldb", ldb, trans_b ? product.k : product.n);
  if (reads_operands(product)) {
    check_not_null(routine, b);
    check_apart(routine, "C and B", footprint(product.c, product.m, product.n, product.ldc),
                footprint(trans_b, b, product.k, product.n, ldb));
  }
  return view_of(trans_b, b, ldb);
}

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

/// C = alpha·op(A)·op(B) + beta·C, where op(A) is m × k, op(B) is k × n, and all are row-major.
/// With beta = 0, C is not read; with alpha = 0, A and B are not. Throws if C overlaps A or B.
template <Scalar T>
void gemm(bool trans_a, bool trans_b, Index m, Index n, Index k, Coefficient<T> alpha, const T* a,
          Index lda, const T* b, Index ldb, Coefficient<T> beta, T* c, Index ldc) {
  const auto product =
      detail::checked_product("gemm", trans_a, m, n, k, alpha, a, lda, beta, c, ldc);
  const auto b_view = detail::checked_b("gemm", product, trans_b, b, ldb);
  if (detail::reads_operands(product) &&
      LLAS_TRY_CBLAS(T, gemm, CblasRowMajor, trans_a, trans_b, m, n, k, alpha, a, lda, b, ldb, beta,
                     c, ldc)) {
    return;
  }
  // A tiny product takes little longer than a few calls, so it goes straight to its kernel.
  const detail::GemmKernels<T>& kernels = detail::gemm_kernels<T>();
  if (!trans_b && (m | k) < 64 && n <= kernels.narrow_cols &&
      detail::columns_for_dots(product, b_view, kernels.lanes) == 0 &&
      detail::reads_operands(product)) {
    return kernels.multiply_narrow(product, b, ldb);
  }
  detail::multiply_views(product, b_view);
}

/// gemm followed by `epilogue`, which is applied to each block of C while it is in cache. The
/// residual may be C itself.
template <Real T>
void gemm(bool trans_a, bool trans_b, Index m, Index n, Index k, Coefficient<T> alpha, const T* a,
          Index lda, const T* b, Index ldb, Coefficient<T> beta, T* c, Index ldc,
          const Epilogue<std::type_identity_t<T>>& epilogue) {
  const auto product =
      detail::checked_product("gemm", trans_a, m, n, k, alpha, a, lda, beta, c, ldc);
  const auto b_view = detail::checked_b("gemm", product, trans_b, b, ldb);
  detail::multiply_fused(product, epilogue,
                         [&](const detail::Product<T>& fused, detail::BlockDone done) {
                           detail::multiply_views(fused, b_view, done);
                         });
}

/// `batch` products, the operands of each a stride of elements after those of the one before. A
/// stride of 0 shares A or B among them.
template <Scalar T>
void gemm_strided_batched(bool trans_a, bool trans_b, Index m, Index n, Index k,
                          Coefficient<T> alpha, const T* a, Index lda, Index stride_a, const T* b,
                          Index ldb, Index stride_b, Coefficient<T> beta, T* c, Index ldc,
                          Index stride_c, Index batch) {
  constexpr const char* routine = "gemm_strided_batched";
  detail::check_size(routine, "batch", batch);
  if (batch == 0) return;
  const auto first =
      detail::checked_product(routine, trans_a, m, n, k, alpha, a, lda, beta, c, ldc);
  detail::checked_b(routine, first, trans_b, b, ldb);
  if (m == 0 || n == 0) return;
  const auto each = [&](const detail::Footprint& operand, Index stride) {
    return detail::BatchFootprint{operand, batch, stride * detail::bytes_of<T>};
  };
  const detail::BatchFootprint results = each(detail::footprint(c, m, n, ldc), stride_c);
  if (batch > 1) {
    detail::check_apart(routine, "the results", detail::BatchFootprint{results.first, 1, 0},
                        detail::BatchFootprint{results.member(1), batch - 1, results.step});
  }
  if (detail::reads_operands(first)) {
    detail::check_apart(routine, "C and A", results,
                        each(detail::footprint(trans_a, a, m, k, lda), stride_a));
    detail::check_apart(routine, "C and B", results,
                        each(detail::footprint(trans_b, b, k, n, ldb), stride_b));
  } else {
    stride_a = stride_b = 0;  // A and B may be null
  }

  detail::for_each_product<T>(batch, m, n, k, [&](Index i) {
    gemm<T>(trans_a, trans_b, m, n, k, alpha, a + i * stride_a, lda, b + i * stride_b, ldb, beta,
            c + i * stride_c, ldc);
  });
}

}  // namespace llas
