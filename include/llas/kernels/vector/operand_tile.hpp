/// @file
/// The unit of work of an element-wise operation.
#pragma once

#include <cstddef>

#include "llas/core/types.hpp"

namespace llas::detail {

/// One operand's part of an OperandTile. Strides count elements.
struct TileOperand {
  std::byte* data;
  Index row_stride;
  Index col_stride;

  template <class T>
  [[nodiscard]] T* row(Index index) const {
    return reinterpret_cast<T*>(data) + index * row_stride;
  }
};

/// The same `rows` × `cols` positions of several tensors. The first operand is the output.
struct OperandTile {
  static constexpr int max_operands = 4;

  Index rows;
  Index cols;
  TileOperand operands[max_operands];
};

}  // namespace llas::detail
