/// @file
/// Applying a function of single values to every element.
#pragma once

#include "llas/tensor/tensor.hpp"

namespace llas {
namespace detail {

/// `function` of the broadcast inputs' elements.
template <class Function, class... In>
auto map_inputs(const char* operation, bool threaded, Function&& function,
                const Input<In>&... inputs) {
  using Out = std::remove_cvref_t<std::invoke_result_t<Function&, In...>>;
  Shape shape;
  ((shape = broadcast_shapes(operation, shape, inputs.shape())), ...);
  Tensor<Out> result = empty<Out>(shape);
  for_each_tile(
      {loop_operand(result), inputs.operand()...},
      [&](const OperandTile& tile) { transform_tile<Out, In...>(tile, function); }, threaded);
  return result;
}

/// map_inputs for the library's own functions, which are safe on several threads.
template <class T, class Function, Operand... Arguments>
auto map_as(const char* operation, const Function& function, const Arguments&... arguments) {
  return map_inputs(operation, true, function, Input<T>(operation, arguments)...);
}

}  // namespace detail

/// `function(element)` for each element, called on this thread and in no set order.
template <Element T, std::invocable<T> Function>
auto map(const Tensor<T>& x, Function&& function) {
  return detail::map_inputs("map", false, function, detail::Input<T>("map", x));
}

/// `function(a, b)` for each pair of broadcast elements.
template <Element A, Element B, std::invocable<A, B> Function>
auto map(const Tensor<A>& a, const Tensor<B>& b, Function&& function) {
  return detail::map_inputs("map", false, function, detail::Input<A>("map", a),
                            detail::Input<B>("map", b));
}

}  // namespace llas
