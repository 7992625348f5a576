/// @file
/// The loops of broadcasting arithmetic, into a new tensor or in place.
#pragma once

#include "llas/kernels/vector/binary.hpp"
#include "llas/tensor/detail/chunk_loop.hpp"
#include "llas/tensor/detail/overlap.hpp"
#include "llas/tensor/detail/promotion.hpp"

namespace llas::detail {

template <BinaryOp Op, class T>
void combine_into(const Tensor<T>& out, const Input<T>& a, const Input<T>& b) {
  if constexpr (Vectorized<T>) {
    for_each_staged_tile({Input<T>("", out), a, b}, Takes::no_columns, Threading::cheap,
                         [](const OperandTile& tile) { LLAS_DISPATCH(combine_tile<Op, T>)(tile); });
  } else {
    map_vectors_into(out, [](T x, T y) { return portable::combine<Op>(x, y); }, a, b);
  }
}

template <BinaryOp Op, class T, class Other>
void combine_in_place(const char* operation, Tensor<T>& x, const Other& other) {
  using Result = Promoted<Tensor<T>, Other>;
  static_assert(std::integral<Result> == std::integral<T>,
                "no integer holds both a signed type and uint64; convert the operand with astype");
  static_assert(
      Op != BinaryOp::divide || !std::integral<T>,
      "a quotient does not fit a tensor of integers; use floor_divide, or x = x / y on floats");
  const Input<Result> first(operation, x);
  const Input<Result> second(operation, other);
  check_assignable(operation, first.stored, second.stored.layout->shape);
  if constexpr (std::same_as<Result, T>) {
    if (!overlap_partly(first.stored, second.stored)) return combine_into<Op>(x, first, second);
  }
  const Tensor<Result> result = empty<Result>(x.shape());
  combine_into<Op>(result, first, second);
  x.copy_(result);
}

}  // namespace llas::detail
