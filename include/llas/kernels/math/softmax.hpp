/// @file
/// Softmax along the rows or down the columns of a row-major matrix, on the calling thread.
#pragma once

#include "llas/kernels/math/math.hpp"

#define LLAS_KERNEL_SOURCE "llas/kernels/math/softmax.inl"
#include "llas/simd/for_each_isa.inl"
