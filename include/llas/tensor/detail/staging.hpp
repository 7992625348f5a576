/// @file
/// Tiles whose operands have the type and the strides that a loop needs. An operand that has not
/// is copied a tile at a time, so no operation converts a whole tensor.
#pragma once

#include <initializer_list>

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

/// Whether a loop can take an operand in place, if each row is to be a run of its own.
inline bool takes_in_place(Takes takes, const OperandTile& tile, const TileOperand& operand) {
  if (takes == Takes::long_runs) return operand.col_stride == 0 || operand.col_stride == 1;
  return takes == Takes::any_strides || !runs_down_columns(tile, operand);
}

/// Copies an input to `room`, or makes room there for the output. What repeats is copied once,
/// unless it `expands`.
inline TileOperand staged(const OperandTile& tile, std::size_t index, const TypedOperand& type,
                          bool expands, std::byte* room) {
  const TileOperand& operand = tile.operands[index];
  const Index rows = operand.row_stride == 0 && !expands ? 1 : tile.rows;
  const Index cols = operand.col_stride == 0 && !expands ? 1 : tile.cols;
  if (index > 0) type.copy({rows, cols, {{room, cols, 1}, operand}});
  return {room, rows == 1 ? 0 : cols, cols == 1 && !expands ? 0 : 1};
}

/// Runs `body` on the tile, with copies in place of the operands that it cannot take.
[[gnu::noinline]] inline void run_staged(const OperandTile& tile,
                                         std::initializer_list<TypedOperand> operands, Takes takes,
                                         FunctionRef<void(const OperandTile&)> body) {
  constexpr Index least_run = 256;
  const bool joins_rows = takes == Takes::long_runs && tile.rows > 1 && tile.cols < least_run;
  bool expands[OperandTile::max_operands]{};
  unsigned misfits = 0;
  for (std::size_t i = 0; i < operands.size(); ++i) {
    const TileOperand& operand = tile.operands[i];
    expands[i] = joins_rows && (operand.row_stride != 0 || operand.col_stride != 0);
    const bool fits = expands[i] ? operand.col_stride == 1 && operand.row_stride == tile.cols
                                 : takes_in_place(takes, tile, operand);
    if (!fits || operands.begin()[i].converts) misfits |= 1U << i;
  }
  if (misfits == 0) return body(joins_rows ? tile.as_one_row() : tile);

  constexpr Index widest_element = 16;
  const Index bytes = round_up(tile.rows * tile.cols * widest_element, cache_line_bytes);
  const Scratch<std::byte> room(std::ssize(operands) * bytes);
  OperandTile ready = tile;
  for (std::size_t i = 0; i < operands.size(); ++i) {
    if ((misfits >> i & 1) != 0)
      ready.operands[i] = staged(tile, i, operands.begin()[i], expands[i], room.data() + i * bytes);
  }
  body(joins_rows ? ready.as_one_row() : ready);
  if ((misfits & 1) != 0)
    operands.begin()->copy({tile.rows, tile.cols, {tile.operands[0], ready.operands[0]}});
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
