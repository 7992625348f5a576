/// @file
/// Stored weights for the kernels that take floats.
#pragma once

#include "llas/gemm/detail/plain_sources.hpp"
#include "llas/kernels/quant/bf16.hpp"
#include "llas/quant/detail/stored_panels.hpp"
#include "llas/quant/weight_matrix.hpp"

namespace llas::detail {

inline StoredRows stored_rows(const WeightMatrix& weights) {
  return {weights.data(), row_bytes(weights.type(), weights.cols()), weights.rows(), weights.cols(),
          format_of(weights.type())};
}

/// Weights of any type as the B of a kernel that packs floats.
template <std::same_as<float> T>
class DequantizedPanels final : public PanelSource {
 public:
  DequantizedPanels(const Bf16Kernel& kernel, const WeightMatrix& weights)
      : PanelSource(weights.cols(), block_depth(kernel, weights.cols())),
        kernel_(kernel),
        weights_(weights) {}

  Panels fetch(Range rows, Range cols, std::byte* scratch) const override {
    const DType type = weights_.type();
    const Scratch<T> values(kernel_.nr * rows.size());
    for (const Range panel : blocks(cols, kernel_.nr)) {
      for (Index i = 0; i < panel.size(); ++i) {
        dequantize(type, rows.size(), weights_.data(panel.begin + i) + row_bytes(type, rows.begin),
                   values.data() + i * rows.size());
      }
      kernel_.pack_rhs(op<const T>(true, values.data(), rows.size(), panel.size(), rows.size()),
                       scratch + kernel_.packed_bytes(rows.size(), panel.begin - cols.begin));
    }
    return kernel_.panels(rows.size(), cols.size(), scratch);
  }

 private:
  const Bf16Kernel& kernel_;
  const WeightMatrix& weights_;
};

/// A·Wᵀ for 16-bit or quantised weights, which are turned into floats a block at a time.
template <std::same_as<float> T>
void multiply_decoding(const MatrixRef<const T>& a, const WeightMatrix& weights,
                       const Output<T>& out) {
  const PlainKernel<T>& kernel = plain_kernel<T>();
  const StoredPanels<T> b(kernel,
                          weights.type() == DType::bf16 ? LLAS_DISPATCH(decode_panels<true, T>)
                                                        : LLAS_DISPATCH(decode_panels<false, T>),
                          stored_rows(weights));
  Driver<T>{kernel, plain_strips(kernel, a, out.c.cols, b.depth), b, out}.run();
}

}  // namespace llas::detail
