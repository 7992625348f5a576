/// @file
/// Broadcasting arithmetic on tensors and single values.
#pragma once

#include "llas/kernels/vector/binary.hpp"
#include "llas/tensor/detail/promotion.hpp"

namespace llas {
namespace detail {

template <BinaryOp Op, class T>
void combine_strided(OperandTile tile) {
  if constexpr (Real<T>) {
    // Transposing an input in vectors first is far quicker than reading down its columns.
    for (TileOperand& input : std::span(tile.operands + 1, 2)) {
      if (!runs_down_columns(tile, input)) continue;
      const Scratch<T> rows(tile.rows * tile.cols);
      LLAS_DISPATCH(transpose_block<T>)
      (tile.cols, tile.rows, input.row<T>(0), input.col_stride, rows.data(), tile.cols);
      input = {reinterpret_cast<std::byte*>(rows.data()), tile.cols, 1};
      return combine_strided<Op, T>(tile);
    }
  }
  LLAS_DISPATCH_FOR(T, combine_tile<Op, T>)(tile);
}

template <BinaryOp Op, class T>
void combine_into(const LoopOperand& out, const LoopOperand& a, const LoopOperand& b) {
  for_each_tile({out, a, b}, [](const OperandTile& tile) { combine_strided<Op, T>(tile); });
}

/// An operand of a minimum or maximum in type T. An integer that lies beyond T's range, on the side
/// where it never wins, does what T's own limit does.
template <BinaryOp Op, class T, Operand A>
decltype(auto) within_range(const A& operand) {
  if constexpr (Integer<T> && Integer<A> && (Op == BinaryOp::minimum || Op == BinaryOp::maximum)) {
    using Limits = std::numeric_limits<T>;
    if (Op == BinaryOp::minimum && std::cmp_greater(+operand, +Limits::max()))
      return static_cast<A>(Limits::max());
    if (Op == BinaryOp::maximum && std::cmp_less(+operand, +Limits::min()))
      return static_cast<A>(Limits::min());
    return A{operand};
  } else {
    return operand;
  }
}

template <BinaryOp Op, class A, class B>
auto combined(const char* operation, const A& a, const B& b) {
  using T = std::conditional_t<Op == BinaryOp::divide, Fractional<Promoted<A, B>>, Promoted<A, B>>;
  static_assert(Op != BinaryOp::subtract || !std::same_as<T, bool>,
                "masks cannot be negated or subtracted; use ~ or ^, or convert them with astype");
  const Input<T> first(operation, within_range<Op, T>(a));
  const Input<T> second(operation, within_range<Op, T>(b));
  Tensor<T> result = empty<T>(broadcast_shapes(operation, first.shape(), second.shape()));
  combine_into<Op, T>(loop_operand(result), first.operand(), second.operand());
  return result;
}

template <BinaryOp Op, class T, class Other>
Tensor<T>& combine_in_place(const char* operation, Tensor<T>& x, const Other& other) {
  using Result = Promoted<Tensor<T>, Other>;
  static_assert(std::integral<Result> == std::integral<T>,
                "no integer holds both a signed type and uint64; convert the operand with astype");
  static_assert(
      Op != BinaryOp::divide || !std::integral<T>,
      "a quotient does not fit a tensor of integers; use floor_divide, or x = x / y on floats");
  const LoopOperand target = loop_operand(x);
  const Input<Result> input(operation, other);
  check_assignable(operation, *target.layout, input.shape());
  if constexpr (std::same_as<Result, T>) {
    if (!may_overlap(target, input.operand()) || same_elements(target, input.operand())) {
      combine_into<Op, T>(target, target, input.operand());
      return x;
    }
  }
  Tensor<Result> result = x.template astype<Result>();
  combine_into<Op, Result>(loop_operand(result), loop_operand(result), input.operand());
  return x.copy_(result);
}

}  // namespace detail

/// The element-wise sum. Integers wrap around.
template <class A, class B>
  requires Operands<A, B>
auto operator+(const A& a, const B& b) {
  return detail::combined<detail::BinaryOp::add>("add", a, b);
}

/// The element-wise difference.
template <class A, class B>
  requires Operands<A, B>
auto operator-(const A& a, const B& b) {
  return detail::combined<detail::BinaryOp::subtract>("subtract", a, b);
}

/// The element-wise product.
template <class A, class B>
  requires Operands<A, B>
auto operator*(const A& a, const B& b) {
  return detail::combined<detail::BinaryOp::multiply>("multiply", a, b);
}

/// The element-wise quotient. That of two integers is a double; see also floor_divide().
template <class A, class B>
  requires Operands<A, B>
auto operator/(const A& a, const B& b) {
  return detail::combined<detail::BinaryOp::divide>("divide", a, b);
}

/// The smaller of each pair; NaN if either is.
template <class A, class B>
  requires Operands<A, B>
auto minimum(const A& a, const B& b) {
  return detail::combined<detail::BinaryOp::minimum>("minimum", a, b);
}

/// The larger of each pair; NaN if either is.
template <class A, class B>
  requires Operands<A, B>
auto maximum(const A& a, const B& b) {
  return detail::combined<detail::BinaryOp::maximum>("maximum", a, b);
}

/// Each element limited to [low, high].
template <Element T>
auto clamp(const Tensor<T>& x, const Operand auto& low, const Operand auto& high) {
  return detail::combined<detail::BinaryOp::minimum>(
      "clamp", detail::combined<detail::BinaryOp::maximum>("clamp", x, low), high);
}

/// @cond DOCUMENTED_IN_THE_CLASS

template <Element Dtype>
template <OperandFor<Dtype> Other>
Tensor<Dtype>& Tensor<Dtype>::add_(const Other& other) & {
  return detail::combine_in_place<detail::BinaryOp::add>("add_", *this, other);
}

template <Element Dtype>
template <OperandFor<Dtype> Other>
Tensor<Dtype>& Tensor<Dtype>::sub_(const Other& other) & {
  return detail::combine_in_place<detail::BinaryOp::subtract>("sub_", *this, other);
}

template <Element Dtype>
template <OperandFor<Dtype> Other>
Tensor<Dtype>& Tensor<Dtype>::mul_(const Other& other) & {
  return detail::combine_in_place<detail::BinaryOp::multiply>("mul_", *this, other);
}

template <Element Dtype>
template <OperandFor<Dtype> Other>
Tensor<Dtype>& Tensor<Dtype>::div_(const Other& other) & {
  return detail::combine_in_place<detail::BinaryOp::divide>("div_", *this, other);
}

/// @endcond

}  // namespace llas
