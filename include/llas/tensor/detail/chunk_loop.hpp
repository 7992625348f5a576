/// @file
/// Running a kernel that takes whole chunks over operands of any shape.
#pragma once

#include <cstring>

#include "llas/kernels/vector/map.hpp"
#include "llas/tensor/detail/staging.hpp"

namespace llas::detail {

/// Repeats an element of 1, 2, 4 or 8 bytes through a chunk.
inline void fill_chunk(std::byte* chunk, const std::byte* element, Index element_bytes) {
  std::byte pattern[32];
  for (Index i = 0; i < 8; ++i) pattern[i] = element[i & (element_bytes - 1)];
  for (Index i = 8; i < 32; i += 8) std::memcpy(pattern + i, pattern, 8);
  for (Index i = 0; i < chunk_elements * element_bytes; i += 32)
    std::memcpy(chunk + i, pattern, 32);
}

/// Each row's last elements go through a chunk of their own, padded with zeros.
[[gnu::noinline]] inline void run_chunks(const OperandTile& tile,
                                         std::initializer_list<TypedOperand> operands,
                                         ChunkKernel kernel, const void* function) {
  alignas(cache_line_bytes) std::byte spare[OperandTile::max_operands][chunk_elements * 8];
  const Index rest = tile.cols % chunk_elements;
  for (Index row = 0; row < tile.rows; ++row) {
    Chunks whole{tile.cols / chunk_elements, {}, {}};
    Chunks last{1, {}, {}};
    for (std::size_t i = 0; i < operands.size(); ++i) {
      const TileOperand& operand = tile.operands[i];
      const Index bytes = operands.begin()[i].element_bytes;
      whole.data[i] = operand.data + row * operand.row_stride * bytes;
      last.data[i] = spare[i];
      if (i > 0 && operand.col_stride == 0) {
        if (row == 0 || operand.row_stride != 0) fill_chunk(spare[i], whole.data[i], bytes);
        whole.data[i] = spare[i];
        continue;
      }
      whole.steps[i] = chunk_elements * bytes;
      if (i == 0 || rest == 0) continue;
      if (row == 0) std::memset(spare[i], 0, chunk_elements * bytes);
      std::memcpy(spare[i], whole.data[i] + whole.count * whole.steps[i], rest * bytes);
    }
    kernel(whole, function);
    if (rest == 0) continue;
    kernel(last, function);
    std::memcpy(whole.data[0] + whole.count * whole.steps[0], spare[0],
                rest * operands.begin()->element_bytes);
  }
}

/// Sets the first operand to what `kernel` makes of the others.
inline void for_each_chunk(std::initializer_list<TypedOperand> operands, ChunkKernel kernel,
                           const void* function, Threading threading) {
  for_each_staged_tile(operands, Takes::long_runs, threading, [&](const OperandTile& tile) {
    run_chunks(tile, operands, kernel, function);
  });
}

/// Sets each element of `out` to `function` of the inputs' elements, one at a time.
template <Element Out, class Function, Element... In>
void map_scalars_into(const Tensor<Out>& out, Threading threading, Function&& function,
                      const Input<In>&... inputs) {
  for_each_staged_tile(
      {Input<Out>("", out), inputs...}, Takes::any_strides, threading,
      [&](const OperandTile& tile) { transform_tile<Out, In...>(tile, function); });
}

/// The same in vectors, where the types have them. `function` must take zeros without throwing, and
/// should have no call or branch that the compiler cannot remove.
template <Element Out, class Function, Element... In>
void map_vectors_into(const Tensor<Out>& out, const Function& function,
                      const Input<In>&... inputs) {
  if constexpr (Chunked<Out> && (... && Chunked<In>)) {
    for_each_chunk({Input<Out>("", out), inputs...},
                   LLAS_DISPATCH(map_chunks<Function, Out, In...>), &function, Threading::cheap);
  } else {
    map_scalars_into(out, Threading::cheap, function, inputs...);
  }
}

}  // namespace llas::detail
