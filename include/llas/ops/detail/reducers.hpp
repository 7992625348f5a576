/// @file
/// The reducers and the passes behind the reductions.
#pragma once

#include <span>

#include "llas/blas/level1_reductions.hpp"
#include "llas/tensor/tensor.hpp"

namespace llas::detail {

/// A minimum or a maximum, which nothing does not have.
template <BinaryOp Op, class T>
struct ExtremeValue : Fold<Op, T> {
  static constexpr bool needs_elements = true;
};

/// The position of the first NaN, or else of the first extreme.
template <BinaryOp Op, class T>
struct ExtremePosition {
  struct State {
    T value;
    Index position;
  };
  using In = T;
  using Out = Index;
  static constexpr auto order = ReductionPlan::Order::row_major;
  static constexpr State start{Fold<Op, T>::start, 0};
  static constexpr bool needs_elements = true;

  static bool beats(T later, T earlier) {
    return earlier == earlier && !(Op == BinaryOp::maximum ? later <= earlier : later >= earlier);
  }
  static void add_rows(const Block<T>& x, Index position, State* states) {
    for (Index row = 0; row < x.rows; ++row) {
      constexpr Index piece = 4096 / bytes_of<T>;  // only the best one is read again
      const T* run = x.row(row);
      Range best;
      for (const Range part : blocks({0, x.cols}, piece)) {
        T extreme = start.value;
        Fold<Op, T>::add_rows({run + part.begin, 1, part.size(), x.ld}, position, &extreme);
        if (!beats(extreme, states[row].value)) continue;
        states[row].value = extreme;
        best = part;
      }
      if (best.size() == 0) continue;
      states[row].position =
          position + best.begin +
          LLAS_DISPATCH(find_value_or_nan<T>)(best.size(), run + best.begin, states[row].value);
    }
  }
  static State merge(State a, State b) { return beats(b.value, a.value) ? b : a; }
  [[nodiscard]] Index finish(State state) const { return state.position; }
};

/// The sum of integers' magnitudes.
template <std::integral T>
struct IntegerMagnitudes : Fold<BinaryOp::add, T> {
  static constexpr auto order = ReductionPlan::Order::runs;

  static void add_rows(const Block<T>& x, Index /*position*/, T* totals) {
    for (Index row = 0; row < x.rows; ++row) totals[row] += asum(x.cols, x.row(row), 1);
  }
};

/// The Euclidean norm, as the norm of the blocks' norms, so that no square can overflow.
template <Vectorized T>
struct EuclideanNorm {
  using In = T;
  using State = double;
  using Out = RealOf<T>;
  static constexpr auto order = ReductionPlan::Order::runs;
  static constexpr double start = 0;

  static void add_rows(const Block<T>& x, Index /*position*/, double* norms) {
    for (Index row = 0; row < x.rows; ++row)
      norms[row] = merge(norms[row], nrm2(x.cols, x.row(row), 1));
  }
  static double merge(double a, double b) {
    return a == 0 || a != a || b != b ? a + b : __builtin_hypot(a, b);
  }
  [[nodiscard]] Out finish(double norm) const { return static_cast<Out>(norm); }
};

/// A product from first to last, as lanes could overflow where the whole does not. Floats are
/// carried in double, and integers wrap around.
template <Element T>
struct RunningProduct {
  using In = T;
  using State = Carried<T>;
  using Out = T;
  static constexpr auto order = ReductionPlan::Order::runs;
  static constexpr State start{1};

  static void add_rows(const Block<T>& x, Index /*position*/, State* products) {
    for (Index row = 0; row < x.rows; ++row) {
      State product = products[row];
      for (const T value : std::span(x.row(row), x.cols))
        product = times(product, static_cast<State>(value));
      products[row] = product;
    }
  }
  static State merge(State a, State b) { return times(a, b); }
  [[nodiscard]] T finish(State product) const { return static_cast<T>(product); }
};

/// Sets the dense `out` to Op of two blocks.
template <BinaryOp Op, Real T>
Block<T> combine_blocks(const Block<T>& a, const Block<T>& b, T* out) {
  LLAS_DISPATCH(combine_tile<Op, T>)({a.rows,
                                      a.cols,
                                      {tile_operand(out, a.cols, 1), tile_operand(a.data, a.ld, 1),
                                       tile_operand(b.data, b.ld, 1)}});
  return {out, a.rows, a.cols, a.cols};
}

/// Sums or means, as T. Blocks are summed as T, so a float that is not finite is redone in double.
template <Vectorized T, Term Kind = Term::value, Element From>
Tensor<T> floating_sums(const char* operation, const Tensor<From>& x, const Axes& axes,
                        bool keepdims, bool averages = false) {
  using Sum = FloatingSum<T, Kind>;
  const ReductionPlan plan = plan_for<Sum>(operation, x, axes, keepdims);
  Tensor<T> sums =
      reduce(plan, BlockReader<T>(plan, x), Sum{averages ? static_cast<double>(plan.length) : 1});
  if constexpr (std::same_as<RealOf<T>, float>) {
    typename Sum::State total{};  // the fastest way to look at them all
    Sum::add_rows({sums.data(), 1, sums.size(), sums.size()}, 0, &total);
    if (__builtin_isfinite(taxicab_size(total))) return sums;
    const auto wide =
        floating_sums<typename Sum::State, Kind>(operation, x, axes, keepdims, averages);
    for (Index i = 0; i < sums.size(); ++i) {
      if (!__builtin_isfinite(taxicab_size(sums.data()[i])))
        sums.data()[i] = static_cast<T>(wide.data()[i]);
    }
  }
  return sums;
}

/// The sums of x - centre - shift or of its squares, over `divisor`. `shifts` may be null.
template <bool Squared, Real T, Element From>
Tensor<T> sum_deviations(const ReductionPlan& plan, const Tensor<From>& x, const Tensor<T>& centres,
                         const Tensor<T>* shifts, Index divisor) {
  const BlockReader<T> read_values(plan, x);
  const BlockReader<T> read_centres(plan, centres);
  const auto terms = [&](Range rows, Range cols, T* scratch) {
    const Scratch<T> room(rows.size() * cols.size());
    Block<T> deviations = combine_blocks<BinaryOp::subtract>(
        read_values(rows, cols, scratch), read_centres(rows, cols, room.data()), scratch);
    if (shifts != nullptr) {
      deviations = combine_blocks<BinaryOp::subtract>(
          deviations, BlockReader<T>(plan, *shifts)(rows, cols, room.data()), scratch);
    }
    return Squared ? combine_blocks<BinaryOp::multiply>(deviations, deviations, scratch)
                   : deviations;
  };
  return reduce(plan, terms, FloatingSum<T>{static_cast<double>(divisor)});
}

/// Whether a variance overflowed, or is so small that the square of its mean's error shows in it.
template <Real T>
bool is_doubtful_variance(T variance, T mean) {
  constexpr T error = 64 * std::numeric_limits<T>::epsilon();
  return __builtin_isfinite(mean) && variance != 0 &&
         !(variance >= error * mean * mean && __builtin_isfinite(variance));
}

}  // namespace llas::detail
