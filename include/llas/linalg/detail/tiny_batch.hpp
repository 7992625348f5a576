/// @file
/// Batches of tiny real matrices, which go through the kernels a cache line's worth at a time.
#pragma once

#include "llas/kernels/factor/lanes.hpp"
#include "llas/linalg/detail/stack.hpp"

namespace llas::detail {

/// A group and the places of its matrices in the batch. Lanes that are left over repeat the last.
template <Real R>
struct Lanes {
  static constexpr Index count = Interleaved<R>::count;

  Interleaved<R>& group;
  Range places;

  /// `matrix(place)` gives each of them, and all have the same strides.
  template <std::invocable<Index> Matrix>
  void put(Index first_col, const Matrix& matrix) const {
    transfer(first_col, matrix, [](const R& element, R& lane) { lane = element; });
  }
  template <std::invocable<Index> Matrix>
  void get(Index first_col, const Matrix& matrix) const {
    transfer(first_col, matrix, [](R& element, const R& lane) { element = lane; });
  }

  /// Makes the upper triangles the transposes of the lower.
  void mirror_lower() const {
    for (Index j = 0; j < group.cols; ++j) {
      for (Index i = 0; i < j; ++i) std::memcpy(group.a[j][i], group.a[i][j], cache_line_bytes);
    }
  }

  /// Into a tensor with a row for each place.
  void get_values(R* to) const {
    for (Index j = 0; j < group.cols; ++j) {
      for (Index lane = 0; lane < places.size(); ++lane)
        to[(places.begin + lane) * group.cols + j] = group.values[j][lane];
    }
  }

 private:
  template <std::invocable<Index> Matrix, class Copy>
  [[gnu::flatten]] void transfer(Index first_col, const Matrix& matrix, const Copy& copy) const {
    const auto first = matrix(places.begin);
    Index offsets[count];
    for (Index lane = 0; lane < count; ++lane)
      offsets[lane] = matrix(at_most(places.begin + lane, places.end - 1)).data - first.data;
    // The processor does not foresee the next group from reads in this order.
    for (Index at = 0; offsets[1] != 0 && at < count * first.rows * first.cols; at += count)
      Prefetcher::line(first.data, (count * offsets[1] + at) * bytes_of<R>);
    for (Index i = 0; i < first.rows; ++i) {
      for (Index j = 0; j < first.cols; ++j) {
        auto* const element = &first(i, j);
        LLAS_UNROLL
        for (Index lane = 0; lane < count; ++lane)
          copy(element[offsets[lane]], group.a[first_col + j][i][lane]);
      }
    }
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
template <Real R, std::invocable<Lanes<R>> Put, std::invocable<Interleaved<R>&> Kernel,
          std::invocable<Lanes<R>> Get>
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
      put(Lanes<R>{group, places});
      kernel(group);
      get(Lanes<R>{group, places});
      for (Index lane = 0; lane < places.size(); ++lane) {
        if (group.doubts[lane] != 0) defer(places.begin + lane);
      }
    }
  });
}

}  // namespace llas::detail
