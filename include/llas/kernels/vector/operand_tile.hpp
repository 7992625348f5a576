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

template <class T>
TileOperand tile_operand(const T* data, Index row_stride, Index col_stride) {
  return {reinterpret_cast<std::byte*>(const_cast<T*>(data)), row_stride, col_stride};
}

/// The same `rows` × `cols` positions of several tensors. The first operand is the output.
struct OperandTile {
  static constexpr int max_operands = 4;

  Index rows;
  Index cols;
  TileOperand operands[max_operands];

  /// For operands in which each row starts where the last one ended.
  [[nodiscard]] OperandTile as_one_row() const {
    OperandTile joined = *this;
    joined.rows = 1;
    joined.cols = rows * cols;
    return joined;
  }
};

}  // namespace llas::detail
