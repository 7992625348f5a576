/// @file
/// A product of two plain matrices that are both rounded to BFloat16 as they are packed.
#pragma once

#include "llas/gemm/detail/multiply.hpp"
#include "llas/kernels/quant/bf16.hpp"

namespace llas::detail {

class RoundedPanels final : public PanelSource {
 public:
  RoundedPanels(const Bf16Kernel& kernel, const MatrixRef<const float>& b)
      : PanelSource(b.rows, block_depth(kernel, b.rows)), kernel_(kernel), b_(b) {}

  Panels fetch(Range rows, Range cols, std::byte* scratch) const override {
    kernel_.pack_rhs(b_.block(rows, cols), scratch);
    return kernel_.panels(rows.size(), cols.size(), scratch);
  }

  [[nodiscard]] PrefetchRange locate(Range rows, Range cols) const override {
    return b_.bytes() > tuning().level2_bytes / 2 ? memory_of(b_.block(rows, cols))
                                                  : PrefetchRange{};
  }

 private:
  const Bf16Kernel& kernel_;
  MatrixRef<const float> b_;
};

/// multiply(), in BFloat16 if that is faster.
template <std::same_as<float> T>
void multiply_rounded(const Product<T>& product, BlockDone done) {
  constexpr Index least = 32;  // below this, the packing costs what the arithmetic saves
  const auto* kernel = best_of(bf16_kernels<T>);
  if (kernel == nullptr || product.m() < least || product.n() < least || product.k() < least)
    return multiply(product, done);
  Driver<T>{*kernel,
            MatrixStrips<T>(*kernel, product.a),
            RoundedPanels(*kernel, product.b),
            {product.c, product.alpha, product.beta, done}}
      .run();
}

}  // namespace llas::detail
