/// @file
/// Transposing copies, for packing gemm's operands and for tensors.
#pragma once

#include "llas/kernels/dispatch.hpp"

#define LLAS_KERNEL_SOURCE "llas/kernels/transpose.inl"
#include "llas/kernels/for_each_isa.inl"
