/// @file
/// Element-wise work on bytes that stand for reals.
#pragma once

#include "llas/kernels/nn/window.hpp"
#include "llas/kernels/vector/map.hpp"

namespace llas::detail {

/// A level is round(x / scale) + offset + lowest, where the offset is from 0 to 255.
struct LevelRounding {
  float scale;
  int offset;
  std::uint8_t lowest;  ///< The bits of the type's lowest value.
};

/// The sum of two levels a and b, in steps of the result, is (a - zeros[0])·steps[0] + (b -
/// zeros[1])·steps[1]. All levels count from the lowest.
struct LevelSum {
  float steps[2];
  int zeros[2];
  int offset;
  std::uint8_t lowest;
};

}  // namespace llas::detail

#define LLAS_KERNEL_SOURCE "llas/kernels/quant/levels.inl"
#include "llas/simd/for_each_isa.inl"
