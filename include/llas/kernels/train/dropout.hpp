/// @file
/// Dropout, whose mask is computed from a Generator's state and never stored.
#pragma once

#include "llas/kernels/math/random.hpp"

#define LLAS_KERNEL_SOURCE "llas/kernels/train/dropout.inl"
#include "llas/simd/for_each_isa.inl"
