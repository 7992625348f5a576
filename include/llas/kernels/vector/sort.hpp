/// @file
/// The two steps of a quicksort in vectors, for keys that are signed integers as wide as a T.
#pragma once

#include <limits>
#include <utility>

#include "llas/simd/dispatch.hpp"

#define LLAS_KERNEL_SOURCE "llas/kernels/vector/sort.inl"
#include "llas/simd/for_each_isa.inl"
