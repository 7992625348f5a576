/// @file
/// Walks several strided, broadcast operands in step, in tiles that suit the cache.
#pragma once

#include <cstddef>
#include <initializer_list>
#include <utility>

#include "llas/core/detail/function_ref.hpp"
#include "llas/cpu/threads.hpp"
#include "llas/kernels/vector/operand_tile.hpp"
#include "llas/tensor/detail/layout.hpp"

namespace llas::detail {

/// A tensor without its element type, so that the code that takes it is compiled once.
struct LoopOperand {
  const void* data;
  const Layout* layout;
  Index element_bytes;
  bool read_only = false;
};

/// The work for each element, which decides how many of them repay a thread.
enum class Threading { never, cheap, math, scalar };

inline int threads_for(Index elements, Threading threading) {
  if (threading == Threading::never) return 1;
  const Grains& grain = tuning().grain;
  return threads_for(static_cast<double>(elements),
                     threading == Threading::cheap  ? grain.cheap_elements
                     : threading == Threading::math ? grain.math_elements
                                                    : grain.scalar_elements);
}

/// Visits every position of the first operand, to whose shape the others must broadcast.
class StridedLoop {
 public:
  /// The side of a tile when operands run along different axes: 512 bytes of floats keep the
  /// prefetcher busy in both directions, and three such tiles fit any L2 cache.
  static constexpr Index square_side = 128;
  static constexpr Index tile_elements = square_side * square_side;

  [[gnu::noinline]] StridedLoop(const LoopOperand* operands, std::size_t count)
      : operands_(operands), count_(static_cast<int>(count)) {
    collect_axes();
    merge_axes();
    while (rank_ < 2) axes_[rank_++] = LoopAxis{1, {}};
    const bool crosswise = bring_crosswise_axis_second();
    // Finding a tile costs as much as some hundred elements, so a longer axis gives it its rows.
    if (!crosswise && rank_ > 2 && axes_[0].extent * axes_[1].extent < 1024 &&
        axes_[2].extent > axes_[1].extent) {
      std::swap(axes_[1], axes_[2]);
    }
    if (size_ <= tile_elements) {
      tile_cols_ = axes_[0].extent;
      tile_rows_ = axes_[1].extent;
      return;
    }
    const Index least_rows = crosswise ? at_most(axes_[1].extent, square_side) : 1;
    tile_cols_ = tile_side(axes_[0].extent, tile_elements / least_rows, 64);
    tile_rows_ = tile_side(axes_[1].extent, tile_elements / tile_cols_, crosswise ? 16 : 1);
  }

  /// Calls `body` on tiles of at most `tile_elements`, which do not depend on the thread count.
  [[gnu::noinline]] void run(FunctionRef<void(const OperandTile&)> body,
                             Threading threading) const {
    if (size_ == 0) return;
    if (size_ == tile_rows_ * tile_cols_) {
      body(tile_at(0));
      return;
    }
    const Index tiles = ceil_div(axes_[0].extent, tile_cols_) *
                        ceil_div(axes_[1].extent, tile_rows_) *
                        (size_ / axes_[0].extent / axes_[1].extent);
    parallel_for(tiles, threads_for(size_, threading), [&](Index index) { body(tile_at(index)); });
  }

 private:
  struct LoopAxis {
    Index extent;
    Index strides[OperandTile::max_operands];
  };

  /// Cuts an axis into an even number of near-equal parts, which two threads share fairly.
  static Index tile_side(Index extent, Index most, Index step) {
    if (extent <= most) return extent;
    return at_most(round_up(ceil_div(extent, round_up(ceil_div(extent, most), 2)), step), most);
  }

  /// Lists the axes longer than 1, innermost first by the output's strides.
  void collect_axes() {
    const Shape& shape = operands_[0].layout->shape;
    for (int axis = -1; axis >= -shape.rank(); --axis) {
      size_ *= shape[axis];
      if (shape[axis] <= 1) continue;
      LoopAxis next{shape[axis], {}};
      for (int i = 0; i < count_; ++i) {
        const Layout& layout = *operands_[i].layout;
        const bool repeats = -axis > layout.rank() || layout.shape[axis] == 1;
        next.strides[i] = repeats ? 0 : layout.strides[axis];
      }
      int place = rank_++;
      while (place > 0 && magnitude(axes_[place - 1].strides[0]) > magnitude(next.strides[0])) {
        axes_[place] = axes_[place - 1];
        --place;
      }
      axes_[place] = next;
    }
  }

  /// Joins neighbouring axes along which every operand steps evenly.
  void merge_axes() {
    if (rank_ == 0) return;
    int last = 0;
    for (int axis = 1; axis < rank_; ++axis) {
      bool even = true;
      for (int i = 0; i < count_; ++i) {
        even = even && axes_[axis].strides[i] == axes_[last].strides[i] * axes_[last].extent;
      }
      if (even) {
        axes_[last].extent *= axes_[axis].extent;
      } else {
        axes_[++last] = axes_[axis];
      }
    }
    rank_ = last + 1;
  }

  /// If an input runs along another axis than the output does, makes that the axis of the rows.
  bool bring_crosswise_axis_second() {
    for (int i = 1; i < count_; ++i) {
      int finest = 0;
      for (int axis = 1; axis < rank_; ++axis) {
        const Index stride = magnitude(axes_[axis].strides[i]);
        if (stride != 0 && stride < magnitude(axes_[finest].strides[i])) finest = axis;
      }
      if (finest != 0) {
        std::swap(axes_[1], axes_[finest]);
        return true;
      }
    }
    return false;
  }

  [[nodiscard]] OperandTile tile_at(Index index) const {
    OperandTile tile{tile_rows_, tile_cols_, {}};
    Index offsets[OperandTile::max_operands]{};
    for (int axis = 0; index != 0; ++axis) {
      const Index extent = axes_[axis].extent;
      const Index step = axis == 0 ? tile_cols_ : axis == 1 ? tile_rows_ : 1;
      const Index steps = ceil_div(extent, step);
      const Index position = index % steps * step;
      index /= steps;
      if (axis == 0) tile.cols = at_most(step, extent - position);
      if (axis == 1) tile.rows = at_most(step, extent - position);
      for (int i = 0; i < count_; ++i) offsets[i] += position * axes_[axis].strides[i];
    }
    for (int i = 0; i < count_; ++i) {
      auto* first = static_cast<std::byte*>(const_cast<void*>(operands_[i].data));
      tile.operands[i] = {first + offsets[i] * operands_[i].element_bytes, axes_[1].strides[i],
                          axes_[0].strides[i]};
    }
    return tile;
  }

  const LoopOperand* operands_;
  int count_;
  LoopAxis axes_[max_rank];
  int rank_ = 0;
  Index size_ = 1;
  Index tile_rows_ = 1;
  Index tile_cols_ = 1;
};

/// Calls `body`, maybe on several threads, on tiles that cover the first operand once.
inline void for_each_tile(std::initializer_list<LoopOperand> operands,
                          FunctionRef<void(const OperandTile&)> body,
                          Threading threading = Threading::cheap) {
  StridedLoop(operands.begin(), operands.size()).run(body, threading);
}

/// Sets each element of the tile's output to `function` of the elements of its inputs.
template <class Out, class... In, class Function>
void transform_tile(const OperandTile& shared_tile, Function&& function) {
  const OperandTile tile = shared_tile;  // a local copy cannot alias the output
  [&]<std::size_t... I>(std::index_sequence<I...>) {
    const TileOperand* in = tile.operands + 1;
    for (Index row = 0; row < tile.rows; ++row) {
      Out* out = tile.operands[0].row<Out>(row);
      for (Index col = 0; col < tile.cols; ++col) {
        out[col * tile.operands[0].col_stride] =
            function(in[I].template row<const In>(row)[col * in[I].col_stride]...);
      }
    }
  }(std::index_sequence_for<In...>{});
}

}  // namespace llas::detail
