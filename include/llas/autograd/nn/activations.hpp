/// @file
/// Activation functions on Var, alone or fused into a layer.
#pragma once

#include "llas/autograd/reduce.hpp"
#include "llas/kernels/train/slopes.hpp"
#include "llas/nn/activations.hpp"
#include "llas/nn/detail/rows.hpp"

namespace llas {
namespace nn {

/// What a layer on Vars does to its result while that is in cache: activation(result + residual).
template <Real T>
struct VarFusion {
  const Var<T>* residual = nullptr;          ///< Of the output's shape.
  Activation activation = Activation::none;  ///< Applied last.
};

}  // namespace nn

namespace detail {

/// A parameter for a Var or a tensor, from which T is not deduced.
template <Real T>
using Parameter = std::type_identity_t<VarOrTensor<T>>;

/// The fusion's residual, or an empty constant.
template <Real T>
Var<T> residual_of(const char* layer, const nn::VarFusion<T>& fusion, const Shape& shape) {
  if (fusion.residual == nullptr) return {};
  check_shape(layer, "the residual", fusion.residual->shape(), shape);
  return *fusion.residual;
}

/// The slope of such an activation can be told from its result, so its argument need not be kept.
constexpr bool is_piecewise_linear(Activation kind) {
  return kind == Activation::none || kind == Activation::relu || kind == Activation::relu6;
}

constexpr const char* name_of(Activation kind) {
  constexpr const char* names[] = {"none",       "relu", "gelu",  "gelu_tanh",
                                   "quick_gelu", "silu", "relu6", "hard_swish"};
  return names[static_cast<int>(kind)];
}

/// A dense tensor for the result of an element-wise kernel on the dense `x`: `x` itself if it is
/// dying.
template <Real T>
Tensor<T> room_for_result(const Tensor<T>& x) {
  return storage_if_sole<T>(x) ? x : empty<T>(x.shape());
}

/// `gradient` times the activation's slopes at the dense `points`.
template <Real T>
Var<T> times_slopes(Var<T> gradient, const Tensor<T>& points, Activation kind) {
  Operation<T> operation(name_of(kind));
  if (!is_piecewise_linear(kind)) operation.refuse_second_derivative(name_of(kind));
  operation.add(gradient,
                [points, kind](Var<T> g) { return times_slopes(std::move(g), points, kind); });
  const Tensor<T> factors = release(gradient).contiguous();
  Tensor<T> out = room_for_result(factors);
  const auto kernel = for_activation(
      kind, []<Activation Kind> { return LLAS_DISPATCH(multiply_by_slopes<Kind, T>); });
  const int threads = threads_for(static_cast<double>(out.size()), tuning().grain.math_elements);
  parallel_ranges(out.size(), 64, threads, [&](Range part) {
    kernel(part.size(), factors.data() + part.begin, points.data() + part.begin,
           out.data() + part.begin);
  });
  return operation.finish(std::move(out));
}

/// The dense `result` as the activation of `argument`, whose value is not read if the activation is
/// piecewise linear. A fused layer's own rule therefore knows nothing of its activation.
template <Real T>
Var<T> as_activation_of(const Var<T>& argument, Tensor<T> result, Activation kind) {
  if (kind == Activation::none) return argument;
  Operation<T> operation(name_of(kind));
  if (operation.needs(argument)) {
    operation.add_input(VarAccess::node(argument));
    operation.add_rule(
        [kind, points = operation.keep(is_piecewise_linear(kind) ? constant(result) : argument)](
            Backward<T>& pass) {
          pass.gradients[0] = times_slopes(std::move(pass.upstream), tensor_of(*points), kind);
        });
  }
  return operation.finish(std::move(result));
}

/// An element-wise `function` of a dense Var. Images keep their channels last.
template <Real T>
Var<T> in_memory_order(Var<T> x, const std::invocable<Var<T>> auto& function) {
  const bool permutes = is_channels_last(tensor_of(x));
  x = permutes ? x.permute({0, 2, 3, 1}) : tensor_of(x).is_contiguous() ? x : x.contiguous();
  const Var<T> y = function(std::move(x));
  return permutes ? y.permute({0, 3, 1, 2}) : y;
}

}  // namespace detail

namespace nn {

/// Any Activation.
template <Real T>
Var<T> activate(Var<T> x, Activation activation) {
  if (activation == Activation::none) return x;
  return detail::in_memory_order(std::move(x), [activation](Var<T> dense) {
    const bool keeps_argument =
        detail::Operation<T>::needs(dense) && !detail::is_piecewise_linear(activation);
    Tensor<T> result =
        activate(keeps_argument ? detail::tensor_of(dense) : detail::release(dense), activation);
    return detail::as_activation_of(dense, std::move(result), activation);
  });
}

/// As for a tensor.
template <Real T>
Var<T> relu(Var<T> x) {
  return activate(std::move(x), Activation::relu);
}

/// As for a tensor.
template <Real T>
Var<T> gelu(Var<T> x) {
  return activate(std::move(x), Activation::gelu);
}

/// As for a tensor.
template <Real T>
Var<T> gelu_tanh(Var<T> x) {
  return activate(std::move(x), Activation::gelu_tanh);
}

/// As for a tensor.
template <Real T>
Var<T> quick_gelu(Var<T> x) {
  return activate(std::move(x), Activation::quick_gelu);
}

/// As for a tensor.
template <Real T>
Var<T> silu(Var<T> x) {
  return activate(std::move(x), Activation::silu);
}

using llas::softmax;

}  // namespace nn
}  // namespace llas
