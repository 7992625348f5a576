/// @file
/// Copying and converting between any two layouts.
#pragma once

#include <cstring>

#include "llas/kernels/vector/map.hpp"
#include "llas/kernels/vector/transpose.hpp"
#include "llas/tensor/detail/strided_loop.hpp"
#include "llas/tensor/element.hpp"

namespace llas::detail {

/// Whether an operand is stored column by column, in a tile large enough to transpose in vectors.
inline bool runs_down_columns(const OperandTile& tile, const TileOperand& operand) {
  return operand.row_stride == 1 && operand.col_stride != 0 && operand.col_stride != 1 &&
         tile.rows >= 4 && tile.cols >= 8;
}

/// Fills by doubling what is already filled, which borrows memcpy's vectors for any type.
template <class T>
void fill_run(T* to, Index count, T value) {
  Index filled = at_most(count, 16);
  for (Index i = 0; i < filled; ++i) to[i] = value;
  for (; filled < count; filled *= 2) {
    std::memcpy(to + filled, to,
                static_cast<std::size_t>(at_most(filled, count - filled)) * sizeof(T));
  }
}

/// Converts the whole chunks of dense rows in vectors, and returns the columns that are left.
inline OperandTile convert_chunks(OperandTile tile, ChunkKernel kernel, const void* convert,
                                  Index to_bytes, Index from_bytes) {
  TileOperand& to = tile.operands[0];
  TileOperand& from = tile.operands[1];
  const Index chunks = tile.cols / chunk_elements;
  if (to.col_stride != 1 || from.col_stride != 1 || chunks == 0) return tile;
  for (Index i = 0; i < tile.rows; ++i) {
    kernel({chunks,
            {to.data + i * to.row_stride * to_bytes, from.data + i * from.row_stride * from_bytes},
            {chunk_elements * to_bytes, chunk_elements * from_bytes}},
           convert);
  }
  to.data += chunks * chunk_elements * to_bytes;
  from.data += chunks * chunk_elements * from_bytes;
  tile.cols %= chunk_elements;
  return tile;
}

template <class To, class From>
void copy_tile(const OperandTile& tile) {
  const auto convert = [](From value) { return convert_element<To>(value); };
  if constexpr (!std::same_as<To, From> && Chunked<To> && Chunked<From>) {
    const ChunkKernel kernel = LLAS_DISPATCH(map_chunks<decltype(convert), To, From>);
    return transform_tile<To, From>(
        convert_chunks(tile, kernel, &convert, sizeof(To), sizeof(From)), convert);
  }
  if constexpr (std::same_as<To, From>) {
    constexpr Index least_run = 8;  // shorter rows do not repay a call
    const TileOperand& to = tile.operands[0];
    const TileOperand& from = tile.operands[1];
    if (to.col_stride == 1 && tile.cols >= least_run) {
      if (from.col_stride == 1) {
        const auto bytes = static_cast<std::size_t>(tile.cols) * sizeof(To);
        for (Index i = 0; i < tile.rows; ++i) std::memcpy(to.row<To>(i), from.row<To>(i), bytes);
        return;
      }
      if (from.col_stride == 0) {
        for (Index i = 0; i < tile.rows; ++i) fill_run(to.row<To>(i), tile.cols, *from.row<To>(i));
        return;
      }
      if constexpr (Vectorized<To>) {
        if (runs_down_columns(tile, from)) {
          LLAS_DISPATCH(transpose_block<To>)
          (tile.cols, tile.rows, from.row<To>(0), from.col_stride, to.row<To>(0), to.row_stride);
          return;
        }
      }
    }
  }
  transform_tile<To, From>(tile, convert);
}

/// `from` must broadcast to `to` and not overlap it.
template <class To, class From>
void copy_elements(const LoopOperand& to, const LoopOperand& from) {
  for_each_tile({to, from}, [](const OperandTile& tile) { copy_tile<To, From>(tile); });
}

}  // namespace llas::detail
