/// @file
/// Products of Vars.
#pragma once

#include <string_view>
#include <vector>

#include "llas/autograd/reduce.hpp"
#include "llas/ops/products/einsum.hpp"

namespace llas {
namespace detail {

/// The gradients of a product of stacks of matrices. Where one matrix serves the whole stack, the
/// stack's rows make a single product.
template <Real T>
Var<T> multiply_stacks(const Var<T>& a, const Var<T>& b) {
  Operation<T> operation("matmul");
  if (operation.needs(a))
    operation.add(
        a, [b = operation.keep(b)](const Var<T>& g) { return matmul(g, (*b).transpose(-1, -2)); });
  if (operation.needs(b)) {
    operation.add(b, [a = operation.keep(a), is_shared = b.rank() == 2](const Var<T>& g) {
      return is_shared ? matmul((*a).flatten(0, -2).transpose(), g.flatten(0, -2))
                       : matmul((*a).transpose(-1, -2), g);
    });
  }
  return operation.finish(matmul(tensor_of(a), tensor_of(b)));
}

template <class First, class... Others>
consteval auto first_var_element() {
  if constexpr (is_var<First>) {
    return typename First::value_type{};
  } else {
    return first_var_element<Others...>();
  }
}

}  // namespace detail

/// The matrix product, by NumPy's rules.
template <class A, class B>
  requires VarOperands<A, B>
Var<detail::VarElement<A, B>> matmul(A first, B second) {
  using T = detail::VarElement<A, B>;
  Var<T> a = detail::as_var<T>(std::move(first));
  Var<T> b = detail::as_var<T>(std::move(second));
  if (a.rank() > 1 && b.rank() > 1) return detail::multiply_stacks(a, b);
  const Shape shape = detail::MatmulPlan({a.shape(), detail::tensor_of(a).strides()},
                                         {b.shape(), detail::tensor_of(b).strides()})
                          .result;
  return detail::multiply_stacks(a.rank() == 1 ? a.unsqueeze(0) : a,
                                 b.rank() == 1 ? b.unsqueeze(1) : b)
      .reshape(shape);
}

/// The sum of the products of two vectors' elements.
template <class A, class B>
  requires VarOperands<A, B>
Var<detail::VarElement<A, B>> dot(const A& a, const B& b) {
  if (a.rank() != 1 || b.rank() != 1)
    detail::fail("dot: shapes ", a.shape(), " and ", b.shape(), " are not those of vectors");
  return matmul(a, b);
}

/// The matrix of a[i]·b[j] for the flattened operands.
template <class A, class B>
  requires VarOperands<A, B>
Var<detail::VarElement<A, B>> outer(const A& a, const B& b) {
  return a.flatten().unsqueeze(1) * b.flatten();
}

/// NumPy's einsum, of Vars and of tensors.
template <class... Arrays>
  requires(... || detail::is_var<Arrays>)
auto einsum(std::string_view equation, const Arrays&... operands) {
  using T = decltype(detail::first_var_element<Arrays...>());
  return detail::contract_all(equation, std::vector<Var<T>>{detail::as_var<T>(operands)...});
}

}  // namespace llas
