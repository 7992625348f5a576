/// @file
/// The work that a product does on each block of its result while the block is in cache.
#pragma once

#include "llas/cpu/threads.hpp"
#include "llas/kernels/math/activation.hpp"

namespace llas {

/// Finishes a product: C = activation(C + bias[column] + residual).
template <Real T>
struct Epilogue {
  const T* bias = nullptr;                   ///< One value a column, or null.
  const T* residual = nullptr;               ///< A row-major matrix of C's shape, or null.
  Index ldr = 0;                             ///< The residual's leading dimension.
  Activation activation = Activation::none;  ///< Applied last.
};

}  // namespace llas

#define LLAS_KERNEL_SOURCE "llas/kernels/gemm/epilogue.inl"
#include "llas/simd/for_each_isa.inl"

namespace llas::detail {

/// Finishes one block, on this thread. `c` and the epilogue point at element (0, 0) of the matrix.
template <Real T>
void apply_epilogue(const Epilogue<T>& epilogue, Range rows, Range cols, T* c, Index ldc) {
  if (cols.size() == 0) return;
  if (epilogue.activation == Activation::none && !epilogue.bias && !epilogue.residual) return;
  const auto kernel = for_activation(
      epilogue.activation, []<Activation Kind> { return LLAS_DISPATCH(finish_block<Kind, T>); });
  kernel(epilogue, rows, cols, c, ldc);
}

}  // namespace llas::detail
