/// @file
/// The result of an element-wise operation, which takes over a dying operand's storage if it can.
#pragma once

#include <optional>
#include <type_traits>
#include <utility>

#include "llas/tensor/detail/combine.hpp"

namespace llas::detail {

/// Whether a forwarding reference is bound to a tensor that its caller is done with.
template <class Forwarded>
concept Dying = AnyTensor<Forwarded> && std::same_as<Forwarded, std::remove_cvref_t<Forwarded>>;

template <Operand A>
const Shape& shape_of(const A& operand) {
  if constexpr (AnyTensor<A>) {
    return operand.shape();
  } else {
    return no_axes.shape;
  }
}

template <Operand... Arguments>
Shape broadcast_shape_of(const char* operation, const Arguments&... arguments) {
  Shape shape;
  ((shape = broadcast_shapes(operation, shape, shape_of(arguments))), ...);
  return shape;
}

/// Views that wrap() makes of a pointer can show a tensor's memory without holding it.
template <Element T, Operand Other>
bool is_read_through(const Tensor<T>& x, const Other& other) {
  if constexpr (AnyTensor<Other>) {
    return overlap_partly(loop_operand(x), loop_operand(other));
  } else {
    return false;
  }
}

/// A tensor of the arguments' broadcast shape, after `fill(result)`. Dying arguments give up their
/// storage here, and not at the end of the caller's expression.
template <Element Out, Operand... Arguments>
Tensor<Out> elementwise_result(const char* operation,
                               const std::invocable<const Tensor<Out>&> auto& fill,
                               Arguments&&... arguments) {
  const Shape shape = broadcast_shape_of(operation, arguments...);
  std::optional<Tensor<Out>> result;
  const auto offer = [&]<class A>(std::type_identity<A> /*forwarded*/, const auto& argument) {
    if constexpr (Dying<A> && sizeof(ElementOf<A>) == sizeof(Out)) {
      if (result || argument.shape() != shape) return;
      if (!(... || is_read_through(argument, arguments))) result = storage_if_sole<Out>(argument);
    }
  };
  (offer(std::type_identity<Arguments>{}, arguments), ...);
  if (!result) result = empty<Out>(shape);
  fill(*result);
  const auto release = []<class A>(A&& argument) {
    if constexpr (Dying<A>) const A released = std::forward<A>(argument);
  };
  (release(std::forward<Arguments>(arguments)), ...);
  return *std::move(result);
}

}  // namespace llas::detail
