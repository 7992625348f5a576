#pragma once

#include <libxsmm.h>

#include "blas/workload.hpp"

namespace bench {

template <class T>
struct Peer {
  /// A kernel that is generated for the shape before the timing starts, and then called directly.
  /// libxsmm is column-major, so it computes Cᵀ = op(B)ᵀ·op(A)ᵀ.
  static Loop prepare(const Gemm<T>& g) {
    const libxsmm_datatype type = sizeof(T) == 4 ? LIBXSMM_DATATYPE_F32 : LIBXSMM_DATATYPE_F64;
    const libxsmm_gemmfunction kernel = libxsmm_dispatch_gemm(
        libxsmm_create_gemm_shape(g.n, g.m, g.k, g.ldb, g.lda, g.ldc, type, type, type, type),
        LIBXSMM_GEMM_FLAG_BETA_0 | (g.trans_b ? LIBXSMM_GEMM_FLAG_TRANS_A : 0) |
            (g.trans_a ? LIBXSMM_GEMM_FLAG_TRANS_B : 0),
        LIBXSMM_GEMM_PREFETCH_NONE);
    if (kernel == nullptr) return {};
    libxsmm_gemm_param operands{};
    operands.a.primary = const_cast<T*>(g.b);
    operands.b.primary = const_cast<T*>(g.a);
    operands.c.primary = g.c;
    return loop_of([kernel, operands] { kernel(&operands); });
  }
};

inline std::string describe_peer() {
  libxsmm_init();
  return std::string("libxsmm " LIBXSMM_VERSION ", ") + libxsmm_get_target_arch();
}

}  // namespace bench
