/// @file
/// The elementary functions on arrays.
#pragma once

#include "llas/kernels/math/math.hpp"
#include "llas/kernels/vector/map.hpp"

namespace llas::detail {

/// What the kernel `map_math<Function, T>(n, x, y)` applies.
enum class MathFunction {
  abs,
  negate,
  floor,
  ceil,
  trunc,
  round,
  sqrt,
  cbrt,
  exp,
  exp2,
  expm1,
  log,
  log2,
  log10,
  log1p,
  sigmoid,
  erf,
  sin,
  cos,
  tan,
  asin,
  acos,
  atan,
  sinh,
  cosh,
  tanh,
  asinh,
  acosh,
  atanh
};

/// What the ChunkKernel `math_chunks<Function, T>` applies.
enum class BinaryFunction { pow, hypot, atan2, logaddexp };

/// libm's function, for the rare argument that needs hundreds of digits of π.
template <MathFunction Function>
double scalar_circular(double x) {
  return Function == MathFunction::sin   ? __builtin_sin(x)
         : Function == MathFunction::cos ? __builtin_cos(x)
                                         : __builtin_tan(x);
}

}  // namespace llas::detail

#define LLAS_KERNEL_SOURCE "llas/kernels/math/functions.inl"
#include "llas/simd/for_each_isa.inl"
