/// @file
/// Finishing a product with the nodes that it has absorbed.
#pragma once

#include <deque>

#include "onnx/operator.hpp"

namespace llas_onnx {

/// The additions and the activation that follow a product.
struct Tail {
  std::deque<Value> addends;
  llas::Activation activation;

  explicit Tail(const Call& call) : activation(call.node.absorbed.activation) {
    for (const std::string& name : call.node.absorbed.addends) addends.push_back(call.stored(name));
  }

  /// Applies them as steps of their own.
  [[nodiscard]] Value finish(Value y) const {
    for (const Value& addend : addends) y = add(y, addend);
    return activate(y, activation);
  }

  /// Applies a layer whose output has that shape and the layout of `x`, and fuses what fits.
  template <class Object>
  [[nodiscard]] Value apply(const Layer<Object>& layer, const Value& x, const Shape& shape) const {
    const llas::Activation then = activation;
    if (addends.empty())
      return with_layout(FLOAT_STEP((x, layer, then), layer(x, {.activation = then})),
                         x.channels_last);
    const Value& residual = addends.front();
    if (addends.size() == 1 && residual.shape() == shape &&
        residual.channels_last == x.channels_last) {
      return with_layout(FLOAT_STEP((x, layer, residual, then),
                                    layer(x, {.residual = &residual, .activation = then})),
                         x.channels_last);
    }
    return finish(with_layout(FLOAT_STEP((x, layer), layer(x)), x.channels_last));
  }
};

/// Whether a value can be packed into a layer once.
inline bool is_weight(const Value& value) {
  return value.is_constant() && value.type == DType::f32;
}

/// An input less its zero point, if it has one, as double, in which sums of 8-bit products are
/// exact. A zero point for each index of `axis` is given that axis.
inline Value centred(const Call& call, std::size_t index, int axis) {
  Value x = cast(call.input(index), DType::f64);
  if (!call.has_input(index + 2)) return x;
  Value zero = cast(call.input(index + 2), DType::f64);
  if (zero.rank() == 1 && x.rank() > 1) {
    Shape shape = zero.shape();
    for (int i = normalized(axis, x.rank()) + 1; i < x.rank(); ++i) shape.push_back(1);
    zero = reshape(zero, shape);
  }
  return REAL_STEP((x, zero), x - zero);
}

}  // namespace llas_onnx
