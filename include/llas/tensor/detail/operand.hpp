/// @file
/// What the loops behind Tensor's methods know of it. They are templates, so a declaration is
/// enough, and tensor.hpp can include them all before it defines the class.
#pragma once

#include <concepts>
#include <optional>

#include "llas/core/shape.hpp"
#include "llas/tensor/detail/storage.hpp"
#include "llas/tensor/detail/strided_loop.hpp"
#include "llas/tensor/element.hpp"

namespace llas {

template <Element Dtype>
class Tensor;

template <Element T>
Tensor<T> empty(const Shape& shape);

namespace detail {

struct TensorAccess;

template <Element T>
LoopOperand loop_operand(const Tensor<T>& x);

template <Element T>
Storage storage_of(const Tensor<T>& x);

template <Element To, Element From>
std::optional<Tensor<To>> storage_if_sole(const Tensor<From>& x);

template <class T>
struct ElementOfOperand {};
template <Element T>
struct ElementOfOperand<T> {
  using Type = T;
};
template <Element T>
struct ElementOfOperand<Tensor<T>> {
  using Type = T;
};

/// The element type of a tensor, or the type of a single value.
template <class T>
using ElementOf = typename ElementOfOperand<std::remove_cvref_t<T>>::Type;

}  // namespace detail

/// A tensor or a single value, or a reference to one.
template <class T>
concept Operand = requires { typename detail::ElementOf<T>; };

/// An operand that can update a Tensor<T> in place. Fractions cannot update integers, nor complex
/// numbers reals.
template <class Other, class T>
concept OperandFor =
    Operand<Other> && (!std::integral<T> || std::integral<detail::ElementOf<Other>>) &&
    (Complex<T> || !Complex<detail::ElementOf<Other>>);

/// Any Tensor.
template <class T>
concept AnyTensor = Operand<T> && !Element<std::remove_cvref_t<T>>;

/// What a forwarding reference binds to if it may write to the tensor, as it may not to `x[mask]`.
template <class T>
concept WritableTensor = AnyTensor<T> && !std::is_const_v<std::remove_reference_t<T>>;

/// Two operands of which at least one is a tensor.
template <class A, class B>
concept Operands = Operand<A> && Operand<B> && (AnyTensor<A> || AnyTensor<B>);

/// Operands that have an order, as neither is complex.
template <class A, class B>
concept RealOperands =
    Operands<A, B> && RealElement<detail::ElementOf<A>> && RealElement<detail::ElementOf<B>>;

}  // namespace llas
