/// @file
/// The fully connected layer.
#pragma once

#include "llas/nn/detail/rows.hpp"
#include "llas/ops/products/matmul.hpp"
#include "llas/quant/packed_weights.hpp"

/// Neural-network layers. `operator()` returns a new tensor; `forward`, where there is one, writes
/// into the caller's.
namespace llas::nn {

/// What a layer does to its result while that is in cache: activation(result + residual).
template <Real T>
struct Fusion {
  const Tensor<T>* residual = nullptr;       ///< Of the output's shape; it may be the output.
  Activation activation = Activation::none;  ///< Applied last.
};

/// y = x·Wᵀ + bias over the last axis, with W packed once.
template <Real T = float>
class Linear {
 public:
  /// A layer with no inputs or outputs.
  Linear() = default;

  /// From (outputs, inputs) weights, as PyTorch keeps them. An empty bias is zero.
  explicit Linear(const Tensor<T>& weight, const Tensor<T>& bias = {},
                  Precision precision = Precision::f32)
      : Linear(pack(weight, precision), bias) {}

  /// From weights of any stored type.
  explicit Linear(const WeightMatrix& weight, const Tensor<T>& bias = {},
                  Precision precision = Precision::f32)
      : Linear(PackedWeights<T>(weight, precision), bias) {}

  /// From weights that are packed already.
  explicit Linear(PackedWeights<T> weights, const Tensor<T>& bias = {})
      : weights_(std::move(weights)),
        bias_(detail::parameters<T>("linear", "the bias", bias, outputs(), 0)) {}

  /// The last extent of the input.
  [[nodiscard]] Index inputs() const { return weights_.inputs(); }
  /// The last extent of the output.
  [[nodiscard]] Index outputs() const { return weights_.outputs(); }

  /// (..., inputs) to (..., outputs).
  Tensor<T> operator()(const Tensor<T>& x, const Fusion<T>& fusion = {}) const {
    Tensor<T> out = empty<T>(output_shape(x));
    forward(x, out, fusion);
    return out;
  }

  /// The same, into `out`.
  void forward(const Tensor<T>& x, Tensor<T> out, const Fusion<T>& fusion = {}) const {
    const Shape shape = output_shape(x);
    const detail::Rows<T> rows(x, detail::overlap(x, out));
    Epilogue<T> epilogue{.bias = bias_.data(), .activation = fusion.activation};
    std::optional<detail::Rows<T>> residual;
    if (fusion.residual != nullptr) {
      detail::check_shape("linear", "the residual", fusion.residual->shape(), shape);
      residual.emplace(*fusion.residual, detail::overlap_partly(*fusion.residual, out));
      epilogue.residual = residual->tensor.data();
      epilogue.ldr = residual->stride;
    }
    detail::write_rows("linear", out, shape, [&](T* to, Index stride) {
      gemm<T>(detail::row_count(shape), rows.tensor.data(), rows.stride, weights_, to, stride,
              epilogue);
    });
  }

 private:
  static PackedWeights<T> pack(const Tensor<T>& weight, Precision precision) {
    detail::check_weight_matrix("linear", weight.shape());
    const Tensor<T> dense = weight.contiguous();
    if (precision == Precision::f32)
      return {dense.shape(0), dense.shape(1), dense.data(), dense.shape(1)};
    if constexpr (std::same_as<T, float>) {
      return PackedWeights<T>({DType::f32, dense.shape(0), dense.shape(1), dense.data()},
                              precision);
    } else {
      detail::fail("linear: reduced precision needs float tensors");
    }
  }

  [[nodiscard]] Shape output_shape(const Tensor<T>& x) const {
    return detail::layer_shape("linear", x.shape(), inputs(), outputs());
  }

  PackedWeights<T> weights_;
  Tensor<T> bias_;
};

/// x·Wᵀ + bias, for weights that are used once or keep changing. An empty bias is zero.
template <Real T>
Tensor<T> linear(const Tensor<T>& x, const Tensor<T>& weight, const Tensor<T>& bias = {}) {
  if (weight.rank() != 2 || x.rank() == 0 || x.shape(-1) != weight.shape(1)) {
    detail::fail("linear: shapes ", x.shape(), " and ", weight.shape(), " do not align");
  }
  Tensor<T> out = matmul(x, weight.transpose());
  return out.add_(detail::parameters<T>("linear", "the bias", bias, weight.shape(0), 0));
}

}  // namespace llas::nn
