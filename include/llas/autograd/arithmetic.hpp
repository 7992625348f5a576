/// @file
/// Arithmetic, comparisons and selection on Var.
#pragma once

#include "llas/autograd/var.hpp"
#include "llas/ops/elementwise/arithmetic.hpp"
#include "llas/ops/elementwise/compare.hpp"

namespace llas {
namespace detail {

/// The tensor of a Var, and anything else as it is.
template <class A>
const auto& plain(const A& operand) {
  if constexpr (is_var<A>) {
    return tensor_of(operand);
  } else {
    return operand;
  }
}

/// a + b. Images keep their channels last, or each residual connection would transpose them.
template <Real T>
Tensor<T> add_in_layout(Tensor<T> a, Tensor<T> b) {
  if (!is_channels_last(a) || !is_channels_last(b) || a.shape() != b.shape())
    return std::move(a) + std::move(b);
  a = a.permute({0, 2, 3, 1});
  b = b.permute({0, 2, 3, 1});
  return (std::move(a) + std::move(b)).permute({0, 3, 1, 2});
}

/// The gradient goes to the operand that is chosen. As in PyTorch, a tie shares it.
template <BinaryOp Op, Real T>
Var<T> extreme_of_pair(const char* name, Var<T> a, Var<T> b) {
  Operation<T> operation(name);
  const auto add_share = [&](const Var<T>& own, const Var<T>& other) {
    if (!operation.needs(own)) return;
    const auto share_of = [](T x, T y) {
      return x == y ? T{0.5} : (Op == BinaryOp::maximum ? x < y : x > y) ? T{0} : T{1};
    };
    operation.add(
        own, [share = constant(map_vectors<T>(name, share_of, tensor_of(own), tensor_of(other)))](
                 const Var<T>& g) { return g * share; });
  };
  add_share(a, b);
  add_share(b, a);
  return operation.finish(combined<Op>(name, release(a), release(b)));
}

}  // namespace detail

/// -x.
template <Real T>
Var<T> operator-(Var<T> x) {
  detail::Operation<T> operation("negate");
  operation.add(x, [](const Var<T>& g) { return -g; });
  return operation.finish(-detail::release(x));
}

/// The element-wise sum.
template <class A, class B>
  requires VarOperands<A, B>
Var<detail::VarElement<A, B>> operator+(A first, B second) {
  using T = detail::VarElement<A, B>;
  Var<T> a = detail::as_var<T>(std::move(first));
  Var<T> b = detail::as_var<T>(std::move(second));
  detail::Operation<T> operation("add");
  operation.add(a, [](const Var<T>& g) { return g; });
  operation.add(b, [](const Var<T>& g) { return g; });
  return operation.finish(detail::add_in_layout(detail::release(a), detail::release(b)));
}

/// The element-wise difference.
template <class A, class B>
  requires VarOperands<A, B>
Var<detail::VarElement<A, B>> operator-(A first, B second) {
  using T = detail::VarElement<A, B>;
  Var<T> a = detail::as_var<T>(std::move(first));
  Var<T> b = detail::as_var<T>(std::move(second));
  detail::Operation<T> operation("subtract");
  operation.add(a, [](const Var<T>& g) { return g; });
  operation.add(b, [](const Var<T>& g) { return -g; });
  return operation.finish(detail::release(a) - detail::release(b));
}

/// The element-wise product.
template <class A, class B>
  requires VarOperands<A, B>
Var<detail::VarElement<A, B>> operator*(A first, B second) {
  using T = detail::VarElement<A, B>;
  Var<T> a = detail::as_var<T>(std::move(first));
  Var<T> b = detail::as_var<T>(std::move(second));
  detail::Operation<T> operation("multiply");
  if (operation.needs(a))
    operation.add(a, [b = operation.keep(b)](const Var<T>& g) { return g * *b; });
  if (operation.needs(b))
    operation.add(b, [a = operation.keep(a)](const Var<T>& g) { return g * *a; });
  return operation.finish(detail::release(a) * detail::release(b));
}

/// The element-wise quotient.
template <class A, class B>
  requires VarOperands<A, B>
Var<detail::VarElement<A, B>> operator/(A first, B second) {
  using T = detail::VarElement<A, B>;
  Var<T> a = detail::as_var<T>(std::move(first));
  Var<T> b = detail::as_var<T>(std::move(second));
  detail::Operation<T> operation("divide");
  if (operation.needs(a))
    operation.add(a, [b = operation.keep(b)](const Var<T>& g) { return g / *b; });
  if (operation.needs(b))
    operation.add(
        b, [b = operation.keep(b)](const Var<T>& g, const Var<T>& y) { return -(g * y) / *b; });
  return operation.finish(detail::release(a) / detail::release(b));
}

/// The smaller of each pair.
template <class A, class B>
  requires VarOperands<A, B>
Var<detail::VarElement<A, B>> minimum(A first, B second) {
  using T = detail::VarElement<A, B>;
  Var<T> a = detail::as_var<T>(std::move(first));
  Var<T> b = detail::as_var<T>(std::move(second));
  return detail::extreme_of_pair<detail::BinaryOp::minimum>("minimum", std::move(a), std::move(b));
}

/// The larger of each pair.
template <class A, class B>
  requires VarOperands<A, B>
Var<detail::VarElement<A, B>> maximum(A first, B second) {
  using T = detail::VarElement<A, B>;
  Var<T> a = detail::as_var<T>(std::move(first));
  Var<T> b = detail::as_var<T>(std::move(second));
  return detail::extreme_of_pair<detail::BinaryOp::maximum>("maximum", std::move(a), std::move(b));
}

/// A mask of where a == b.
template <class A, class B>
  requires VarOperands<A, B>
Tensor<bool> operator==(const A& a, const B& b) {
  return detail::plain(a) == detail::plain(b);
}

/// A mask of where a != b.
template <class A, class B>
  requires VarOperands<A, B>
Tensor<bool> operator!=(const A& a, const B& b) {
  return detail::plain(a) != detail::plain(b);
}

/// A mask of where a < b.
template <class A, class B>
  requires VarOperands<A, B>
Tensor<bool> operator<(const A& a, const B& b) {
  return detail::plain(a) < detail::plain(b);
}

/// A mask of where a <= b.
template <class A, class B>
  requires VarOperands<A, B>
Tensor<bool> operator<=(const A& a, const B& b) {
  return detail::plain(a) <= detail::plain(b);
}

/// A mask of where a > b.
template <class A, class B>
  requires VarOperands<A, B>
Tensor<bool> operator>(const A& a, const B& b) {
  return detail::plain(a) > detail::plain(b);
}

/// A mask of where a >= b.
template <class A, class B>
  requires VarOperands<A, B>
Tensor<bool> operator>=(const A& a, const B& b) {
  return detail::plain(a) >= detail::plain(b);
}

/// `first` where the mask is true, and `second` elsewhere.
template <class A, class B>
  requires VarOperands<A, B>
Var<detail::VarElement<A, B>> where(const Tensor<bool>& mask, A first, B second) {
  using T = detail::VarElement<A, B>;
  Var<T> a = detail::as_var<T>(std::move(first));
  Var<T> b = detail::as_var<T>(std::move(second));
  detail::Operation<T> operation("where");
  const Tensor<bool> kept = operation.needs(a) || operation.needs(b) ? mask.clone() : mask;
  operation.add(a, [kept](const Var<T>& g) { return where(kept, g, T{0}); });
  operation.add(b, [kept](const Var<T>& g) { return where(kept, T{0}, g); });
  return operation.finish(where(mask, detail::release(a), detail::release(b)));
}

/// Each element limited to constant bounds. One that lies on a bound keeps its gradient.
template <Real T>
Var<T> clamp(const Var<T>& x, const Operand auto& low, const Operand auto& high) {
  Tensor<T> limited = detail::as_type<T>(clamp(detail::tensor_of(x), low, high));
  detail::Operation<T> operation("clamp");
  if (operation.needs(x))
    operation.add(x, [inside = x == limited](const Var<T>& g) { return where(inside, g, T{0}); });
  return operation.finish(std::move(limited));
}

}  // namespace llas
