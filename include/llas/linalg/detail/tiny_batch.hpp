/// @file
/// Batches of tiny real matrices, which go through the kernels a cache line's worth at a time.
#pragma once

#include "llas/kernels/factor/lanes.hpp"
#include "llas/linalg/detail/stack.hpp"

namespace llas::detail {

/// One matrix of a group, with the columns beside it.
template <Real R>
struct Lane {
  Interleaved<R>& group;
  Index lane;

  void put(const MatrixRef<const R>& from, Index first_col) const {
    for (Index i = 0; i < from.rows; ++i) {
      for (Index j = 0; j < from.cols; ++j) group.a[first_col + j][i][lane] = from(i, j);
    }
  }
  /// The lower triangle, mirrored.
  void put_symmetric(const MatrixRef<const R>& from) const {
    for (Index i = 0; i < from.rows; ++i) {
      for (Index j = 0; j <= i; ++j) group.a[j][i][lane] = group.a[i][j][lane] = from(i, j);
    }
  }
  void get(Index first_col, const MatrixRef<R>& to) const {
    for (Index i = 0; i < to.rows; ++i) {
      for (Index j = 0; j < to.cols; ++j) to(i, j) = group.a[first_col + j][i][lane];
    }
  }
  void get_values(R* to) const {
    for (Index j = 0; j < group.cols; ++j) to[j] = group.values[j][lane];
  }
};

/// The extents of an Interleaved.
struct TinyShape {
  Index rows;
  Index cols;
  Index extra_cols;

  [[nodiscard]] bool suits(const Shape& batch) const {
    return batch.numel() >= 4 && cols > 0 &&
           at_least(at_least(rows, cols), extra_cols) <= most_lane_order;
  }
};

/// for_each_matrix(), where `solve` takes only the matrices that the kernel doubts.
template <Real R, std::invocable<Lane<R>, Index> Put, std::invocable<Interleaved<R>&> Kernel,
          std::invocable<Lane<R>, Index> Get>
void for_each_tiny_matrix(const char* operation, const Shape& batch, TinyShape shape,
                          const Put& put, const Kernel& kernel, const Get& get,
                          FunctionRef<Verdict(Index)> solve) {
  constexpr Index count = Interleaved<R>::count;
  const auto work = static_cast<double>(shape.rows * shape.cols * (shape.cols + 8));
  for_each_matrix(operation, batch, work, solve, count, [&](Range run, Deferral defer) {
    Interleaved<R> group;
    group.rows = shape.rows;
    group.cols = shape.cols;
    group.extra_cols = shape.extra_cols;
    for (const Range places : blocks(run, count)) {
      for (Index lane = 0; lane < count; ++lane)
        put(Lane<R>{group, lane}, at_most(places.begin + lane, places.end - 1));
      kernel(group);
      for (Index lane = 0; lane < places.size(); ++lane)
        group.doubts[lane] == 0 ? get(Lane<R>{group, lane}, places.begin + lane)
                                : defer(places.begin + lane);
    }
  });
}

}  // namespace llas::detail
