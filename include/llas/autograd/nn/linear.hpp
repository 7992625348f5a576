/// @file
/// The fully connected layer and embeddings on Var.
#pragma once

#include "llas/autograd/nn/activations.hpp"
#include "llas/nn/linear.hpp"
#include "llas/quant/detail/rounded_product.hpp"

namespace llas {

/// While it lives, nn::linear and nn::conv2d on this thread's `float` Vars round both operands of
/// their products to BFloat16 where that is faster, and so do their backward passes.
class Bf16Products : detail::Setting<detail::Multiply<float>> {
 public:
  /// Unless it is not `wanted`, which turns the rounding off instead.
  template <std::same_as<float> T = float>
  [[nodiscard]] explicit Bf16Products(bool wanted = true)
      : Setting(detail::float_products, wanted ? detail::multiply_rounded<T> : nullptr) {}
};

namespace detail {

/// sums = x·weightᵀ + bias + residual, and result = activation(sums). The two may be one tensor.
template <Real T>
void linear_forward(const Tensor<T>& x, const Tensor<T>& weight, const Tensor<T>& bias,
                    const Tensor<T>& residual, Activation activation, Multiply<T> multiply,
                    Tensor<T>& sums, Tensor<T>& result) {
  const Index m = sums.shape(0);
  const Index n = sums.shape(1);
  const Index k = x.shape(1);
  const Matrices<T> a(x);
  const Matrices<T> b(weight);
  const bool is_in_place = sums.data() == result.data();
  const Epilogue<T> epilogue{bias.empty() ? nullptr : bias.data(),
                             residual.empty() ? nullptr : residual.data(), n,
                             is_in_place ? activation : Activation::none};
  const auto activate = for_activation(
      activation, []<Activation Kind> { return LLAS_DISPATCH(map_activation<Kind, T>); });
  const auto finish = [&](Range rows, Range cols) {
    apply_epilogue(epilogue, rows, cols, sums.data(), n);
    for (Index i = rows.begin; !is_in_place && i < rows.end; ++i)
      activate(cols.size(), &sums(i, cols.begin), &result(i, cols.begin));
  };
  const bool finishes = !bias.empty() || !residual.empty() || activation != Activation::none;
  multiply({op(a.form.trans, a.data, m, k, a.form.ld), op(!b.form.trans, b.data, k, n, b.form.ld),
            row_major(sums.data(), m, n, n)},
           finishes ? BlockDone(finish) : BlockDone());
}

/// The layer on matrices. Its gradients are the layer again, so they have gradients too.
template <Real T>
Var<T> linear_of_rows(const Var<T>& x, const Var<T>& weight, Multiply<T> multiply,
                      const Var<T>& bias = {}, const Var<T>& residual = {},
                      Activation activation = Activation::none) {
  Operation<T> operation("linear");
  operation.add_joint(
      {&x, &weight, &bias, &residual},
      [multiply, weights = operation.keep_for(x, weight), rows = operation.keep_for(weight, x)](
          const Var<T>& g, std::array<bool, 4> wanted) {
        std::array<Var<T>, 4> gradients{Var<T>(), Var<T>(), g, g};
        if (wanted[1]) gradients[1] = linear_of_rows(g.transpose(), (*rows).transpose(), multiply);
        if (wanted[0]) gradients[0] = linear_of_rows(g, (*weights).transpose(), multiply);
        return gradients;
      });
  Tensor<T> sums = empty<T>({x.shape(0), weight.shape(0)});
  Tensor<T> result =
      operation.has_rules() && !is_piecewise_linear(activation) ? empty<T>(sums.shape()) : sums;
  linear_forward(tensor_of(x), tensor_of(weight), tensor_of(bias).contiguous(),
                 tensor_of(residual).contiguous(), activation, multiply, sums, result);
  return as_activation_of(operation.finish(std::move(sums)), std::move(result), activation);
}

template <Real T>
Var<T> linear_layer(const Var<T>& x, const Var<T>& weight, const Var<T>& bias,
                    const nn::VarFusion<T>& fusion) {
  check_weight_matrix("linear", weight.shape());
  const Shape shape = layer_shape("linear", x.shape(), weight.shape(1), weight.shape(0));
  if (bias.size() > 0) check_shape("linear", "the bias", bias.shape(), {shape[-1]});
  const auto as_rows = [](const Var<T>& y) {
    return y.rank() == 2 ? y : y.reshape({row_count(y.shape()), y.shape(-1)});
  };
  const Var<T> residual = residual_of("linear", fusion, shape);
  const Var<T> y =
      linear_of_rows(as_rows(x), weight, layer_products<T>(), bias,
                     residual.size() > 0 ? as_rows(residual) : residual, fusion.activation);
  return x.rank() == 2 ? y : y.reshape(shape);
}

}  // namespace detail

namespace nn {

/// x·Wᵀ + bias over the last axis, for (outputs, inputs) weights. An empty bias is zero.
template <class A, class B, class T = detail::VarElement<A, B>>
  requires VarOperands<A, B>
Var<T> linear(A x, B weight, const detail::Parameter<T>& bias = {},
              const VarFusion<std::type_identity_t<T>>& fusion = {}) {
  return detail::linear_layer<T>(detail::as_var<T>(std::move(x)),
                                 detail::as_var<T>(std::move(weight)), bias, fusion);
}

/// The rows of a (count, width) `weight` at `indices`, of which none is negative.
template <Real T, Integer Position>
Var<T> embedding(const Tensor<Position>& indices, const Var<T>& weight) {
  detail::check_weight_matrix("embedding", weight.shape());
  for (const Position index : indices) {
    if (std::cmp_less(+index, 0) || std::cmp_greater_equal(+index, weight.shape(0)))
      detail::fail("embedding: index ", +index, " is not that of one of ", weight.shape(0),
                   " rows");
  }
  return weight[indices];
}

}  // namespace nn
}  // namespace llas
