/// @file
/// Reading stored weights in the order in which tiles need them: a lane for each row.
#pragma once

#include "llas/core/weight_type.hpp"
#include "llas/kernels/gemm/plain.hpp"

namespace llas::detail {

/// `rows` rows of `count` stored weights, one row for each column of a product.
struct StoredRows {
  const std::byte* data;
  Index stride;  ///< In bytes.
  Index rows;
  Index count;
  BlockFormat format;

  /// Some of the rows. `part` starts at a whole block.
  [[nodiscard]] StoredRows slice(Range which, Range part) const {
    return {data + which.begin * stride + format.row_bytes(part.begin), stride, which.size(),
            part.size(), format};
  }

  [[nodiscard]] PrefetchRange memory() const {
    return {data, format.row_bytes(count), rows, stride};
  }
};

}  // namespace llas::detail

#define LLAS_KERNEL_SOURCE "llas/kernels/quant/weight_blocks.inl"
#include "llas/simd/for_each_isa.inl"
