/// @file
/// Weights of 2, 4 or 8 bits in blocks of any size, as GPTQ, AWQ and ONNX Runtime quantise them.
#pragma once

#include <algorithm>
#include <cstring>
#include <vector>

#include "llas/gemm/detail/fused.hpp"
#include "llas/gemm/detail/plain_sources.hpp"
#include "llas/kernels/quant/low_bits.hpp"

namespace llas {

/// An (outputs, inputs) matrix W in which a weight is (its level - a zero point)·a scale. It keeps
/// its size in memory, and is multiplied in float. Copies of the object share the data.
template <int Bits>
  requires(Bits == 2 || Bits == 4 || Bits == 8)
class LowBitWeights {
 public:
  /// Each output has whole blocks of `block_size` levels, which is a multiple of 16, with the first
  /// level of a byte in its lowest bits. `scales` and `zero_points` are (outputs, blocks).
  LowBitWeights(Index outputs, Index inputs, Index block_size, const std::uint8_t* levels,
                const float* scales, const float* zero_points)
      : outputs_(outputs), inputs_(inputs), block_size_(block_size) {
    if (outputs < 1 || inputs < 1 || block_size < 1 || block_size % 16 != 0)
      detail::fail("LowBitWeights: ", outputs, " outputs, ", inputs, " inputs or a block size of ",
                   block_size, " is out of range");
    for (const void* data : std::initializer_list<const void*>{levels, scales, zero_points})
      detail::check_not_null("LowBitWeights", data);
    words_ = in_groups<std::uint32_t>(levels, words());
    scales_ = in_groups<float>(scales, blocks());
    zero_points_ = in_groups<float>(zero_points, blocks());
  }

  /// The rows of W.
  [[nodiscard]] Index outputs() const { return outputs_; }
  /// The columns of W.
  [[nodiscard]] Index inputs() const { return inputs_; }

  /// @cond
  /// The unchecked product, for an A with dense rows, alpha = 1, and beta = 0 or 1.
  void multiply(const detail::MatrixRef<const float>& a, const detail::Output<float>& out) const {
    if (a.rows <= 2) return multiply_by_rows(a, out);
    const detail::PlainKernel<float>& kernel = detail::plain_kernel<Float>();
    const Panels b(*this, kernel);
    detail::Driver<Float>{kernel, plain_strips(kernel, a, outputs_, b.depth), b, out}.run();
  }
  /// @endcond

 private:
  /// Depends on Bits, so that only a program that makes such weights compiles the kernels.
  using Float = std::conditional_t<Bits != 0, float, void>;
  static constexpr Index group = detail::low_bit_group;

  struct Panels final : detail::PanelSource {
    const LowBitWeights& weights;
    const detail::PlainKernel<Float>& kernel;

    Panels(const LowBitWeights& given, const detail::PlainKernel<Float>& plain)
        : PanelSource(given.inputs_, block_depth(plain, given.inputs_)),
          weights(given),
          kernel(plain) {}

    detail::Panels fetch(detail::Range rows, detail::Range cols,
                         std::byte* scratch) const override {
      for (const detail::Range panel : detail::blocks(cols, kernel.nr)) {
        auto* to = reinterpret_cast<float*>(
            scratch + kernel.packed_bytes(rows.size(), panel.begin - cols.begin));
        for (Index col = panel.begin; col < panel.end; col += kernel.lanes())
          LLAS_DISPATCH(decode_levels<Bits>)(weights.columns(col / group), rows, col % group,
                                             to + col - panel.begin,
                                             kernel.padded_cols(panel.size()));
      }
      return kernel.panels(rows.size(), cols.size(), scratch);
    }
  };

  [[nodiscard]] Index blocks() const { return detail::ceil_div(inputs_, block_size_); }
  [[nodiscard]] Index words() const { return blocks() * block_size_ * Bits / 32; }

  /// From `count` values for each output to (groups, count, group), padded with zeros.
  template <class T>
  [[nodiscard]] std::shared_ptr<T> in_groups(const void* rows, Index count) const {
    const Index size = detail::round_up(outputs_, group) * count;
    std::shared_ptr<T> grouped = detail::allocate_aligned<T>(size);
    std::fill_n(grouped.get() + size - group * count, group * count, T{0});
    for (Index row = 0; row < outputs_; ++row) {
      for (Index i = 0; i < count; ++i)
        std::memcpy(grouped.get() + (row / group * count + i) * group + row % group,
                    detail::as_bytes(rows) + (row * count + i) * detail::bytes_of<T>, sizeof(T));
    }
    return grouped;
  }

  [[nodiscard]] detail::LowBitColumns columns(Index which) const {
    return {words_.get() + which * words() * group, scales_.get() + which * blocks() * group,
            zero_points_.get() + which * blocks() * group, block_size_};
  }

  void multiply_by_rows(const detail::MatrixRef<const float>& a,
                        const detail::Output<float>& out) const {
    const int threads = detail::threads_for_product<float>(a.rows, outputs_, inputs_);
    detail::parallel_ranges(outputs_, group, threads, [&](detail::Range share) {
      std::vector<float> x(blocks() * block_size_);
      for (Index row = 0; row < a.rows; ++row) {
        std::copy_n(&a(row, 0), inputs_, x.data());
        for (const detail::Range cols : detail::blocks(share, group)) {
          float y[group];
          LLAS_DISPATCH(multiply_levels<Bits>)(columns(cols.begin / group), blocks(), x.data(), y);
          for (Index j = cols.begin; j < cols.end; ++j)
            out.c(row, j) = y[j - cols.begin] + (out.beta != 0 ? out.c(row, j) : 0);
        }
      }
      if (out.done) out.done({0, a.rows}, share);
    });
  }

  Index outputs_;
  Index inputs_;
  Index block_size_;
  std::shared_ptr<std::uint32_t> words_;
  std::shared_ptr<float> scales_;
  std::shared_ptr<float> zero_points_;
};

/// C = A·Wᵀ followed by `epilogue`, where A is m × `weights.inputs()`.
template <int Bits>
void gemm(Index m, const float* a, Index lda, const LowBitWeights<Bits>& weights, float* c,
          Index ldc, const Epilogue<float>& epilogue = {}) {
  detail::multiply_by_weights(m, a, lda, weights, c, ldc, epilogue);
}

}  // namespace llas
