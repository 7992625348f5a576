/// @file
/// Transposing copies, for packing gemm's operands and for tensors.
#pragma once

#include <cstddef>

#include "llas/simd/dispatch.hpp"

#define LLAS_KERNEL_SOURCE "llas/kernels/vector/transpose.inl"
#include "llas/simd/for_each_isa.inl"
