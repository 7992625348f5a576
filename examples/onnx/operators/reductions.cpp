// Operators that reduce, scan or sort along axes.
#include "onnx/operators/all.hpp"

namespace llas_onnx {
namespace {

using llas::Axes;
using Reduction = Value (*)(const Value& x, const Axes& axes, bool keep);

/// For `function(tensor, axes, keep)`.
template <class Function>
constexpr Reduction over_numbers(Function /*function*/) {
  return [](const Value& x, const Axes& axes, bool keep) {
    return on_numbers([&](const auto& y) { return Function()(y, axes, keep); }, x);
  };
}

/// The same for a function of reals, which takes integers as doubles.
template <class Function>
constexpr Reduction over_reals(Function /*function*/) {
  return [](const Value& x, const Axes& axes, bool keep) {
    const auto function = [&](const auto& y) { return Function()(y, axes, keep); };
    return cast(on_reals(function, is_real(x.type()) ? x : cast(x, DType::f64)), x.type());
  };
}

constexpr Reduction sum_over = over_numbers(
    [](const auto& x, const Axes& axes, bool keep) { return llas::sum(x, axes, keep); });
constexpr Reduction product_over = over_numbers(
    [](const auto& x, const Axes& axes, bool keep) { return llas::prod(x, axes, keep); });
constexpr Reduction magnitudes_over = over_numbers(
    [](const auto& x, const Axes& axes, bool keep) { return llas::sum(llas::abs(x), axes, keep); });
constexpr Reduction squares_over = over_numbers(
    [](const auto& x, const Axes& axes, bool keep) { return llas::sum(x * x, axes, keep); });
constexpr Reduction mean_over = over_reals(
    [](const auto& x, const Axes& axes, bool keep) { return llas::mean(x, axes, keep); });
constexpr Reduction norm_over = over_reals(
    [](const auto& x, const Axes& axes, bool keep) { return llas::norm(x, axes, keep); });
constexpr Reduction log_sum_over = over_reals(
    [](const auto& x, const Axes& axes, bool keep) { return llas::log(llas::sum(x, axes, keep)); });
constexpr Reduction log_sum_exp_over = over_reals(
    [](const auto& x, const Axes& axes, bool keep) { return llas::logsumexp(x, axes, keep); });

/// The extreme of nothing is the other end of the type's range.
template <bool Largest>
Value extreme_over(const Value& x, const Axes& axes, bool keep) {
  if (x.size() > 0)
    return on_numbers(
        [&](const auto& y) {
          return Largest ? llas::max(y, axes, keep) : llas::min(y, axes, keep);
        },
        x);
  const auto end = [&]<class T>(const Tensor<T>& /*tag*/) -> Value {
    if constexpr (std::integral<T>) {
      return cast(
          Value(llas::full(Shape(), static_cast<Index>(Largest ? std::numeric_limits<T>::min()
                                                               : std::numeric_limits<T>::max()))),
          x.type());
    } else {
      return scalar(Largest ? -HUGE_VAL : HUGE_VAL, x.type());
    }
  };
  return expand(std::visit(end, x.array), sum_over(x, axes, keep).shape());
}

/// Reduces axes that are numbered as ONNX does, and leaves the channels last if that can be.
Value reduce(Reduction reduction, const Value& x, Axes axes, bool keep) {
  for (Index& axis : axes) axis = normalized(axis, x.rank());
  if (!x.channels_last || !(keep || axes == Axes(axis_range(2, x.rank()))))
    return reduction(plain(x), axes, keep);
  for (Index& axis : axes) axis = stored_axis(x, axis);
  return with_layout(reduction(x, axes, keep), keep);
}

Prepare reducing(Reduction reduction) {
  return [reduction](Setup& node) -> Kernel {
    return [reduction, given = node.integers("axes"), keep = node.flag("keepdims", true),
            may_be_none = node.flag("noop_with_empty_axes")](Call& call) {
      const Value& x = call.stored(0);
      const Axes axes(call.integers_or(1, given));
      return reduce(reduction, x,
                    axes.empty() && !may_be_none ? Axes(axis_range(0, x.rank())) : axes, keep);
    };
  };
}

Prepare global_pool(Reduction reduction) {
  return always([reduction](Call& call) {
    return reduce(reduction, call.stored(0), Axes(axis_range(2, call.stored(0).rank())), true);
  });
}

Kernel global_lp_pool(Setup& node) {
  return global_pool(node.one_of("p", {2, 1}) == 2 ? norm_over : magnitudes_over)(node);
}

template <bool Largest>
Tensor<Index> position_of_extreme(const Value& x, Index axis, bool keep) {
  const auto find = [&](const auto& y) {
    return Largest ? llas::argmax(y, axis, keep) : llas::argmin(y, axis, keep);
  };
  return on_numbers(find, widened(x)).template as<Index>();
}

template <bool Largest>
Kernel arg_extreme(Setup& node) {
  return [axis = node.integer("axis", 0), keep = node.flag("keepdims", true),
          takes_last = node.flag("select_last_index")](Call& call) {
    const Value x = call.input(0);
    const Index last = x.shape()[normalized(axis, x.rank())] - 1;
    return takes_last
               ? last - position_of_extreme<Largest>(slice(x, axis, -1, INT64_MIN, -1), axis, keep)
               : position_of_extreme<Largest>(x, axis, keep);
  };
}

/// Softmax and its kin. Before opset 13, the axes from `axis` on count as one.
Prepare along_axis(Value (*function)(const Value& x, int axis)) {
  return [function](Setup& node) -> Kernel {
    const bool flattens = node.opset < 13;
    return [=, given = node.integer("axis", flattens ? 1 : -1)](Call& call) {
      const Value x = call.input(0);
      const int axis = normalized(given, x.rank());
      if (!flattens || axis + 1 == x.rank()) return function(x, axis);
      return reshape(function(reshape(x, as_matrix(x.shape(), axis)), 1), x.shape());
    };
  };
}

Value softmax(const Value& x, int axis) {
  return on_reals([axis](const auto& y) { return llas::softmax(y, axis); }, x);
}
Value log_softmax(const Value& x, int axis) {
  return on_reals([axis](const auto& y) { return llas::log_softmax(y, axis); }, x);
}

Value hardmax(const Value& x, int axis) {
  if (x.size() == 0) return x;
  return cast(Value(coordinates(x.shape(), axis) == position_of_extreme<true>(x, axis, true)),
              x.type());
}

template <bool Multiplies>
Kernel running(Setup& node) {
  return [is_exclusive = node.flag("exclusive"), reverses = node.flag("reverse")](Call& call) {
    const Value x = call.input(0);
    const int axis = normalized(call.integer(1), x.rank());
    const auto scan = [&](auto terms) {
      if (reverses) terms = terms.flip(axis);
      if (is_exclusive && !terms.empty()) {
        std::vector<llas::Padding> widths(terms.rank(), {0});
        widths[axis] = {1, 0};
        terms = llas::pad(terms.slice(axis, 0, -1), widths, Multiplies ? 1 : 0);
      }
      terms = Multiplies ? llas::cumprod(terms, axis) : llas::cumsum(terms, axis);
      return reverses ? terms.flip(axis) : terms;
    };
    return on_numbers(scan, x);
  };
}

Kernel top_k(Setup& node) {
  node.ignore({"sorted"});  // they always are
  return [axis = node.integer("axis", -1), largest = node.flag("largest", true),
          given = node.optional<Index>("k")](Call& call) {
    const Value x = call.input(0);
    const Index k = given ? *given : call.integer(1);
    Tensor<Index> indices;
    const auto choose = [&](const auto& y) {
      const auto best = llas::topk(y, k, axis, largest);
      indices = best.indices;
      return best.values;
    };
    const Value values = on_numbers(choose, x);
    return std::vector<Value>{values, indices};
  };
}

}  // namespace

std::vector<Operator> reduction_operators() {
  return {{"ArgMax", arg_extreme<true>},
          {"ArgMin", arg_extreme<false>},
          {"CumProd", running<true>, 2},
          {"CumSum", running<false>, 2},
          {"GlobalAveragePool", global_pool(mean_over)},
          {"GlobalLpPool", global_lp_pool},
          {"GlobalMaxPool", global_pool(extreme_over<true>)},
          {"Hardmax", along_axis(hardmax)},
          {"LogSoftmax", along_axis(log_softmax)},
          {"ReduceL1", reducing(magnitudes_over), 1, 2},
          {"ReduceL2", reducing(norm_over), 1, 2},
          {"ReduceLogSum", reducing(log_sum_over), 1, 2},
          {"ReduceLogSumExp", reducing(log_sum_exp_over), 1, 2},
          {"ReduceMax", reducing(extreme_over<true>), 1, 2},
          {"ReduceMean", reducing(mean_over), 1, 2},
          {"ReduceMin", reducing(extreme_over<false>), 1, 2},
          {"ReduceProd", reducing(product_over), 1, 2},
          {"ReduceSum", reducing(sum_over), 1, 2},
          {"ReduceSumSquare", reducing(squares_over), 1, 2},
          {"Softmax", along_axis(softmax)},
          {"TopK", top_k, 1, 2, 2}};
}

}  // namespace llas_onnx
