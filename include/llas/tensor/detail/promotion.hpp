/// @file
/// The element type in which operands of different types are combined.
#pragma once

#include <cstdint>
#include <utility>

#include "llas/tensor/detail/operand.hpp"

namespace llas::detail {

/// The type in which arithmetic on T happens.
template <Element T>
using Widened = std::conditional_t<Half<T>, float, T>;

/// The type of a fractional result, such as a mean or a square root.
template <Element T>
using Fractional = std::conditional_t<std::integral<T>, double, Widened<T>>;

/// Integers and bool are summed in 64 bits.
template <Element T>
using SumOf = std::conditional_t<
    !std::integral<T>, Widened<T>,
    std::conditional_t<std::unsigned_integral<T> && Integer<T>, std::uint64_t, std::int64_t>>;

/// The type in which a long sum or product of T is carried.
template <Element T>
using Carried = std::conditional_t<std::integral<T>, std::uint64_t, WithParts<T, double>>;

/// A floating-point type beats any integer; otherwise the least type that holds both wins.
template <class A, class B>
consteval auto common_element() {
  if constexpr (Complex<A> || Complex<B>) {
    using Part = decltype(common_element<RealOf<A>, RealOf<B>>());
    return WithParts<std::conditional_t<Complex<A>, A, B>, Part>{};
  } else if constexpr (std::same_as<A, B> || std::same_as<B, bool> || (Real<A> && !Real<B>)) {
    return A{};
  } else if constexpr (std::same_as<A, bool> || (Real<B> && !Real<A>)) {
    return B{};
  } else if constexpr (std::is_signed_v<A> == std::is_signed_v<B>) {
    return std::conditional_t<(sizeof(A) >= sizeof(B)), A, B>{};
  } else if constexpr (std::is_signed_v<B>) {
    return common_element<B, A>();
  } else if constexpr (sizeof(B) == 8) {
    return double{};
  } else {
    using Holder =
        std::conditional_t<sizeof(B) == 1, std::int16_t,
                           std::conditional_t<sizeof(B) == 2, std::int32_t, std::int64_t>>;
    return common_element<A, Holder>();
  }
}

/// A single value takes the tensor's type, unless it is of a higher kind and so keeps its own. A
/// complex value takes the precision of a floating-point tensor.
template <Operand A, Operand B>
consteval auto promoted_element() {
  using First = Widened<ElementOf<A>>;
  using Second = Widened<ElementOf<B>>;
  if constexpr (AnyTensor<A> == AnyTensor<B>) {
    return common_element<First, Second>();
  } else if constexpr (AnyTensor<B>) {
    return promoted_element<B, A>();
  } else if constexpr (Complex<First>) {
    return First{};
  } else if constexpr (Vectorized<Second>) {
    return std::conditional_t<Real<First>, WithParts<Second, First>, Second>{};
  } else {
    return std::conditional_t<std::same_as<First, bool>, Second, First>{};
  }
}

template <Operand A, Operand B>
using Promoted = decltype(promoted_element<std::remove_cvref_t<A>, std::remove_cvref_t<B>>());

template <Element First, Element... Others>
consteval auto common_of_all() {
  if constexpr (sizeof...(Others) == 0) {
    return Widened<First>{};
  } else {
    return common_element<Widened<First>, decltype(common_of_all<Others...>())>();
  }
}

/// The type in which tensors of these elements are combined.
template <Element... T>
using PromotedAll = decltype(common_of_all<T...>());

/// `x` itself if it already has that type.
template <Element To, Element From>
decltype(auto) as_type(const Tensor<From>& x) {
  if constexpr (std::same_as<To, From>) {
    return x;
  } else {
    return x.template astype<To>();
  }
}

/// A single value as a tensor with no axes.
template <Operand A>
Tensor<ElementOf<A>> as_tensor(const A& operand) {
  if constexpr (AnyTensor<A>) {
    return operand;
  } else {
    return empty<A>({}).fill_(operand);
  }
}

}  // namespace llas::detail
