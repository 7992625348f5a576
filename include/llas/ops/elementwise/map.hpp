/// @file
/// Applying a function of single values to every element.
#pragma once

#include "llas/tensor/tensor.hpp"

namespace llas {
namespace detail {

/// The element that `Function` makes of one T for each argument.
template <class Function, class T, class... Arguments>
using MappedElement = std::invoke_result_t<Function, std::conditional_t<true, T, Arguments>...>;

/// `function` of the broadcast arguments' elements, read as T, one at a time.
template <Element T, class Function, Operand... Arguments>
auto map_scalars(const char* operation, const Function& function, Arguments&&... arguments) {
  const auto fill = [&](const auto& out) {
    map_scalars_into(out, Threading::scalar, function, Input<T>(operation, arguments)...);
  };
  return elementwise_result<MappedElement<Function, T, Arguments...>>(
      operation, fill, std::forward<Arguments>(arguments)...);
}

/// The same in vectors, for a function that map_vectors_into can take.
template <Element T, class Function, Operand... Arguments>
auto map_vectors(const char* operation, const Function& function, Arguments&&... arguments) {
  const auto fill = [&](const auto& out) {
    map_vectors_into(out, function, Input<T>(operation, arguments)...);
  };
  return elementwise_result<MappedElement<Function, T, Arguments...>>(
      operation, fill, std::forward<Arguments>(arguments)...);
}

/// A kernel of two arguments, in the fractional type of their promotion.
template <BinaryFunction Function, Operand A, Operand B>
auto mapped(const char* operation, A&& a, B&& b) {
  using T = Fractional<Promoted<A, B>>;
  const auto fill = [&](const Tensor<T>& out) {
    for_each_chunk({Input<T>(operation, out), Input<T>(operation, a), Input<T>(operation, b)},
                   LLAS_DISPATCH(math_chunks<Function, T>), nullptr, Threading::math);
  };
  return elementwise_result<T>(operation, fill, std::forward<A>(a), std::forward<B>(b));
}

template <class Function, Element... In>
auto map_on_this_thread(Function& function, const Tensor<In>&... tensors) {
  using Out = std::remove_cvref_t<std::invoke_result_t<Function&, In...>>;
  Tensor<Out> result = empty<Out>(broadcast_shape_of("map", tensors...));
  map_scalars_into(result, Threading::never, function, Input<In>("map", tensors)...);
  return result;
}

}  // namespace detail

/// `function(element)` for each element, called on this thread and in no set order.
template <Element T, std::invocable<T> Function>
auto map(const Tensor<T>& x, Function&& function) {
  return detail::map_on_this_thread(function, x);
}

/// `function(a, b)` for each pair of broadcast elements.
template <Element A, Element B, std::invocable<A, B> Function>
auto map(const Tensor<A>& a, const Tensor<B>& b, Function&& function) {
  return detail::map_on_this_thread(function, a, b);
}

}  // namespace llas
