/// @file
/// Weights in the form in which files store them, as the driver's B.
#pragma once

#include "llas/gemm/detail/driver.hpp"
#include "llas/kernels/quant/weight_blocks.hpp"

namespace llas::detail {

/// Each stored row is a column of B.
template <class Out>
class StoredPanels final : public PanelSource {
 public:
  /// Writes some of the rows as the kernel's panels.
  using Pack = void (*)(const StoredRows& part, std::byte* to);

  StoredPanels(const MicroKernel<Out>& kernel, Pack pack, const StoredRows& weights)
      : PanelSource(weights.count, block_depth(kernel, weights.count)),
        kernel_(kernel),
        pack_(pack),
        weights_(weights) {}

  Panels fetch(Range rows, Range cols, std::byte* scratch) const override {
    pack_(weights_.slice(cols, rows), scratch);
    return kernel_.panels(rows.size(), cols.size(), scratch);
  }

  [[nodiscard]] PrefetchRange locate(Range rows, Range cols) const override {
    return weights_.slice(cols, rows).memory();
  }

 private:
  const MicroKernel<Out>& kernel_;
  Pack pack_;
  StoredRows weights_;
};

}  // namespace llas::detail
