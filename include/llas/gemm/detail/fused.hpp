/// @file
/// Attaches an epilogue to a product.
#pragma once

#include "llas/gemm/detail/checks.hpp"
#include "llas/gemm/detail/driver.hpp"
#include "llas/kernels/gemm/epilogue.hpp"

namespace llas::detail {

/// Checks the epilogue, and calls `multiply` with an output whose finished blocks get it.
template <Real T>
void multiply_fused(Output<T> out, Epilogue<T> epilogue,
                    FunctionRef<void(const Output<T>&)> multiply) {
  const MatrixRef<T> c = out.c;
  const Footprint written = footprint(c.data, c.rows, c.cols, c.row_stride);
  if (epilogue.bias != nullptr) {
    check_apart("gemm", "C and the bias", written, footprint(epilogue.bias, c.cols, 1));
  }
  if (epilogue.residual != nullptr) {
    check_leading("gemm", "ldr", epilogue.ldr, c.cols);
    if (epilogue.residual == c.data) {
      if (epilogue.ldr != c.row_stride && c.rows > 1) {
        fail("gemm: the residual is C, but ldr is ", epilogue.ldr, " and ldc is ", c.row_stride);
      }
      out.beta += 1;  // by the time of the epilogue, the old C is gone
      epilogue.residual = nullptr;
    } else {
      check_apart("gemm", "C and the residual", written,
                  footprint(epilogue.residual, c.rows, c.cols, epilogue.ldr));
    }
  }
  const auto finish = [&](Range rows, Range cols) {
    apply_epilogue(epilogue, rows, cols, c.data, c.row_stride);
  };
  out.done = finish;
  multiply(out);
}

/// The checked C = A·Wᵀ and its epilogue, for any form of weights that can multiply.
template <Real T>
void multiply_by_weights(Index m, const T* a, Index lda, const auto& weights, T* c, Index ldc,
                         const Epilogue<T>& epilogue) {
  const auto left = argument(false, a, m, weights.inputs(), lda);
  const auto result = argument(false, c, m, weights.outputs(), ldc);
  check_product("gemm", left, result);
  multiply_fused<T>({result.ref()}, epilogue,
                    [&](const Output<T>& out) { weights.multiply(left.ref(), out); });
}

}  // namespace llas::detail
