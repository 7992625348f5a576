/// @file
/// Products in 8-bit integers: exact ones, and ones that scale each block of 32 to a float.
#pragma once

#include "llas/kernels/quant/weight_blocks.hpp"

namespace llas::detail {

/// Quantises a float A, which must have dense rows, block by block as it packs it.
struct ScaledKernel : Kernel<float, StoredRows, float> {
  Index value_bytes;  ///< Of one packed integer.

  /// The kernel for weights whose blocks may have a minimum too, which makes the panels longer.
  [[nodiscard]] ScaledKernel for_format(const BlockFormat& format) const {
    ScaledKernel kernel = *this;
    if (format.has_minimum) kernel.rhs_step_bytes += bytes_of<float>;
    return kernel;
  }
};

/// What becomes of a block's exact sums. Each list has an entry for each column up to a whole
/// panel, or for each row.
struct SumEpilogue {
  /// sum = raw + column_terms[j] - row_terms[i]·zero_points[j], wrapping around.
  const std::int32_t* column_terms = nullptr;
  const std::int32_t* row_terms = nullptr;  ///< Null if all zero points are 0.
  const std::int32_t* zero_points = nullptr;
  const float* scales = nullptr;  ///< Null if the results are the sums.
  std::byte* c = nullptr;
  Index row_stride = 0;  ///< In bytes.
  /// With 1, each scaled sum is rounded, moved by `zero_point` and saturated.
  Index result_bytes = 0;
  std::int32_t lowest_level = 0;
  std::int32_t zero_point = 0;
};

/// Keeps one 32-bit sum over all of k, which therefore is a single block. A must have dense rows.
struct ExactKernel : Kernel<std::uint8_t, StoredRows, std::int32_t> {
  /// Takes the place of `multiply`. The results go where the epilogue says.
  void (*multiply_and_finish)(const BlockProduct<std::int32_t>& block, const SumEpilogue& epilogue,
                              RowsDone done);
  /// As `pack_lhs` for an A of signed bytes, to which it first adds 128.
  decltype(pack_lhs) pack_signed_lhs;
  /// What packing adds to an unsigned value of A, to suit the instruction.
  std::int32_t lhs_offset;

  /// Comes before the packing of `rows` rows of `k` values. The padding of their last step meets
  /// zeros in B, but a memory checker would still call the sums undefined.
  void clear_padding(Index rows, Index k, std::byte* to, Index row_stride) const {
    for (Index row = 0; row < rows && k % block_values != 0; ++row) {
      for (Index i = 0; i < lhs_step_bytes; i += block_values)
        __builtin_memset(to + row * row_stride + k / block_values * lhs_step_bytes + i, 0,
                         block_values);
    }
  }

  /// Packs rows of either type of byte.
  template <class Byte>
  void pack(const MatrixRef<const Byte>& a, std::byte* to, Index row_stride) const {
    (std::is_signed_v<Byte> ? pack_signed_lhs : pack_lhs)(
        row_major(reinterpret_cast<const std::uint8_t*>(a.data), a.rows, a.cols, a.row_stride), to,
        row_stride);
  }
};

}  // namespace llas::detail

#define LLAS_KERNEL_SOURCE "llas/kernels/quant/integer.inl"
#include "llas/simd/for_each_isa.inl"

namespace llas::detail {

/// The ScaledKernel or ExactKernel of each instruction.
template <class Kind>
inline constexpr Ranked<Kind> integer_kernels[] = {
#if defined(LLAS_X86_KERNELS)
    {"avx512-vnni", &Features::avx512_vnni, &avx512::IntegerKernel<Kind, avx512::QuadDot>::value},
    {"avx-vnni", &Features::avx_vnni, &avx2::IntegerKernel<Kind, avx2::QuadDot<>>::value},
    {"avx512", &Features::avx512, &avx512::IntegerKernel<Kind, avx512::PairDot>::value},
    {"avx2", &Features::avx2, &avx2::IntegerKernel<Kind, avx2::PairDot>::value},
#elif defined(LLAS_NEON_KERNELS)
    {"neon-i8mm", &Features::neon_i8mm, &neon::IntegerKernel<Kind, neon::MatrixDot>::value},
    {"neon-dot", &Features::neon_dot, &neon::IntegerKernel<Kind, neon::QuadDot>::value},
    {"neon", &Features::neon, &neon::IntegerKernel<Kind, neon::PairDot>::value},
#endif
    {"portable", nullptr, &portable::IntegerKernel<Kind, portable::PairDot>::value}};

}  // namespace llas::detail
