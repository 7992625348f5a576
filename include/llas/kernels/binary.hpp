/// @file
/// Arithmetic on two operands: element by element, or folded over rows or columns.
#pragma once

#include "llas/kernels/level1.hpp"
#include "llas/kernels/operand_tile.hpp"

namespace llas::detail {

/// As in NumPy, minimum and maximum give NaN if either operand is NaN.
enum class BinaryOp { add, subtract, multiply, divide, minimum, maximum };

}  // namespace llas::detail

#define LLAS_KERNEL_SOURCE "llas/kernels/binary.inl"
#include "llas/kernels/for_each_isa.inl"
