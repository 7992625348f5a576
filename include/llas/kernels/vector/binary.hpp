/// @file
/// Arithmetic on two operands: element by element, or folded over rows or columns.
#pragma once

#include "llas/kernels/vector/level1.hpp"
#include "llas/kernels/vector/map.hpp"

namespace llas::detail {

/// As in NumPy, minimum and maximum give NaN if either operand is NaN, and fmin and fmax only if
/// both are.
enum class BinaryOp { add, subtract, multiply, divide, minimum, maximum, fmin, fmax };

/// The least type that holds Op of `integer_fold_run` integers.
template <BinaryOp Op, std::integral In>
using PartialFold = std::conditional_t<
    Op != BinaryOp::add, BoolAsByte<In>,
    std::conditional_t<sizeof(In) == 1,
                       std::conditional_t<std::is_signed_v<In>, std::int16_t, std::uint16_t>,
                       std::conditional_t<sizeof(In) == 2, std::int32_t, std::uint64_t>>>;
inline constexpr Index integer_fold_run = 256;

/// How far ahead a reduction asks for memory. Its pauses would stall the processor's own
/// prefetcher.
inline constexpr Index prefetch_bytes = 8 << 10;

/// The widest row that total_columns takes. Its partial sums stay in the first-level cache.
inline constexpr Index most_columns_bytes = 16 << 10;

}  // namespace llas::detail

#define LLAS_KERNEL_SOURCE "llas/kernels/vector/binary.inl"
#include "llas/simd/for_each_isa.inl"
