/// @file
/// Weights of a few bits, with a float scale and zero point for each block along k.
#pragma once

#include "llas/kernels/gemm/plain.hpp"

namespace llas::detail {

/// The columns that lie side by side, which is a whole number of vectors on every instruction set.
inline constexpr Index low_bit_group = 64;

/// One group of columns. Each word holds neighbours along k, the first in its lowest bits.
struct LowBitColumns {
  const std::uint32_t* words;  ///< (words of a column, low_bit_group)
  const float* scales;         ///< (blocks, low_bit_group)
  const float* zero_points;    ///< Likewise.
  Index block_size;            ///< A whole number of words.
};

}  // namespace llas::detail

#define LLAS_KERNEL_SOURCE "llas/kernels/quant/low_bits.inl"
#include "llas/simd/for_each_isa.inl"
