/// @file
/// Tensors as the matrices that layers work on: the last axis is a row.
#pragma once

#include "llas/tensor/tensor.hpp"

namespace llas::detail {

/// The distance between the rows of `x`, if they are dense and evenly spaced.
template <Element T>
std::optional<Index> row_stride_of(const Tensor<T>& x) {
  const Index width = x.shape(-1);
  if (x.is_contiguous()) return width;
  const auto strides = reshaped_strides(*loop_operand(x).layout, {x.size() / width, width});
  if (!strides || (width > 1 && (*strides)[1] != 1) || (*strides)[0] < width) return std::nullopt;
  return (*strides)[0];
}

/// A view of a tensor's rows, or else a dense copy.
template <Element T>
struct Rows {
  Tensor<T> tensor;
  Index stride;

  explicit Rows(const Tensor<T>& x, bool copy = false)
      : tensor(copy || !row_stride_of(x) ? x.clone() : x),
        stride(row_stride_of(tensor).value_or(0)) {}
};

inline Index row_count(Shape shape) {
  shape[-1] = 1;
  return shape.numel();
}

/// `shape` with a new last extent. Throws unless the old one is `inputs`.
inline Shape layer_shape(const char* layer, Shape shape, Index inputs, Index outputs) {
  if (shape.empty() || shape[-1] != inputs) {
    fail(layer, ": shape ", shape, " does not end in the layer's ", inputs, " inputs");
  }
  shape[-1] = outputs;
  return shape;
}

inline void check_shape(const char* layer, const char* name, const Shape& shape,
                        const Shape& needed) {
  if (shape != needed) fail(layer, ": ", name, " has shape ", shape, ", not ", needed);
}

inline void check_weight_matrix(const char* layer, const Shape& shape) {
  if (shape.rank() != 2) fail(layer, ": the weight's shape ", shape, " is not a matrix's");
}

template <Element T>
bool overlap(const Tensor<T>& a, const Tensor<T>& b) {
  return may_overlap(loop_operand(a), loop_operand(b));
}

/// Whether writing `out` in place could spoil what is still to be read of `x`.
template <Element T>
bool overlap_partly(const Tensor<T>& x, const Tensor<T>& out) {
  return overlap_partly(loop_operand(out), loop_operand(x));
}

/// Calls `write(data, row_stride)` on `out`'s own rows, or on dense ones that are then copied to
/// it.
template <Element T>
void write_rows(const char* layer, Tensor<T>& out, const Shape& shape,
                const std::invocable<T*, Index> auto& write) {
  check_shape(layer, "the output", out.shape(), shape);
  check_writable(layer, loop_operand(out));
  if (const auto stride = row_stride_of(out)) return write(out.data(), *stride);
  Tensor<T> dense = empty<T>(shape);
  write(dense.data(), shape[-1]);
  out.copy_(dense);
}

/// A copy of a vector of `size` parameters, or `absent` for each if the vector is empty.
template <Element T>
Tensor<T> parameters(const char* layer, const char* name, const Tensor<T>& values, Index size,
                     T absent) {
  if (values.empty()) return empty<T>({size}).fill_(absent);
  check_shape(layer, name, values.shape(), {size});
  return values.clone();
}

}  // namespace llas::detail
