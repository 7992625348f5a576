/// @file
/// A reduction's operand as a matrix that is read a block at a time, whatever its strides and type.
#pragma once

#include "llas/tensor/detail/copy.hpp"
#include "llas/tensor/detail/merged_axes.hpp"
#include "llas/tensor/detail/operand.hpp"

namespace llas::detail {

/// Reduces (outer, length, inner) to (outer, inner), taking the axes in the order of their strides.
/// With an `inner` of 1, the matrix is outer × length and each row is reduced. Otherwise it is
/// (outer·length) × inner, and the columns of each `length` rows are.
struct ReductionPlan {
  /// What a reduction needs of the order in which it meets the elements.
  enum class Order {
    any,
    runs,       ///< The elements of one result lie in one row.
    row_major,  ///< They do, and in row-major order.
  };

  Shape shape;  ///< Of the operand.
  Axes row_axes;
  Axes col_axes;
  Index outer = 1;
  Index length = 1;
  Index inner = 1;
  /// Where the results lie, if they are stored in the order in which they are computed.
  Layout result;

  [[gnu::noinline]] ReductionPlan(const char* operation, const Layout& layout, const Axes& axes,
                                  bool keepdims, Order order)
      : shape(layout.shape) {
    const AxisSet reduced(operation, axes, shape.rank());
    const Axes sorted = outermost_first(layout);
    int tail = sorted.rank();  // the kept axes from here on are the inner ones
    while (order == Order::any && tail > 0 && !reduced.contains(sorted[tail - 1])) --tail;
    Axes middle;
    for (const Index axis : order == Order::row_major ? all_axes(shape.rank()) : sorted) {
      if (reduced.contains(axis)) middle.push_back(axis);
      if (reduced.contains(axis)) length *= shape[axis];
    }
    for (int i = 0; i < sorted.rank(); ++i) {
      if (reduced.contains(sorted[i])) continue;
      (i < tail ? row_axes : col_axes).push_back(sorted[i]);
      (i < tail ? outer : inner) *= shape[sorted[i]];
    }
    for (const Index axis : middle) (inner == 1 ? col_axes : row_axes).push_back(axis);

    Strides strides = layout.strides;
    for (Index i = sorted.rank() - 1, stride = 1; i >= 0; --i) {
      strides[sorted[i]] = stride;
      if (!reduced.contains(sorted[i])) stride *= shape[sorted[i]];
    }
    for (int axis = 0; axis < shape.rank(); ++axis) {
      if (!reduced.contains(axis)) result.push_back(shape[axis], strides[axis]);
      if (reduced.contains(axis) && keepdims) result.push_back(1, 1);
    }
  }

  void require_elements(const char* operation) const {
    if (length == 0) fail(operation, ": shape ", shape, " has no elements along the reduced axes");
  }

 private:
  /// An axis that does not move through memory is taken for an outermost one.
  static Axes outermost_first(const Layout& layout) {
    const auto step = [&](Index axis) {
      const Index stride = magnitude(layout.strides[axis]);
      return stride == 0 || layout.shape[axis] == 1 ? std::numeric_limits<Index>::max() : stride;
    };
    Axes sorted;
    for (int axis = 0; axis < layout.rank(); ++axis) {
      int place = axis;
      while (place > 0 && step(sorted[place - 1]) < step(axis)) --place;
      sorted.insert(place, axis);
    }
    return sorted;
  }
};

/// Rows of `cols` contiguous elements.
template <class T>
struct Block {
  const T* data;
  Index rows;
  Index cols;
  Index ld;

  [[nodiscard]] const T* row(Index index) const { return data + index * ld; }
};

/// Gives a block of a plan's matrix. `scratch` has room for one.
template <class T>
using BlockSource = FunctionRef<Block<T>(Range rows, Range cols, T* scratch)>;

/// A tensor as a BlockSource: in place if it can be, and else gathered and converted. The tensor
/// broadcasts to the plan's shape, and outlives the reader.
template <Element T>
class BlockReader {
 public:
  template <Element From>
  BlockReader(const ReductionPlan& plan, const Tensor<From>& x)
      : BlockReader(plan, x,
                    x.shape() == plan.shape ? *loop_operand(x).layout
                                            : expanded(*loop_operand(x).layout, plan.shape)) {}

  Block<T> operator()(Range rows, Range cols, T* scratch) const {
    for (Index row = rows.begin; row < rows.end;) {
      const MergedAxes::Run down = rows_.first_run({row, rows.end});
      for (Index col = cols.begin; col < cols.end;) {
        const MergedAxes::Run across = cols_.first_run({col, cols.end});
        std::byte* from = data_ + (down.offset + across.offset) * element_bytes_;
        if (is_native_ && down.count == rows.size() && across.count == cols.size() &&
            across.stride == 1) {
          return {reinterpret_cast<const T*>(from), down.count, across.count, down.stride};
        }
        T* to = scratch + (row - rows.begin) * cols.size() + (col - cols.begin);
        copy_({down.count,
               across.count,
               {{reinterpret_cast<std::byte*>(to), cols.size(), 1},
                {from, down.stride, across.stride}}});
        col += across.count;
      }
      row += down.count;
    }
    return {scratch, rows.size(), cols.size(), cols.size()};
  }

 private:
  template <Element From>
  BlockReader(const ReductionPlan& plan, const Tensor<From>& x, const Layout& layout)
      : data_(reinterpret_cast<std::byte*>(const_cast<From*>(x.data()))),
        element_bytes_(sizeof(From)),
        is_native_(std::same_as<T, From>),
        copy_(copy_tile<T, From>),
        rows_(layout, plan.row_axes),
        cols_(layout, plan.col_axes) {}

  std::byte* data_;
  Index element_bytes_;
  bool is_native_;
  void (*copy_)(const OperandTile&);
  MergedAxes rows_;
  MergedAxes cols_;
};

}  // namespace llas::detail
