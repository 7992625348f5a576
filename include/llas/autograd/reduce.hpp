/// @file
/// Reductions, running sums and softmax on Var.
#pragma once

#include "llas/autograd/math.hpp"
#include "llas/ops/reduce/scan.hpp"
#include "llas/ops/reduce/softmax.hpp"

namespace llas {
namespace detail {

/// A result whose reduced axes have been kept, with or without them.
template <Real T>
Var<T> with_axes_if(bool keepdims, const Axes& axes, const Var<T>& result) {
  return keepdims ? result : result.squeeze(axes);
}

/// The number of elements that go into each of `result`'s.
template <Real T>
double reduced_count(const Var<T>& x, const Tensor<T>& result) {
  return static_cast<double>(x.size()) / static_cast<double>(at_least(result.size(), 1));
}

/// As in PyTorch's amax, ties share the gradient equally.
template <Real T>
Var<T> extreme_along(const char* name, const Var<T>& x, const Axes& axes, bool keepdims,
                     Tensor<T> extremes) {
  Operation<T> operation(name);
  if (operation.needs(x)) {
    operation.add(x, [axes, chosen = x == extremes](const Var<T>& g) {
      return g / count_nonzero(chosen, axes, true) * chosen;
    });
  }
  return with_axes_if(keepdims, axes, operation.finish(std::move(extremes)));
}

}  // namespace detail

/// The sums along `axes`.
template <Real T>
Var<T> sum(const Var<T>& x, const Axes& axes, bool keepdims = false) {
  const auto add = [axes](const Tensor<T>& terms) { return sum(terms, axes, true); };
  const auto spread = [shape = x.shape()](const Tensor<T>& g) { return g.expand(shape); };
  return detail::with_axes_if(keepdims, axes, detail::linear_map("sum", x, add, spread));
}

/// The same over all axes, as a Var of rank 0.
template <Real T>
Var<T> sum(const Var<T>& x) {
  return llas::sum(x, detail::all_axes(x.rank()));
}

/// The means along `axes`.
template <Real T>
Var<T> mean(const Var<T>& x, const Axes& axes, bool keepdims = false) {
  Tensor<T> means = mean(detail::tensor_of(x), axes, true);
  detail::Operation<T> operation("mean");
  operation.add(x, [shape = x.shape(), count = detail::reduced_count(x, means)](const Var<T>& g) {
    return (g / count).expand(shape);
  });
  return detail::with_axes_if(keepdims, axes, operation.finish(std::move(means)));
}

/// The same over all axes, as a Var of rank 0.
template <Real T>
Var<T> mean(const Var<T>& x) {
  return llas::mean(x, detail::all_axes(x.rank()));
}

/// The variances along `axes`, with the divisor n - `ddof`.
template <Real T>
Var<T> var(const Var<T>& x, const Axes& axes, bool keepdims = false, Index ddof = 0) {
  Tensor<T> variances = var(detail::tensor_of(x), axes, true, ddof);
  detail::Operation<T> operation("var");
  if (operation.needs(x)) {
    const double divisor = detail::reduced_count(x, variances) - static_cast<double>(ddof);
    operation.add(x, [axes, divisor, kept = operation.keep(x)](const Var<T>& g) {
      const Var<T>& values = *kept;
      return (values - mean(values, axes, true)) * (g * (2 / divisor));
    });
  }
  return detail::with_axes_if(keepdims, axes, operation.finish(std::move(variances)));
}

/// The same over all axes, as a Var of rank 0.
template <Real T>
Var<T> var(const Var<T>& x) {
  return llas::var(x, detail::all_axes(x.rank()));
}

/// The standard deviations along `axes`. One of 0 has a gradient of 0.
template <Real T>
Var<T> std(const Var<T>& x, const Axes& axes, bool keepdims = false, Index ddof = 0) {
  const Var<T> variances = var(x, axes, keepdims, ddof);
  const Tensor<bool> is_zero = variances == 0;
  return where(is_zero, T{0}, sqrt(where(is_zero, T{1}, variances)));
}

/// The same over all axes, as a Var of rank 0.
template <Real T>
Var<T> std(const Var<T>& x) {
  return llas::std(x, detail::all_axes(x.rank()));
}

/// @{
/// `ddof` comes after `keepdims`.
template <Real T>
void var(const Var<T>& x, const Axes& axes, Integer auto ddof) = delete;
template <Real T>
void std(const Var<T>& x, const Axes& axes, Integer auto ddof) = delete;
/// @}

/// The smallest elements along `axes`.
template <Real T>
Var<T> min(const Var<T>& x, const Axes& axes, bool keepdims = false) {
  return detail::extreme_along("min", x, axes, keepdims, min(detail::tensor_of(x), axes, true));
}

/// The same over all axes, as a Var of rank 0.
template <Real T>
Var<T> min(const Var<T>& x) {
  return llas::min(x, detail::all_axes(x.rank()));
}

/// The largest elements along `axes`.
template <Real T>
Var<T> max(const Var<T>& x, const Axes& axes, bool keepdims = false) {
  return detail::extreme_along("max", x, axes, keepdims, max(detail::tensor_of(x), axes, true));
}

/// The same over all axes, as a Var of rank 0.
template <Real T>
Var<T> max(const Var<T>& x) {
  return llas::max(x, detail::all_axes(x.rank()));
}

/// The Euclidean norms along `axes`. One of 0 has a gradient of 0.
template <Real T>
Var<T> norm(const Var<T>& x, const Axes& axes, bool keepdims = false) {
  detail::Operation<T> operation("norm");
  if (operation.needs(x)) {
    operation.add(x, [kept = operation.keep(x)](const Var<T>& g, const Var<T>& y) {
      return *kept / where(y == 0, T{1}, y) * g;
    });
  }
  return detail::with_axes_if(keepdims, axes,
                              operation.finish(norm(detail::tensor_of(x), axes, true)));
}

/// The same over all axes, as a Var of rank 0.
template <Real T>
Var<T> norm(const Var<T>& x) {
  return llas::norm(x, detail::all_axes(x.rank()));
}

/// The products along `axes`. It has no second derivative.
template <Real T>
Var<T> prod(const Var<T>& x, const Axes& axes, bool keepdims = false) {
  detail::Operation<T> operation("prod");
  if (operation.needs(x)) {
    operation.add_once(x, [axes, kept = operation.keep(x)](const Tensor<T>& g) {
      // The product of the others, which a zero among them spoils.
      const Tensor<T>& factors = detail::tensor_of(*kept);
      const Tensor<bool> is_zero = factors == 0;
      const Tensor<T> rest = where(is_zero, 1, factors);
      return where(count_nonzero(is_zero, axes, true) == is_zero, prod(rest, axes, true) / rest * g,
                   0);
    });
  }
  return detail::with_axes_if(keepdims, axes,
                              operation.finish(prod(detail::tensor_of(x), axes, true)));
}

/// The same over all axes, as a Var of rank 0.
template <Real T>
Var<T> prod(const Var<T>& x) {
  return llas::prod(x, detail::all_axes(x.rank()));
}

/// log Σeˣ along `axes`.
template <Real T>
Var<T> logsumexp(const Var<T>& x, const Axes& axes, bool keepdims = false) {
  detail::Operation<T> operation("logsumexp");
  if (operation.needs(x)) {
    operation.add(x, [axes, kept = operation.keep(x)](const Var<T>& g) {
      // The result itself would have lost the digits of large terms.
      const Var<T>& terms = *kept;
      const Var<T> powers = exp(terms - max(detail::tensor_of(terms), axes, true));
      return powers * (g / sum(powers, axes, true));
    });
  }
  return detail::with_axes_if(keepdims, axes,
                              operation.finish(logsumexp(detail::tensor_of(x), axes, true)));
}

/// The same over all axes, as a Var of rank 0.
template <Real T>
Var<T> logsumexp(const Var<T>& x) {
  return llas::logsumexp(x, detail::all_axes(x.rank()));
}

/// eˣ / Σeˣ along `axis`.
template <Real T>
Var<T> softmax(const Var<T>& x, Index axis = -1) {
  detail::Operation<T> operation("softmax");
  operation.add(
      x, [axis](const Var<T>& g, const Var<T>& y) { return (g - sum(g * y, axis, true)) * y; });
  return operation.finish(softmax(detail::tensor_of(x), axis));
}

/// The logarithm of softmax().
template <Real T>
Var<T> log_softmax(const Var<T>& x, Index axis = -1) {
  detail::Operation<T> operation("log_softmax");
  operation.add(
      x, [axis](const Var<T>& g, const Var<T>& y) { return g - exp(y) * sum(g, axis, true); });
  return operation.finish(log_softmax(detail::tensor_of(x), axis));
}

/// The running sums along `axis`.
template <Real T>
Var<T> cumsum(const Var<T>& x, Index axis) {
  return detail::linear_map(
      "cumsum", x, [axis](const Tensor<T>& terms) { return cumsum(terms, axis); },
      [axis](const Tensor<T>& g) { return cumsum(g.flip(axis), axis).flip(axis); });
}

/// The mean squared error.
template <class A, class B>
  requires VarOperands<A, B>
Var<detail::VarElement<A, B>> mse(const A& a, const B& b) {
  return mean(square(a - b));
}

/// The mean absolute error.
template <class A, class B>
  requires VarOperands<A, B>
Var<detail::VarElement<A, B>> mae(const A& a, const B& b) {
  return mean(abs(a - b));
}

}  // namespace llas
