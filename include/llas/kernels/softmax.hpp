/// @file
/// Softmax along the rows or down the columns of a row-major matrix, on the calling thread.
#pragma once

#include "llas/kernels/math.hpp"

#define LLAS_KERNEL_SOURCE "llas/kernels/softmax.inl"
#include "llas/kernels/for_each_isa.inl"
