/// @file
/// Arithmetic on two operands: element by element, or folded over rows or columns.
#pragma once

#include "llas/kernels/vector/level1.hpp"
#include "llas/kernels/vector/operand_tile.hpp"

namespace llas::detail {

/// As in NumPy, minimum and maximum give NaN if either operand is NaN.
enum class BinaryOp { add, subtract, multiply, divide, minimum, maximum };

}  // namespace llas::detail

#define LLAS_KERNEL_SOURCE "llas/kernels/vector/binary.inl"
#include "llas/simd/for_each_isa.inl"
