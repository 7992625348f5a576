/// @file
/// Products in 8-bit integers: exact ones, and ones that scale each block of 32 to a float.
#pragma once

#include "llas/kernels/quant/weight_blocks.hpp"

namespace llas::detail {

/// C = A·B, or C += A·B, from operands that the same kernels prepared.
template <class Out>
struct IntegerProduct {
  Index m;
  Index n;
  Index blocks;  ///< k, in blocks of 32.
  const std::byte* rows;
  const std::byte* panels;
  bool has_minimums;
  bool accumulates;
  Out* c;
  Index ldc;
  Upcoming upcoming{};
};

/// The kernels of one instruction set. A float A gives a float C, and an 8-bit A an int32 one.
template <class In>
struct IntegerKernels {
  using Out = std::conditional_t<std::same_as<In, float>, float, std::int32_t>;

  Index tile_rows;
  Index panel_cols;
  Index row_block_bytes;
  Index panel_block_bytes;

  /// Floats are quantised block by block, and unsigned bytes have 128 taken off.
  void (*prepare_rows)(Index rows, Index k, const In* a, Index lda, std::byte* to);
  void (*prepare_panels)(const StoredRows& stored, std::byte* to);
  void (*multiply)(const IntegerProduct<Out>& product, RowsDone done);
};

}  // namespace llas::detail

#define LLAS_KERNEL_SOURCE "llas/kernels/quant/integer.inl"
#include "llas/simd/for_each_isa.inl"

namespace llas::detail {

/// `byte_dot` may be turned off, to test the kernels of CPUs that lack it.
template <class In>
const IntegerKernels<In>& integer_kernels([[maybe_unused]] bool byte_dot = cpu_has_byte_dot()) {
#if defined(__x86_64__)
  if (byte_dot) return avx512::integer_table<In, 4>;
#elif defined(__aarch64__)
  if (byte_dot) return neon::integer_table<In, 4>;
#endif
  return *LLAS_DISPATCH(integer_table_address<In, 2>);
}

}  // namespace llas::detail
