/// @file
/// The modules that hold one matrix, and their low-rank adapter.
#pragma once

#include "llas/autograd/nn/linear.hpp"
#include "llas/ops/make/random.hpp"
#include "llas/train/module.hpp"

namespace llas {
namespace detail {

/// PyTorch's default for the weights and the biases of a layer in which each output sums `fan_in`
/// terms.
template <Real T>
Tensor<T> initial_weights(const Shape& shape, Index fan_in, Generator& generator) {
  const double bound = 1 / __builtin_sqrt(static_cast<double>(fan_in));
  return empty<T>(shape).uniform_(generator, -bound, bound);
}

/// A parameter that shares `values`, or none if they are empty.
template <Real T>
Var<T> parameter_of(Tensor<T> values) {
  return values.empty() ? Var<T>() : Var<T>(std::move(values));
}

}  // namespace detail

namespace train {

/// y = x·Wᵀ + bias over the last axis.
template <Real T = float>
struct Linear {
  Var<T> weight;  ///< (outputs, inputs)
  Var<T> bias;    ///< Empty if there is none.

  /// A layer to assign to.
  Linear() = default;

  /// Uniform within ±1/√inputs.
  Linear(Index inputs, Index outputs, Generator& generator, bool has_bias = true)
      : weight(detail::initial_weights<T>({detail::positive("Linear", "outputs", outputs),
                                           detail::positive("Linear", "inputs", inputs)},
                                          inputs, generator)),
        bias(detail::parameter_of(
            detail::initial_weights<T>({has_bias ? outputs : 0}, inputs, generator))) {}

  /// Shares the data of the tensors.
  explicit Linear(Tensor<T> weights, Tensor<T> biases = {})
      : weight(std::move(weights)), bias(detail::parameter_of(std::move(biases))) {
    detail::check_weight_matrix("Linear", weight.shape());
    if (bias.size() > 0) detail::check_shape("Linear", "the bias", bias.shape(), {weight.shape(0)});
  }

  /// Names the members.
  void visit(Visitor& member) {
    member("weight", weight);
    member("bias", bias);
  }

  /// (..., inputs) to (..., outputs).
  Var<T> operator()(const Input<T>& x, const nn::VarFusion<T>& fusion = {}) const {
    return detail::linear_layer<T>(x, weight, bias, fusion);
  }

  /// The layer for inference, with a copy of the weights.
  [[nodiscard]] nn::Linear<T> packed(Precision precision = Precision::f32) const {
    return nn::Linear<T>(weight.value(), bias.value(), precision);
  }
};

/// A frozen linear layer plus a trained product of low rank, after Hu et al., "LoRA" (2021).
template <Real T = float>
struct Lora {
  Linear<T> base_layer;  ///< Frozen.
  Linear<T> down;        ///< A, from the inputs to the rank.
  Linear<T> up;          ///< B, which starts as zero.
  double scale = 1;      ///< alpha / rank

  /// A layer to assign to.
  Lora() = default;

  /// Shares the weights of `base`. By default, `alpha` is the rank.
  Lora(Linear<T> base, Index rank, Generator& generator, std::optional<double> alpha = {})
      : base_layer(std::move(base)),
        down(base_layer.weight.shape(1), detail::positive("Lora", "ranks", rank), generator, false),
        up(Tensor<T>(base_layer.weight.shape(0), rank)),
        scale(alpha ? *alpha / static_cast<double>(rank) : 1) {
    freeze(base_layer);
  }

  /// Names the members, as PEFT does.
  void visit(Visitor& member) {
    member("base_layer", base_layer);
    member("lora_A", down);
    member("lora_B", up);
  }

  /// (..., inputs) to (..., outputs).
  Var<T> operator()(const Input<T>& x, const nn::VarFusion<T>& fusion = {}) const {
    const Var<T> base = base_layer(x, {.residual = fusion.residual});
    return up(down(x) * scale, {&base, fusion.activation});
  }

  /// The same function as one layer, with weights of its own.
  [[nodiscard]] Linear<T> merged() const {
    return Linear<T>(
        base_layer.weight.value() + matmul(up.weight.value() * scale, down.weight.value()),
        base_layer.bias.value().clone());
  }

  /// The merged layer for inference.
  [[nodiscard]] nn::Linear<T> packed(Precision precision = Precision::f32) const {
    return merged().packed(precision);
  }
};

/// A table with a vector for each index.
template <Real T = float>
struct Embedding {
  Var<T> weight;  ///< (count, width)

  /// A table to assign to.
  Embedding() = default;

  /// Standard normal.
  Embedding(Index count, Index width, Generator& generator)
      : weight(randn<T>({detail::positive("Embedding", "rows", count),
                         detail::positive("Embedding", "columns", width)},
                        generator)) {}

  /// Names the members.
  void visit(Visitor& member) { member("weight", weight); }

  /// (...) to (..., width).
  template <Integer Position = Index>
  Var<T> operator()(const Tensor<Position>& indices) const {
    return nn::embedding(indices, weight);
  }
};

}  // namespace train
}  // namespace llas
