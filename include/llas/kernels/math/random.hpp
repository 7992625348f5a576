/// @file
/// A Generator's values in vectors, as uniform and as normal numbers.
#pragma once

#include <cstdint>

#include "llas/kernels/math/functions.hpp"

namespace llas::detail {

/// What SplitMix64 adds to its state for each value.
inline constexpr std::uint64_t splitmix_step = 0x9e3779b97f4a7c15;
inline constexpr double full_turn = 6.283185307179586;

}  // namespace llas::detail

#define LLAS_KERNEL_SOURCE "llas/kernels/math/random.inl"
#include "llas/simd/for_each_isa.inl"
