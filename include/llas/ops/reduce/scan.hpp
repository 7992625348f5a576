/// @file
/// Running sums, products and extremes, and differences.
#pragma once

#include "llas/ops/elementwise/arithmetic.hpp"
#include "llas/ops/elementwise/compare.hpp"

namespace llas {
namespace detail {

template <BinaryOp Op, Element T>
struct RunningValue {
  using Carry = std::conditional_t<Op == BinaryOp::add || Op == BinaryOp::multiply, Carried<T>, T>;
  Carry carry;

  T start(T value) {
    carry = static_cast<Carry>(value);
    return value;
  }
  T next(T value) {
    if constexpr (Op == BinaryOp::multiply) {
      return static_cast<T>(carry = times(carry, static_cast<Carry>(value)));
    } else {
      return static_cast<T>(carry = portable::combine<Op>(carry, static_cast<Carry>(value)));
    }
  }
};

/// Scans `Count` dense rows together, so that none waits for its last step. `to` may be `from`.
template <BinaryOp Op, int Count, Element T>
void scan_rows(Index length, const T* from, T* to) {
  RunningValue<Op, T> running[Count];
  LLAS_UNROLL
  for (Index j = 0; j < Count; ++j) to[j * length] = running[j].start(from[j * length]);
  for (Index i = 1; i < length; ++i) {
    T values[Count];
    LLAS_UNROLL
    for (Index j = 0; j < Count; ++j) values[j] = running[j].next(from[j * length + i]);
    LLAS_UNROLL
    for (Index j = 0; j < Count; ++j) to[j * length + i] = values[j];
  }
}

/// Scans down `width` neighbouring columns, whose rows lie `stride` apart.
template <BinaryOp Op, Element T>
void scan_columns(Index length, Index width, Index stride, const T* from, T* to) {
  const Scratch<RunningValue<Op, T>> scratch(width);
  RunningValue<Op, T>* const running = scratch.data();
  for (Index j = 0; j < width; ++j) to[j] = running[j].start(from[j]);
  for (Index i = stride; i < length * stride; i += stride) {
    for (Index j = 0; j < width; ++j) to[i + j] = running[j].next(from[i + j]);
  }
}

template <BinaryOp Op, Element T, Element From>
Tensor<T> scan(const char* operation, const Tensor<From>& x, Index axis) {
  constexpr Index most_columns = 2048;
  const Index length = x.shape(checked_axis(operation, axis, x.rank()));
  Tensor<T> result = empty<T>(x.shape());
  if (x.empty()) return result;
  const bool is_ready = std::same_as<T, From> && x.is_contiguous();
  const T* from = is_ready ? reinterpret_cast<const T*>(x.data()) : result.copy_(x).data();
  const Index inner = result.stride(axis);
  if (inner == 1) {
    parallel_ranges(x.size() / length, 1, threads_for(x.size(), Threading::math), [&](Range rows) {
      for (const Range pair : blocks(rows, 2)) {
        const Index first = pair.begin * length;
        (pair.size() == 2 ? scan_rows<Op, 2, T> : scan_rows<Op, 1, T>)(length, from + first,
                                                                       result.data() + first);
      }
    });
    return result;
  }
  const Index strips = ceil_div(inner, most_columns);
  parallel_for(x.size() / (length * inner) * strips, threads_for(x.size(), Threading::math),
               [&](Index task) {
                 const Range columns = split_range(inner, 16, strips, task % strips);
                 const Index first = task / strips * length * inner + columns.begin;
                 scan_columns<Op>(length, columns.size(), inner, from + first,
                                  result.data() + first);
               });
  return result;
}

}  // namespace detail

/// The running sums along `axis`. Floats are carried in double, and integers in 64 bits.
template <Element T>
Tensor<detail::SumOf<T>> cumsum(const Tensor<T>& x, Index axis) {
  return detail::scan<detail::BinaryOp::add, detail::SumOf<T>>("cumsum", x, axis);
}

/// The same of the flattened tensor.
template <Element T>
Tensor<detail::SumOf<T>> cumsum(const Tensor<T>& x) {
  return cumsum(x.flatten(), 0);
}

/// The running products along `axis`, carried in the same way.
template <Element T>
Tensor<detail::SumOf<T>> cumprod(const Tensor<T>& x, Index axis) {
  return detail::scan<detail::BinaryOp::multiply, detail::SumOf<T>>("cumprod", x, axis);
}

/// The same of the flattened tensor.
template <Element T>
Tensor<detail::SumOf<T>> cumprod(const Tensor<T>& x) {
  return cumprod(x.flatten(), 0);
}

/// The smallest elements so far along `axis`: `np.minimum.accumulate`.
template <RealElement T>
Tensor<detail::Widened<T>> cummin(const Tensor<T>& x, Index axis) {
  return detail::scan<detail::BinaryOp::minimum, detail::Widened<T>>("cummin", x, axis);
}

/// The same of the flattened tensor.
template <RealElement T>
Tensor<detail::Widened<T>> cummin(const Tensor<T>& x) {
  return cummin(x.flatten(), 0);
}

/// The largest elements so far along `axis`.
template <RealElement T>
Tensor<detail::Widened<T>> cummax(const Tensor<T>& x, Index axis) {
  return detail::scan<detail::BinaryOp::maximum, detail::Widened<T>>("cummax", x, axis);
}

/// The same of the flattened tensor.
template <RealElement T>
Tensor<detail::Widened<T>> cummax(const Tensor<T>& x) {
  return cummax(x.flatten(), 0);
}

/// The differences of neighbours along `axis`, taken `order` times. Of a mask, where they differ.
template <Element T>
Tensor<detail::Widened<T>> diff(const Tensor<T>& x, Index order = 1, Index axis = -1) {
  detail::checked_axis("diff", axis, x.rank());
  if (order < 0) detail::fail("diff: the order is negative (", order, ")");
  if (order == 0) return x.template astype<detail::Widened<T>>();
  Tensor<detail::Widened<T>> result = detail::as_type<detail::Widened<T>>(x);
  for (Index i = 0; i < order && result.shape(axis) > 0; ++i) {
    if constexpr (std::same_as<T, bool>) {
      result = result.slice(axis, 1) != result.slice(axis, 0, -1);
    } else {
      result = result.slice(axis, 1) - result.slice(axis, 0, -1);
    }
  }
  return result;
}

}  // namespace llas
