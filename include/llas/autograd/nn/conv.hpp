/// @file
/// Convolution and pooling on Var.
#pragma once

#include "llas/autograd/nn/activations.hpp"
#include "llas/nn/detail/training/conv.hpp"

namespace llas {
namespace detail {

template <Real T>
Var<T> convolution_layer(const Var<T>& images, const Var<T>& given_filters, const Var<T>& bias,
                         const nn::ConvOptions& given, const nn::VarFusion<T>& fusion) {
  const int rank = given_filters.rank();
  const nn::ConvOptions options = options_for_rank(given, rank);
  const Var<T> filters = as_hwio("conv2d", given_filters, options.layout).contiguous();
  check_groups("conv2d", options.groups, filters.shape(3));
  const Var<T> x =
      convolution_input("conv2d", images, options.layout, rank, filters.shape(2) * options.groups);
  const ConvPasses<T> passes(x.shape(), filters.shape(), options, layer_products<T>());
  Var<T> residual;
  if (fusion.residual != nullptr) {
    const T unread{};
    const Shape shape =
        from_nhwc(wrap(&unread, {}).expand(passes.output_shape()), options.layout, rank).shape();
    residual = as_nhwc("conv2d", residual_of("conv2d", fusion, shape), options.layout).contiguous();
  }

  Operation<T> operation("conv2d");
  const bool needs_both = passes.is_depthwise() && (operation.needs(x) || operation.needs(filters));
  operation.add_joint(
      {&x, &filters, &bias, &residual},
      [passes, input = needs_both ? operation.keep(x) : operation.keep_for(filters, x),
       weights = needs_both ? operation.keep(filters) : operation.keep_for(x, filters)](
          const Tensor<T>& upstream, std::array<bool, 4> wanted) {
        const Tensor<T> g = upstream.contiguous();
        if (!wanted[0] && !wanted[1]) return std::array{Tensor<T>(), Tensor<T>(), g, g};
        const auto [dx, dfilters] =
            passes.backward(tensor_of(*input), tensor_of(*weights), g, wanted[0], wanted[1]);
        return std::array{dx, dfilters, g, g};
      });
  const Activation fused = !operation.has_rules() || is_piecewise_linear(fusion.activation)
                               ? fusion.activation
                               : Activation::none;
  const Tensor<T> result =
      passes.forward(tensor_of(x), tensor_of(filters), tensor_of(bias), tensor_of(residual), fused);
  const Var<T> y = as_activation_of(operation.finish(result), result, fused);
  return from_nhwc(fused == fusion.activation ? y : nn::activate(y, fusion.activation),
                   options.layout, rank);
}

template <TapOp Op, Real T>
Var<T> pooling_layer(const char* layer, const Var<T>& images, const nn::PoolOptions& given) {
  nn::PoolOptions options = options_for_rank(given, images.rank());
  const Var<T> x =
      as_nhwc(layer, images, std::exchange(options.layout, nn::ImageLayout::nhwc)).contiguous();
  const WindowGeometry geometry(layer, x.shape(), options.kernel, options, options.ceil_mode);
  Operation<T> operation(layer);
  Tensor<T> result;
  if constexpr (Op == TapOp::maximum) {
    const auto found = max_pool_forward(geometry, tensor_of(x).data());
    result = found[0];
    operation.add_once(x, [geometry, winners = found[1]](const Tensor<T>& g) {
      return max_pool_backward(geometry, winners.data(), g.contiguous().data());
    });
  } else {
    result = nn::avg_pool2d(tensor_of(x), options);
    operation.add_once(x,
                       [geometry, counts_padding = options.count_include_pad](const Tensor<T>& g) {
                         return avg_pool_backward(geometry, counts_padding, g.contiguous().data());
                       });
  }
  return from_nhwc(operation.finish(result), given.layout, images.rank());
}

}  // namespace detail

namespace nn {

/// As for tensors. Filters that lie in memory as (height, width, inputs, outputs) are not copied.
template <class A, class B, class T = detail::VarElement<A, B>>
  requires VarOperands<A, B>
Var<T> conv2d(A x, B filters, const detail::Parameter<T>& bias = {},
              const ConvOptions& options = {},
              const VarFusion<std::type_identity_t<T>>& fusion = {}) {
  return detail::convolution_layer<T>(detail::as_var<T>(std::move(x)),
                                      detail::as_var<T>(std::move(filters)), bias, options, fusion);
}

/// As for a tensor. The first of equal maxima takes the gradient.
template <Real T>
Var<T> max_pool2d(const Var<T>& x, const PoolOptions& options = {}) {
  return detail::pooling_layer<detail::TapOp::maximum>("max_pool2d", x, options);
}

/// As for a tensor.
template <Real T>
Var<T> avg_pool2d(const Var<T>& x, const PoolOptions& options = {}) {
  return detail::pooling_layer<detail::TapOp::mean>("avg_pool2d", x, options);
}

/// As for a tensor.
template <Real T>
Var<T> global_avg_pool(const Var<T>& x, ImageLayout layout = ImageLayout::nchw) {
  return mean(x, detail::spatial_axes("global_avg_pool", x.shape(), layout), true);
}

/// As for a tensor. Equal maxima share the gradient.
template <Real T>
Var<T> global_max_pool(const Var<T>& x, ImageLayout layout = ImageLayout::nchw) {
  return max(x, detail::spatial_axes("global_max_pool", x.shape(), layout), true);
}

}  // namespace nn
}  // namespace llas
