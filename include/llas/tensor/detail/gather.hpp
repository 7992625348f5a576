/// @file
/// Reading and writing the elements that masks and indices select.
#pragma once

#include <cstring>
#include <tuple>

#include "llas/tensor/detail/result.hpp"
#include "llas/tensor/detail/selection.hpp"

namespace llas::detail {

/// Indices as a dense tensor of Index.
template <Integer Position>
auto dense_indices(const Tensor<Position>& indices) {
  if constexpr (std::unsigned_integral<Position> && sizeof(Position) == sizeof(Index)) {
    for (const Position index : indices) checked_element<Index>("index", index);
  }
  return as_type<Index>(indices).contiguous();
}

template <Subscript S>
AnySubscript parsed(const S& subscript) {
  using Kind = AnySubscript::Kind;
  if constexpr (Integer<S>) {
    return {
        .kind = Kind::position, .axes = 1, .position = checked_element<Index>("index", subscript)};
  } else if constexpr (std::same_as<S, Slice>) {
    return {.kind = Kind::slice, .axes = 1, .slice = subscript};
  } else if constexpr (BasicSubscript<S>) {
    return {.kind = std::same_as<S, Ellipsis> ? Kind::ellipsis : Kind::new_axis};
  } else if constexpr (!AnyTensor<S>) {
    auto copy = empty<typename S::value_type>({subscript.size()});
    auto* next = copy.data();
    for (const auto value : subscript) *next++ = value;
    return parsed(copy);
  } else if constexpr (std::same_as<ElementOf<S>, bool>) {
    return mask_subscript(subscript.contiguous().data(), subscript.shape());
  } else {
    auto dense = dense_indices(subscript);
    return {.kind = Kind::indices,
            .axes = 1,
            .indices = storage_of(dense),
            .indices_shape = dense.shape()};
  }
}

template <Element T>
Tensor<T> gather(const char* operation, const Tensor<T>& x, Subscripts subscripts) {
  const Selection selection(operation, loop_operand(x), subscripts, /*writes*/ false);
  Tensor<T> result = empty<T>(selection.shape());
  T* const to = result.data();
  const T* const from = x.data();
  selection.visit(
      Threading::math, [=](Index offset, Index i) { to[i] = from[offset]; },
      [=](Index offset, Index i, Index count) {
        std::memcpy(to + i, from + offset, count * sizeof(T));
      });
  return result;
}

/// What a write through indices does to an element.
enum class Write { replace, add };

template <Write How, Element T>
T written([[maybe_unused]] const T& old, T value) {
  if constexpr (How == Write::add) {
    return convert_element<T>(portable::combine<BinaryOp::add, Widened<T>>(old, value));
  } else {
    return value;
  }
}

/// A tensor or a value as the elements that are written to `x`. They do not overlap it.
template <Write How, Element T, Operand Values>
Tensor<T> values_for(const char* operation, const Tensor<T>& x, const Values& values,
                     const Shape& shape) {
  static_assert(How == Write::replace || OperandFor<Values, T>,
                "a fraction cannot be added to integers, nor a complex number to reals");
  check_writable(operation, loop_operand(x));
  if constexpr (AnyTensor<Values>) {
    if (!broadcasts_to(values.shape(), shape)) {
      fail(operation, ": values of shape ", values.shape(), " do not broadcast to the selected ",
           shape);
    }
    return may_overlap(loop_operand(x), loop_operand(values)) ? values.template astype<T>()
                                                              : as_type<T>(values);
  } else {
    return empty<T>({}).fill_(checked_element<T>(operation, values));
  }
}

template <Write How, Element T, Operand Values>
void scatter(const char* operation, Tensor<T>& x, Subscripts subscripts, const Values& values) {
  const Selection selection(operation, loop_operand(x), subscripts, /*writes*/ true);
  Tensor<T> dense = values_for<How>(operation, x, values, selection.shape());
  const Index step = dense.size() == 1 ? 0 : 1;
  if (step == 1) dense = dense.expand(selection.shape()).contiguous();
  T* const to = x.data();
  const T* const from = dense.data();
  const auto one = [=](Index offset, Index i) {
    to[offset] = written<How>(to[offset], from[i * step]);
  };
  selection.visit(Threading::never, one, [=](Index offset, Index i, Index count) {
    if constexpr (How == Write::replace) {
      if (step == 0) return fill_run(to + offset, count, *from);
      std::memcpy(to + offset, from + i, count * sizeof(T));
    } else if constexpr (Vectorized<T>) {
      LLAS_DISPATCH(combine_tile<BinaryOp::add, T>)(
          {1,
           count,
           {tile_operand(to + offset, 0, 1), tile_operand(to + offset, 0, 1),
            tile_operand(from + i * step, 0, step)}});
    } else {
      for (Index j = 0; j < count; ++j) one(offset + j, i + j);
    }
  });
}

/// One value under a mask of the whole tensor needs no positions. Returns false for other masks.
template <Write How, Element T, Element Value>
bool write_under_mask(const char* operation, Tensor<T>& x, const auto& mask, Value value) {
  if (mask.shape() != x.shape() || overlap_partly(loop_operand(x), loop_operand(mask)))
    return false;
  const Tensor<T> one = values_for<How>(operation, x, value, {});
  map_vectors_into(
      x, [](bool chosen, T old, T next) { return chosen ? written<How>(old, next) : old; },
      Input<bool>(operation, mask), Input<T>(operation, x), Input<T>(operation, one));
  return true;
}

template <Write How, Element T, Operand Values, Subscript... S>
void scatter_at(const char* operation, Tensor<T>& x, const Values& values, const S&... subscripts) {
  if constexpr ((... && BasicSubscript<S>)) {
    Tensor<T> view = x.index(subscripts...);
    const Tensor<T> converted = values_for<How>(operation, x, values, view.shape());
    if constexpr (How == Write::add) {
      view.add_(converted);
    } else {
      view.copy_(converted);
    }
  } else {
    if constexpr (sizeof...(S) == 1 && (... && std::same_as<S, Tensor<bool>>) && Element<Values>) {
      if (write_under_mask<How>(operation, x, subscripts..., values)) return;
    }
    scatter<How>(operation, x, {parsed(subscripts)...}, values);
  }
}

/// The last argument holds the values, and the others are subscripts.
template <Write How, Element T, class... Arguments>
void scatter_last(const char* operation, Tensor<T>& x, const Arguments&... arguments) {
  static_assert(sizeof...(Arguments) >= 2, "give the subscripts, and then the values");
  const auto all = std::tie(arguments...);
  [&]<std::size_t... I>(std::index_sequence<I...>) {
    scatter_at<How>(operation, x, std::get<sizeof...(I)>(all), std::get<I>(all)...);
  }(std::make_index_sequence<sizeof...(Arguments) - 1>{});
}

}  // namespace llas::detail
