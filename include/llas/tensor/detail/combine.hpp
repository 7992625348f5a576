/// @file
/// The loops of broadcasting arithmetic, into a new tensor or in place.
#pragma once

#include <span>

#include "llas/core/detail/memory.hpp"
#include "llas/kernels/vector/binary.hpp"
#include "llas/tensor/detail/copy.hpp"
#include "llas/tensor/detail/overlap.hpp"
#include "llas/tensor/detail/promotion.hpp"

namespace llas::detail {

template <BinaryOp Op, class T>
void combine_strided(OperandTile tile) {
  if constexpr (Vectorized<T>) {
    // Transposing an input in vectors first is far quicker than reading down its columns.
    for (TileOperand& input : std::span(tile.operands + 1, 2)) {
      if (!runs_down_columns(tile, input)) continue;
      const Scratch<T> rows(tile.rows * tile.cols);
      LLAS_DISPATCH(transpose_block<T>)
      (tile.cols, tile.rows, input.row<T>(0), input.col_stride, rows.data(), tile.cols);
      input = {reinterpret_cast<std::byte*>(rows.data()), tile.cols, 1};
      return combine_strided<Op, T>(tile);
    }
  }
  LLAS_DISPATCH_FOR(T, combine_tile<Op, T>)(tile);
}

template <BinaryOp Op, class T>
void combine_into(const LoopOperand& out, const LoopOperand& a, const LoopOperand& b) {
  for_each_tile({out, a, b}, [](const OperandTile& tile) { combine_strided<Op, T>(tile); });
}

template <BinaryOp Op, class T, class Other>
void combine_in_place(const char* operation, Tensor<T>& x, const Other& other) {
  using Result = Promoted<Tensor<T>, Other>;
  static_assert(std::integral<Result> == std::integral<T>,
                "no integer holds both a signed type and uint64; convert the operand with astype");
  static_assert(
      Op != BinaryOp::divide || !std::integral<T>,
      "a quotient does not fit a tensor of integers; use floor_divide, or x = x / y on floats");
  const LoopOperand target = loop_operand(x);
  const Input<Result> input(operation, other);
  check_assignable(operation, *target.layout, input.shape());
  if constexpr (std::same_as<Result, T>) {
    if (!may_overlap(target, input.operand()) || same_elements(target, input.operand())) {
      combine_into<Op, T>(target, target, input.operand());
      return;
    }
  }
  Tensor<Result> result = x.template astype<Result>();
  combine_into<Op, Result>(loop_operand(result), loop_operand(result), input.operand());
  x.copy_(result);
}

}  // namespace llas::detail
