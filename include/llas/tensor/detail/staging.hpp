/// @file
/// Tiles whose operands have the type and the strides that a loop needs. An operand that has not
/// is copied a tile at a time, so no operation converts a whole tensor.
#pragma once

#include <initializer_list>
#include <optional>

#include "llas/core/detail/memory.hpp"
#include "llas/tensor/detail/copy.hpp"
#include "llas/tensor/detail/operand.hpp"

namespace llas::detail {

/// An operand as it is stored, and how to copy it to the type that a loop takes.
struct TypedOperand {
  LoopOperand stored;
  Index element_bytes;  ///< In the loop.
  bool converts;
  void (*copy)(const OperandTile&);
};

/// A tensor, or a single value, that a loop reads as T. It refers to the tensor.
template <Element T>
class Input : public TypedOperand {
 public:
  template <Element From>
  Input(const char* /*operation*/, const Tensor<From>& x)
      : TypedOperand{loop_operand(x), sizeof(T), !std::same_as<T, From>, copy_tile<T, From>} {}

  template <Element From>
  Input(const char* operation, From value)
      : TypedOperand{{&value_, &no_axes, sizeof(T)}, sizeof(T), false, copy_tile<T, T>},
        value_(checked_element<T>(operation, value)) {}

  Input(const Input&) = delete;
  Input& operator=(const Input&) = delete;
  ~Input() = default;

 private:
  T value_{};
};

/// The strides that a loop can take.
enum class Takes {
  any_strides,
  no_columns,  ///< Any, but an input that runs down its columns is quicker to transpose first.
  long_runs,   ///< Long rows, each dense or, in an input, one repeated value.
};

/// Runs `body` on the tile, with copies in place of the operands that it cannot take.
[[gnu::noinline]] inline void run_staged(OperandTile tile,
                                         std::initializer_list<TypedOperand> operands, Takes takes,
                                         FunctionRef<void(const OperandTile&)> body) {
  constexpr Index least_run = 256;
  const bool joins_rows = takes == Takes::long_runs && tile.rows > 1 && tile.cols < least_run;
  const TileOperand target = tile.operands[0];
  const Index most_bytes = round_up(tile.rows * tile.cols * 16, cache_line_bytes);
  std::optional<Scratch<std::byte>> room;
  for (std::size_t i = 0; i < operands.size(); ++i) {
    const TypedOperand& type = operands.begin()[i];
    TileOperand& operand = tile.operands[i];
    const bool is_value = operand.row_stride == 0 && operand.col_stride == 0;
    const bool expands = joins_rows && !is_value;
    const bool fits = expands ? operand.col_stride == 1 && operand.row_stride == tile.cols
                      : takes == Takes::long_runs
                          ? operand.col_stride == 0 || operand.col_stride == 1
                          : takes == Takes::any_strides || !runs_down_columns(tile, operand);
    if (fits && !type.converts) continue;
    if (!room) room.emplace(std::ssize(operands) * most_bytes);
    const Index rows = operand.row_stride == 0 && !expands ? 1 : tile.rows;
    const Index cols = operand.col_stride == 0 && !expands ? 1 : tile.cols;
    std::byte* const copy = room->data() + static_cast<Index>(i) * most_bytes;
    if (i > 0) type.copy({rows, cols, {{copy, cols, 1}, operand}});
    operand = {copy, rows == 1 ? 0 : cols, cols == 1 && !expands ? 0 : 1};
  }
  body(joins_rows ? tile.as_one_row() : tile);
  if (tile.operands[0].data != target.data) {
    operands.begin()->copy({tile.rows, tile.cols, {target, tile.operands[0]}});
  }
}

/// for_each_tile for typed operands, of which the first is the output.
[[gnu::noinline]] inline void for_each_staged_tile(std::initializer_list<TypedOperand> operands,
                                                   Takes takes, Threading threading,
                                                   FunctionRef<void(const OperandTile&)> body) {
  LoopOperand stored[OperandTile::max_operands];
  for (std::size_t i = 0; i < operands.size(); ++i) stored[i] = operands.begin()[i].stored;
  StridedLoop(stored, operands.size())
      .run([&](const OperandTile& tile) { run_staged(tile, operands, takes, body); }, threading);
}

}  // namespace llas::detail
