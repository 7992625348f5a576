/// @file
/// Broadcasting arithmetic on tensors and single values.
#pragma once

#include "llas/kernels/binary.hpp"
#include "llas/tensor/promotion.hpp"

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

template <class T>
void check_divisor(const char* operation, const LoopOperand& divisor) {
  const auto check = [&](const OperandTile& tile) {
    const TileOperand& values = tile.operands[0];
    for (Index row = 0; row < tile.rows; ++row) {
      for (Index col = 0; col < tile.cols; ++col) {
        if (values.row<T>(row)[col * values.col_stride] == 0) {
          fail(operation, ": integer division by zero");
        }
      }
    }
  };
  for_each_tile({divisor}, check, false);
}

template <BinaryOp Op, class T>
void combine_into(const char* operation, const LoopOperand& out, const LoopOperand& a,
                  const LoopOperand& b) {
  if constexpr (Op == BinaryOp::divide && std::integral<T>) check_divisor<T>(operation, b);
  for_each_tile({out, a, b}, [](const OperandTile& tile) { combine_strided<Op, T>(tile); });
}

template <BinaryOp Op, class A, class B>
Tensor<Promoted<A, B>> combined(const char* operation, const A& a, const B& b) {
  using T = Promoted<A, B>;
  const Input<T> first(operation, a);
  const Input<T> second(operation, b);
  Tensor<T> result = empty<T>(broadcast_shapes(operation, first.shape(), second.shape()));
  combine_into<Op, T>(operation, loop_operand(result), first.operand(), second.operand());
  return result;
}

template <BinaryOp Op, class T, class Other>
Tensor<T>& combine_in_place(const char* operation, Tensor<T>& x, const Other& other) {
  using Result = Promoted<Tensor<T>, Other>;
  static_assert(std::integral<Result> == std::integral<T>,
                "no integer holds both a signed type and uint64; convert the operand with astype");
  const LoopOperand target = loop_operand(x);
  const Input<Result> input(operation, other);
  check_assignable(operation, *target.layout, input.shape());
  if constexpr (std::same_as<Result, T>) {
    if (!may_overlap(target, input.operand()) || same_elements(target, input.operand())) {
      combine_into<Op, T>(operation, target, target, input.operand());
      return x;
    }
  }
  Tensor<Result> result = x.template astype<Result>();
  combine_into<Op, Result>(operation, loop_operand(result), loop_operand(result), input.operand());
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

/// The element-wise quotient. Integers divide as in C++, toward zero, and throw for a zero divisor.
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
