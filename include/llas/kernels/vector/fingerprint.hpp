/// @file
/// A hash of an array's bits at the speed of memory. It detects accidents, not attacks.
#pragma once

#include <cstdint>

#include "llas/simd/dispatch.hpp"

#define LLAS_KERNEL_SOURCE "llas/kernels/vector/fingerprint.inl"
#include "llas/simd/for_each_isa.inl"
