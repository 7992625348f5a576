/// @file
/// Telling whether a tensor has changed. A tensor hands out raw references, so only its bits can
/// say.
#pragma once

#include <atomic>
#include <cstdint>

#include "llas/kernels/vector/fingerprint.hpp"
#include "llas/tensor/tensor.hpp"

namespace llas::detail {

/// The same for the same view of the same bits, at any thread count.
template <Real T>
std::uint64_t fingerprint(const Tensor<T>& x) {
  std::atomic<std::uint64_t> total{0};
  for_each_tile({loop_operand(x)}, [&](const OperandTile& tile) {
    const TileOperand& operand = tile.operands[0];
    const Index width = operand.col_stride == 0 ? 1 : tile.cols;
    const Scratch<T> dense(width);
    auto hash = static_cast<std::uint64_t>(operand.row<T>(0) - x.data());
    for (Index row = 0; row < tile.rows; ++row) {
      const T* run = operand.row<T>(row);
      for (Index i = 0; operand.col_stride != 1 && i < width; ++i)
        dense.data()[i] = run[i * operand.col_stride];
      hash = portable::splitmix(hash ^ LLAS_DISPATCH(fingerprint_run<T>)(
                                           width, operand.col_stride == 1 ? run : dense.data()));
    }
    total += hash;
  });
  return total;
}

}  // namespace llas::detail
