/// @file
/// Finishing a product with the nodes that it has absorbed.
#pragma once

#include "onnx/operators/all.hpp"

namespace llas_onnx {

/// The additions and the activation that follow a product.
struct Tail {
  std::vector<std::size_t> addends;  ///< Their places among the operands.
  llas::Activation activation;

  explicit Tail(const Node& node) : activation(node.absorbed.activation) {
    for (std::size_t i = 0; i < node.absorbed.addends.size(); ++i)
      addends.push_back(node.inputs.size() + node.absorbed.batch_norm.size() + i);
  }

  /// Applies them one by one.
  [[nodiscard]] Value finish(const Call& call, Value y) const {
    for (const std::size_t addend : addends) y = add(std::move(y), call.take(addend));
    return activate(std::move(y), activation);
  }

  /// Applies a packed layer whose output has that shape and the layout of `x`, and fuses what fits.
  [[nodiscard]] Value apply(const Call& call, const auto& layer, const Value& x,
                            const Shape& shape) const {
    const auto run = [&](const llas::nn::Fusion<float>& fusion) {
      return cast(Value(layer(x.as<float>(), fusion), x.channels_last), x.type());
    };
    if (addends.empty()) return run({.activation = activation});
    const Value& addend = call.stored(addends.front());
    if (addends.size() > 1 || addend.shape() != shape || addend.channels_last != x.channels_last ||
        addend.type() != x.type())
      return finish(call, run({}));
    const Tensor<float> residual = addend.as<float>();
    return run({.residual = &residual, .activation = activation});
  }
};

}  // namespace llas_onnx
