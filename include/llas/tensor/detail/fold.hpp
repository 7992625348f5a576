/// @file
/// The engine of reductions. It holds a block of the operand at a time, and the order in which it
/// combines the elements does not depend on the thread count.
#pragma once

#include "llas/core/detail/memory.hpp"
#include "llas/kernels/vector/binary.hpp"
#include "llas/kernels/vector/level1.hpp"
#include "llas/tensor/detail/promotion.hpp"
#include "llas/tensor/detail/reduction_plan.hpp"

namespace llas::detail {

/// How elements of type `In` become one `Out`, by way of a running `State`. `add_rows` is told
/// where its block starts among the reduced elements. A reducer whose `order` is `any` also has
/// `add_columns`.
template <class R>
concept Reducer = requires(const R reducer, Block<typename R::In> block, typename R::State state) {
  { R::order } -> std::convertible_to<ReductionPlan::Order>;
  { R::start } -> std::convertible_to<typename R::State>;
  R::add_rows(block, Index{}, &state);
  { R::merge(state, state) } -> std::same_as<typename R::State>;
  { reducer.finish(state) } -> std::same_as<typename R::Out>;
};

/// A plan cut into tasks: groups of neighbouring results, and segments of the reduced length.
struct ReductionTasks {
  static constexpr Index block_elements = Index{1} << 15;

  Index results;        ///< In a group.
  Index step;           ///< The reduced elements in a block.
  Index groups_across;  ///< For each outer index, when columns are reduced.
  Index groups;
  Index segments;

  ReductionTasks(const ReductionPlan& plan, Index element_bytes) {
    const Index most_results = most_columns_bytes / at_least(element_bytes, 4);
    constexpr Index least_rows = 16;  // so that a transposed operand is read in whole cache lines
    constexpr Index enough_tasks = 64;
    const Index fitting = block_elements / at_most(plan.length + 1, block_elements / least_rows);
    results = at_most(plan.inner == 1 ? at_most(plan.outer, fitting) : plan.inner, most_results);
    step = at_least(block_elements / results, least_rows);
    groups_across = ceil_div(plan.inner, results);
    groups = plan.inner == 1 ? ceil_div(plan.outer, results) : plan.outer * groups_across;
    // Merging the segments of a result must cost little beside reducing them.
    const Index least_length = at_least(4 * step, 256);
    segments = plan.length <= 4 * step
                   ? 1
                   : at_most(round_up(ceil_div(plan.length, 2 * least_length), 2),
                             ceil_div(enough_tasks, groups));
  }
};

template <Reducer R>
Tensor<typename R::Out> reduce(const ReductionPlan& plan, BlockSource<typename R::In> source,
                               const R& reducer) {
  using State = typename R::State;
  Tensor<typename R::Out> stored = empty<typename R::Out>(plan.result.shape);
  if (stored.empty()) return stored;
  const ReductionTasks tasks(plan, bytes_of<typename R::In>);
  const Index size = stored.size();
  // Only few results are cut into segments, so their partial states take bounded room.
  const Scratch<State> partial(tasks.segments > 1 ? tasks.segments * size : 0);
  const Index bytes = size * plan.length * bytes_of<typename R::In>;
  const int threads = threads_for_bytes(bytes);

  parallel_for(tasks.groups * tasks.segments, threads, [&](Index task) {
    const Index group = task / tasks.segments;
    const Index segment = task % tasks.segments;
    const Index matrix = plan.inner == 1 ? 0 : group / tasks.groups_across;
    const Index first = (group - matrix * tasks.groups_across) * tasks.results;
    const Range results{first, at_most(first + tasks.results, plan.inner == 1 ? size : plan.inner)};
    const Scratch<State> states(results.size());
    const Scratch<typename R::In> scratch(results.size() * at_most(tasks.step, plan.length));
    for (Index i = 0; i < results.size(); ++i) states.data()[i] = R::start;
    for (const Range part :
         blocks(split_range(plan.length, tasks.step, tasks.segments, segment), tasks.step)) {
      if (plan.inner == 1) {
        R::add_rows(source(results, part, scratch.data()), part.begin, states.data());
      } else if constexpr (R::order == ReductionPlan::Order::any) {
        R::add_columns(source(part.shifted(matrix * plan.length), results, scratch.data()),
                       states.data());
      }
    }
    const Index offset = matrix * plan.inner + first;
    if (tasks.segments > 1) {
      std::memcpy(partial.data() + segment * size + offset, states.data(),
                  results.size() * sizeof(State));
    } else {
      for (Index i = 0; i < results.size(); ++i)
        stored.data()[offset + i] = reducer.finish(states.data()[i]);
    }
  });
  State* const merged = partial.data();
  for (Index segment = 1; segment < tasks.segments; ++segment) {
    for (Index i = 0; i < size; ++i) merged[i] = R::merge(merged[i], merged[segment * size + i]);
  }
  for (Index i = 0; tasks.segments > 1 && i < size; ++i)
    stored.data()[i] = reducer.finish(merged[i]);
  if (is_row_major(plan.result)) return stored;
  using Out = typename R::Out;
  Tensor<Out> ordered = empty<Out>(plan.result.shape);
  copy_elements<Out, Out>(loop_operand(ordered), {stored.data(), &plan.result, sizeof(Out)});
  return ordered;
}

template <Reducer R, Element From>
ReductionPlan plan_for(const char* operation, const Tensor<From>& x, const Axes& axes,
                       bool keepdims) {
  return {operation, *loop_operand(x).layout, axes, keepdims, R::order};
}

/// Reduces `x` over the axes.
template <Reducer R, Element From>
Tensor<typename R::Out> reduce(const char* operation, const Tensor<From>& x, const Axes& axes,
                               bool keepdims) {
  const ReductionPlan plan = plan_for<R>(operation, x, axes, keepdims);
  if constexpr (requires { R::needs_elements; }) plan.require_elements(operation);
  return reduce(plan, BlockReader<typename R::In>(plan, x), R{});
}

/// Reduces `function` of each pair of broadcast elements, which are read as A and B.
template <Element A, Element B, Reducer R, Element FromA, Element FromB>
typename R::Out reduce_pairs(const char* operation, const Tensor<FromA>& a, const Tensor<FromB>& b,
                             const std::invocable<A, B> auto& function, const R& reducer) {
  const Shape shape = broadcast_shapes(operation, a.shape(), b.shape());
  const ReductionPlan plan = plan_for<R>(operation, a.expand(shape), all_axes(shape.rank()), false);
  const BlockReader<A> read_a(plan, a);
  const BlockReader<B> read_b(plan, b);
  const auto source = [&](Range rows, Range cols, typename R::In* values) {
    const Scratch<A> room_a(cols.size());
    const Scratch<B> room_b(cols.size());
    const A* first = read_a(rows, cols, room_a.data()).data;
    const B* second = read_b(rows, cols, room_b.data()).data;
    for (Index i = 0; i < cols.size(); ++i) values[i] = function(first[i], second[i]);
    return Block<typename R::In>{values, 1, cols.size(), cols.size()};
  };
  return reduce(plan, source, reducer).item();
}

/// What Op leaves any other operand as.
template <BinaryOp Op, class T>
consteval T identity_of() {
  using Limits = std::numeric_limits<T>;
  if constexpr (Op == BinaryOp::add) {
    return T{0};
  } else if constexpr (Op == BinaryOp::multiply) {
    return T{1};
  } else if constexpr (!Real<T>) {
    return Op == BinaryOp::minimum || Op == BinaryOp::fmin ? Limits::max() : Limits::lowest();
  } else {
    return Op == BinaryOp::minimum   ? Limits::infinity()
           : Op == BinaryOp::maximum ? -Limits::infinity()
                                     : Limits::quiet_NaN();
  }
}

/// A minimum, a maximum, or a sum of integers, which may be wider than its terms.
template <BinaryOp Op, class T, class Term = T>
struct Fold {
  using In = Term;
  using State = T;
  using Out = T;
  static constexpr auto order = ReductionPlan::Order::any;
  static constexpr T start = identity_of<Op, T>();

  static void add_rows(const Block<In>& x, Index /*position*/, T* states) {
    LLAS_DISPATCH(fold_rows<Op, T, In>)(x.rows, x.cols, x.data, x.ld, states);
  }
  static void add_columns(const Block<In>& x, T* states) {
    LLAS_DISPATCH(fold_columns<Op, T, In>)(x.rows, x.cols, x.data, x.ld, states);
  }
  static T merge(T a, T b) { return portable::combine<Op>(a, b); }
  [[nodiscard]] T finish(T state) const { return state; }
};

/// A sum of values or of magnitudes. Short blocks are summed as T; their total is carried in
/// double, and divided before it is rounded.
template <Vectorized T, Term Kind = Term::value>
struct FloatingSum {
  using In = T;
  using State = WithParts<T, double>;
  using Out = T;
  static constexpr auto order = ReductionPlan::Order::any;
  static constexpr State start{};

  double divisor = 1;

  static void add_rows(const Block<T>& x, Index /*position*/, State* totals) {
    LLAS_DISPATCH(total_rows<Kind, T>)(x.rows, x.cols, x.data, x.ld, totals);
  }
  static void add_columns(const Block<T>& x, State* totals) {
    LLAS_DISPATCH(total_columns<Kind, RealOf<T>>)
    (x.rows, parts_of<T> * x.cols, as_parts(x.data), parts_of<T> * x.ld, as_parts(totals));
  }
  static State merge(State a, State b) { return a + b; }
  [[nodiscard]] T finish(State total) const {
    return static_cast<T>(divisor == 1 ? total : total / divisor);
  }
};

template <class T, class In>
struct SumReducerOf {
  using Type = Fold<BinaryOp::add, T, In>;
};
template <Vectorized T, class In>
struct SumReducerOf<T, In> {
  using Type = FloatingSum<T>;
};
/// The sum in type T of elements of type In.
template <class T, class In = T>
using SumReducer = typename SumReducerOf<T, In>::Type;

}  // namespace llas::detail
