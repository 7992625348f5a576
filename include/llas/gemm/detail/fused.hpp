/// @file
/// Attaches an epilogue to a product.
#pragma once

#include "llas/blas/arguments.hpp"
#include "llas/gemm/detail/driver.hpp"
#include "llas/kernels/gemm/epilogue.hpp"

namespace llas::detail {

/// Calls `multiply(product, done)` so that each finished block of C gets the epilogue.
template <Real T, std::invocable<const Product<T>&, BlockDone> Multiply>
void multiply_fused(Product<T> product, Epilogue<T> epilogue, const Multiply& multiply) {
  const Footprint c = footprint(product.c, product.m, product.n, product.ldc);
  if (epilogue.bias != nullptr) {
    check_apart("gemm", "C and the bias", c, footprint(epilogue.bias, product.n, 1));
  }
  if (epilogue.residual != nullptr) {
    check_leading("gemm", "ldr", epilogue.ldr, product.n);
    if (epilogue.residual == product.c) {
      if (epilogue.ldr != product.ldc && product.m > 1) {
        fail("gemm: the residual is C, but ldr is ", epilogue.ldr, " and ldc is ", product.ldc);
      }
      product.beta += 1;  // by the time of the epilogue, the old C is gone
      epilogue.residual = nullptr;
    } else {
      check_apart("gemm", "C and the residual", c,
                  footprint(epilogue.residual, product.m, product.n, epilogue.ldr));
    }
  }
  const auto finish = [&](Range rows, Range cols) {
    apply_epilogue(epilogue, rows, cols, product.c, product.ldc);
  };
  multiply(product, finish);
}

}  // namespace llas::detail
