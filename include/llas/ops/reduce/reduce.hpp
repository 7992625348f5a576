/// @file
/// Reductions. Over all axes they give a plain value; over chosen axes, a tensor, in which
/// `keepdims` leaves those axes with extent 1.
#pragma once

#include "llas/blas/level1_reductions.hpp"
#include "llas/ops/elementwise/complex.hpp"
#include "llas/ops/elementwise/math.hpp"
#include "llas/tensor/detail/fold.hpp"

namespace llas {
namespace detail {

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
      const T* run = x.row(row);
      T extreme = start.value;
      Fold<Op, T>::add_rows({run, 1, x.cols, x.ld}, position, &extreme);
      if (!beats(extreme, states[row].value)) continue;
      Index i = 0;
      while (run[i] != extreme && run[i] == run[i]) ++i;
      states[row] = {extreme, position + i};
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

/// Sets the dense `out` to Op of two blocks.
template <BinaryOp Op, Real T>
Block<T> combine_blocks(const Block<T>& a, const Block<T>& b, T* out) {
  const auto operand = [](const T* data, Index ld) {
    return TileOperand{reinterpret_cast<std::byte*>(const_cast<T*>(data)), ld, 1};
  };
  LLAS_DISPATCH(combine_tile<Op, T>)(
      {a.rows, a.cols, {operand(out, a.cols), operand(a.data, a.ld), operand(b.data, b.ld)}});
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

}  // namespace detail

/// The sums along `axes`.
template <Element T>
Tensor<detail::SumOf<T>> sum(const Tensor<T>& x, const Axes& axes, bool keepdims = false) {
  using Sum = detail::SumOf<T>;
  if constexpr (detail::Vectorized<Sum>) {
    return detail::floating_sums<Sum>("sum", x, axes, keepdims);
  } else {
    return detail::reduce<detail::SumReducer<Sum>>("sum", x, axes, keepdims);
  }
}

/// The sum of all elements.
template <Element T>
detail::SumOf<T> sum(const Tensor<T>& x) {
  return sum(x, detail::all_axes(x.rank())).item();
}

/// The means along `axes`; NaN where there is nothing.
template <Element T>
Tensor<detail::Fractional<T>> mean(const Tensor<T>& x, const Axes& axes, bool keepdims = false) {
  return detail::floating_sums<detail::Fractional<T>>("mean", x, axes, keepdims, true);
}

/// The mean of all elements.
template <Element T>
detail::Fractional<T> mean(const Tensor<T>& x) {
  return mean(x, detail::all_axes(x.rank())).item();
}

/// The variances along `axes`, with the divisor n - `ddof`. As in NumPy, the default is n.
template <RealElement T>
Tensor<detail::Fractional<T>> var(const Tensor<T>& x, const Axes& axes, bool keepdims = false,
                                  Index ddof = 0) {
  using Result = detail::Fractional<T>;
  using Sum = detail::FloatingSum<Result>;
  const auto plan = detail::plan_for<Sum>("var", x, axes, keepdims);
  const Index divisor = plan.length > ddof ? plan.length - ddof : 0;
  const Tensor<Result> means = mean(x, axes, true);
  Tensor<Result> result = detail::sum_deviations<true, Result>(plan, x, means, nullptr, divisor);
  const auto is_doubtful = [&](Index i) {
    return detail::is_doubtful_variance(result.data()[i], means.data()[i]);
  };
  const Index size = result.size();
  Index i = 0;
  while (i < size && !is_doubtful(i)) ++i;
  if (i == size) return result;

  // Again in double, about the rounded mean and a shift that makes up for its error.
  const Tensor<double> centres = means.template astype<double>();
  const Tensor<double> shifts =
      detail::sum_deviations<false, double>(plan, x, centres, nullptr, plan.length)
          .reshape(centres.shape());
  const Tensor<double> exact = detail::sum_deviations<true>(plan, x, centres, &shifts, divisor);
  for (; i < size; ++i) {
    if (is_doubtful(i)) result.data()[i] = static_cast<Result>(exact.data()[i]);
  }
  return result;
}

/// The variances of complex numbers, which are the sums of those of their parts.
template <ComplexOfReal T>
Tensor<RealOf<T>> var(const Tensor<T>& x, const Axes& axes, bool keepdims = false, Index ddof = 0) {
  return var(real(x), axes, keepdims, ddof) + var(imag(x), axes, keepdims, ddof);
}

/// `ddof` comes after `keepdims`.
template <Element T>
void var(const Tensor<T>& x, const Axes& axes, Integer auto ddof) = delete;

/// The variance of all elements, with the divisor n.
template <Element T>
RealOf<detail::Fractional<T>> var(const Tensor<T>& x) {
  return var(x, detail::all_axes(x.rank())).item();
}

/// The smallest elements along `axes`; NaN if there is one. Throws where there is nothing.
template <RealElement T>
Tensor<detail::Widened<T>> min(const Tensor<T>& x, const Axes& axes, bool keepdims = false) {
  return detail::reduce<detail::ExtremeValue<detail::BinaryOp::minimum, detail::Widened<T>>>(
      "min", x, axes, keepdims);
}

/// The smallest element.
template <RealElement T>
detail::Widened<T> min(const Tensor<T>& x) {
  return min(x, detail::all_axes(x.rank())).item();
}

/// The largest elements along `axes`; NaN if there is one. Throws where there is nothing.
template <RealElement T>
Tensor<detail::Widened<T>> max(const Tensor<T>& x, const Axes& axes, bool keepdims = false) {
  return detail::reduce<detail::ExtremeValue<detail::BinaryOp::maximum, detail::Widened<T>>>(
      "max", x, axes, keepdims);
}

/// The largest element.
template <RealElement T>
detail::Widened<T> max(const Tensor<T>& x) {
  return max(x, detail::all_axes(x.rank())).item();
}

/// Where the first NaN, or else the first smallest element, lies along `axes`, in row-major order.
template <RealElement T>
Tensor<Index> argmin(const Tensor<T>& x, const Axes& axes, bool keepdims = false) {
  return detail::reduce<detail::ExtremePosition<detail::BinaryOp::minimum, detail::Widened<T>>>(
      "argmin", x, axes, keepdims);
}

/// The row-major position of the first smallest element.
template <RealElement T>
Index argmin(const Tensor<T>& x) {
  return argmin(x, detail::all_axes(x.rank())).item();
}

/// Where the first NaN, or else the first largest element, lies along `axes`, in row-major order.
template <RealElement T>
Tensor<Index> argmax(const Tensor<T>& x, const Axes& axes, bool keepdims = false) {
  return detail::reduce<detail::ExtremePosition<detail::BinaryOp::maximum, detail::Widened<T>>>(
      "argmax", x, axes, keepdims);
}

/// The row-major position of the first largest element.
template <RealElement T>
Index argmax(const Tensor<T>& x) {
  return argmax(x, detail::all_axes(x.rank())).item();
}

/// The sums of magnitudes along `axes`.
template <Element T>
Tensor<RealOf<detail::SumOf<T>>> asum(const Tensor<T>& x, const Axes& axes, bool keepdims = false) {
  using Sum = detail::SumOf<T>;
  if constexpr (Complex<T>) {
    return sum(abs(x), axes, keepdims);
  } else if constexpr (Real<Sum>) {
    return detail::floating_sums<Sum, detail::Term::magnitude>("asum", x, axes, keepdims);
  } else {
    return detail::reduce<detail::IntegerMagnitudes<Sum>>("asum", x, axes, keepdims);
  }
}

/// The sum of all magnitudes.
template <Element T>
RealOf<detail::SumOf<T>> asum(const Tensor<T>& x) {
  return asum(x, detail::all_axes(x.rank())).item();
}

/// The Euclidean norms along `axes`, safe from overflow. Unlike NumPy's, it takes no `ord`.
template <Element T>
Tensor<RealOf<detail::Fractional<T>>> norm(const Tensor<T>& x, const Axes& axes,
                                           bool keepdims = false) {
  return detail::reduce<detail::EuclideanNorm<detail::Fractional<T>>>("norm", x, axes, keepdims);
}

/// The Euclidean norm of all elements.
template <Element T>
RealOf<detail::Fractional<T>> norm(const Tensor<T>& x) {
  return norm(x, detail::all_axes(x.rank())).item();
}

/// Whether any element along `axes` is non-zero.
template <Element T>
Tensor<bool> any(const Tensor<T>& x, const Axes& axes, bool keepdims = false) {
  return detail::reduce<detail::Fold<detail::BinaryOp::maximum, bool>>("any", x, axes, keepdims);
}

/// Whether any element is non-zero.
template <Element T>
bool any(const Tensor<T>& x) {
  return any(x, detail::all_axes(x.rank())).item();
}

/// Whether every element along `axes` is non-zero.
template <Element T>
Tensor<bool> all(const Tensor<T>& x, const Axes& axes, bool keepdims = false) {
  return detail::reduce<detail::Fold<detail::BinaryOp::minimum, bool>>("all", x, axes, keepdims);
}

/// Whether every element is non-zero.
template <Element T>
bool all(const Tensor<T>& x) {
  return all(x, detail::all_axes(x.rank())).item();
}

}  // namespace llas
