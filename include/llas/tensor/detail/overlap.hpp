/// @file
/// When writing to one tensor could change what is still to be read from another.
#pragma once

#include <cstdint>

#include "llas/tensor/detail/strided_loop.hpp"

namespace llas::detail {

/// The addresses from an operand's lowest byte to past its highest.
inline Range address_range(const LoopOperand& operand) {
  const auto first = static_cast<Index>(reinterpret_cast<std::intptr_t>(operand.data));
  Range range{first, first + operand.element_bytes};
  for (int axis = 0; axis < operand.layout->rank(); ++axis) {
    const Index extent = operand.layout->shape[axis];
    if (extent == 0) return {};
    const Index reach = (extent - 1) * operand.layout->strides[axis] * operand.element_bytes;
    (reach < 0 ? range.begin : range.end) += reach;
  }
  return range;
}

/// Whether the address ranges meet. Interleaved views count, though they share no element.
inline bool may_overlap(const LoopOperand& a, const LoopOperand& b) {
  const Range first = address_range(a);
  const Range second = address_range(b);
  return first.begin < second.end && second.begin < first.end;
}

inline bool same_elements(const LoopOperand& a, const LoopOperand& b) {
  return a.data == b.data && a.element_bytes == b.element_bytes &&
         a.layout->shape == b.layout->shape && a.layout->strides == b.layout->strides;
}

/// Whether an element-wise loop that writes `target` could spoil what it has yet to read.
inline bool overlap_partly(const LoopOperand& target, const LoopOperand& input) {
  return may_overlap(target, input) && !same_elements(target, input);
}

/// Throws if the memory is constant, or if elements may coincide, as after `expand` or in
/// overlapping windows: writes to them would collide. Each axis must step over all that the finer
/// ones span.
inline void check_writable(const char* operation, const LoopOperand& target) {
  if (target.read_only)
    fail(operation, ": cannot write to a view of constant memory; clone it first");
  const Layout& layout = *target.layout;
  const auto& [shape, strides] = layout;
  for (int axis = 0; axis < layout.rank(); ++axis) {
    if (shape[axis] <= 1) continue;
    const Index step = magnitude(strides[axis]);
    Index spanned = 0;
    for (int other = 0; other < layout.rank(); ++other) {
      const Index finer = magnitude(strides[other]);
      if (other != axis && finer <= step) spanned += finer * (shape[other] - 1);
    }
    if (step <= spanned && shape.numel() > 0) {
      fail(operation, ": cannot write to a view whose elements may repeat (axis ", axis,
           " of shape ", shape, " with strides ", strides, "); clone it first");
    }
  }
}

/// Throws unless `source` can be written over `target`.
inline void check_assignable(const char* operation, const LoopOperand& target,
                             const Shape& source) {
  if (!broadcasts_to(source, target.layout->shape)) {
    fail(operation, ": shape ", source, " does not broadcast to ", target.layout->shape);
  }
  check_writable(operation, target);
}

}  // namespace llas::detail
