/// @file
/// Layer, RMS, group and batch normalisation on Var.
#pragma once

#include "llas/autograd/detail/draws.hpp"
#include "llas/autograd/nn/activations.hpp"
#include "llas/nn/conv.hpp"
#include "llas/nn/detail/training/channel_norm.hpp"
#include "llas/nn/detail/training/row_norm.hpp"

namespace llas {
namespace nn {

/// Each channel's estimates over the batches so far. The tensors share the caller's data.
template <Real T>
struct RunningStatistics {
  Tensor<T> mean;      ///< Both may be empty in training.
  Tensor<T> variance;  ///< Unbiased.
};

/// The options of batch normalisation on Var.
struct BatchNormOptions {
  double momentum = 0.1;  ///< A batch's share in the running statistics.
  double epsilon = 1e-5;  ///< Is added to the variance.
  bool training = true;   ///< Whether to use the batch's statistics, and update the running ones.
  ImageLayout layout = ImageLayout::nchw;  ///< Whether the channels are axis 1 or the last.
};

}  // namespace nn

namespace detail {

template <Real T>
Var<T> row_norm_layer(bool centres, const Var<T>& x, const Var<T>& weight, const Var<T>& bias,
                      double epsilon) {
  const Index width = x.shape(checked_axis(centres ? "layer_norm" : "rms_norm", -1, x.rank()));
  const auto norm = RowNorm<T>::make(centres, width, tensor_of(weight), tensor_of(bias), epsilon);
  std::vector<RowScale<T>> scales(row_count(x.shape()));
  Tensor<T> result = norm.forward(tensor_of(x), empty<T>(x.shape()), scales.data());
  Operation<T> operation(norm.name);
  if (operation.needs(x) || operation.needs(weight) || operation.needs(bias)) {
    operation.add_joint(
        {&x, &weight, &bias},
        [norm, scales = std::move(scales), rows = operation.keep(x),
         weights = operation.keep(weight)](Tensor<T> g, std::array<bool, 3> /*wanted*/) {
          weights.check();
          return row_norm_backward(norm, tensor_of(*rows), scales.data(), writable(std::move(g)));
        });
  }
  return operation.finish(std::move(result));
}

/// Moves a batch's channels to the last axis, and back.
struct ChannelOrder {
  Axes to_last;
  Axes from_last;

  ChannelOrder(const char* layer, const Shape& shape, nn::ImageLayout layout)
      : to_last(all_axes(shape.rank())), from_last(to_last) {
    if (shape.rank() < 2) fail(layer, ": shape ", shape, " has no channels");
    if (layout == nn::ImageLayout::nhwc) return;
    to_last.erase(1);
    to_last.push_back(1);
    from_last = inverse_order(to_last);
  }
};

/// Normalises the dense `x`, whose channels are last, by statistics that `norm` already has.
template <Real T>
Var<T> channel_norm_layer(const char* layer, ChannelNorm<T>& norm, const ChannelOrder& order,
                          const Var<T>& x, const Var<T>& weight, const Var<T>& bias,
                          const nn::VarFusion<T>& fusion) {
  Var<T> residual = residual_of(layer, fusion, tensor_of(x).permute(order.from_last).shape());
  if (residual.size() > 0) residual = residual.permute(order.to_last).contiguous();
  const bool fuses = fusion.activation == Activation::relu;
  Tensor<T> result = empty<T>(x.shape());
  norm.forward(tensor_of(x).data(),
               parameters<T>(layer, "the bias", tensor_of(bias), x.shape(-1), 0).data(),
               residual.size() > 0 ? tensor_of(residual).data() : nullptr, fuses, result.data());
  Operation<T> operation(layer);
  if (operation.needs(x) || operation.needs(weight) || operation.needs(bias) ||
      operation.needs(residual)) {
    operation.add_joint({&x, &weight, &bias, &residual},
                        [norm, input = operation.keep(x), weights = operation.keep(weight)](
                            Tensor<T> g, std::array<bool, 4> wanted) {
                          weights.check();
                          g = g.contiguous();
                          Tensor<T> dx = !wanted[0]  ? Tensor<T>()
                                         : wanted[3] ? empty<T>(g.shape())
                                                     : room_for_result(g);
                          const auto [dweight, dbias] = norm.backward(
                              tensor_of(*input).data(), g.data(), wanted[0] ? dx.data() : nullptr);
                          return std::array{dx, dweight, dbias, g};
                        });
  }
  const Var<T> y = operation.finish(result);
  if (norm.has_gate()) return y.permute(order.from_last);
  return (fuses ? as_activation_of(y, result, Activation::relu)
                : nn::activate(y, fusion.activation))
      .permute(order.from_last);
}

}  // namespace detail

namespace nn {

/// As for tensors.
template <Real T>
Var<T> layer_norm(const Var<T>& x, const detail::Parameter<T>& weight = {},
                  const detail::Parameter<T>& bias = {}, double epsilon = 1e-5) {
  return detail::row_norm_layer<T>(true, x, weight, bias, epsilon);
}

/// As for tensors.
template <Real T>
Var<T> rms_norm(const Var<T>& x, const detail::Parameter<T>& weight = {},
                double epsilon = std::numeric_limits<T>::epsilon()) {
  return detail::row_norm_layer<T>(false, x, weight, {}, epsilon);
}

/// Normalises each group of channels of each sample of (samples, channels, ...), and then gives
/// each channel its weight and bias. An empty weight is one, and an empty bias zero.
template <Real T>
Var<T> group_norm(const Var<T>& x, Index groups, const detail::Parameter<T>& weight = {},
                  const detail::Parameter<T>& bias = {}, double epsilon = 1e-5,
                  const VarFusion<std::type_identity_t<T>>& fusion = {}) {
  constexpr const char* layer = "group_norm";
  const detail::ChannelOrder order(layer, x.shape(), ImageLayout::nchw);
  const Index channels = x.shape(1);
  detail::check_groups(layer, groups, channels);
  const Var<T> dense = x.permute(order.to_last).contiguous();
  detail::ChannelNorm<T> norm(
      layer, x.shape(0), x.size() / detail::at_least(x.shape(0) * channels, 1), groups,
      detail::parameters<T>(layer, "the weight", detail::tensor_of<T>(weight), channels, 1),
      epsilon);
  norm.measure(detail::tensor_of(dense).data());
  return detail::channel_norm_layer<T>(layer, norm, order, dense, weight, bias, fusion);
}

/// Normalises each channel over the whole batch. An empty weight is one, and an empty bias zero.
template <Real T>
Var<T> batch_norm(const Var<T>& x, const detail::Parameter<T>& weight,
                  const detail::Parameter<T>& bias,
                  RunningStatistics<std::type_identity_t<T>> running,
                  const BatchNormOptions& options = {},
                  const VarFusion<std::type_identity_t<T>>& fusion = {}) {
  constexpr const char* layer = "batch_norm";
  const detail::ChannelOrder order(layer, x.shape(), options.layout);
  const Var<T> dense = x.permute(order.to_last).contiguous();
  const Index channels = dense.shape(-1);
  const Index rows = detail::row_count(dense.shape());
  const bool has_running = !options.training || !running.mean.empty() || !running.variance.empty();
  if (has_running) {
    detail::check_shape(layer, "the running mean", running.mean.shape(), {channels});
    detail::check_shape(layer, "the running variance", running.variance.shape(), {channels});
  }
  if (!(options.momentum >= 0 && options.momentum <= 1))
    detail::fail(layer, ": the momentum is ", options.momentum);
  if (options.training && rows == 1)
    detail::fail(layer, ": shape ", x.shape(),
                 " has one value for each channel, which is too few to train on");
  const bool updates =
      options.training && has_running && rows > 0 && !detail::Draws::is_replaying();
  if (updates) {
    detail::check_writable(layer, detail::loop_operand(running.mean));
    detail::check_writable(layer, detail::loop_operand(running.variance));
  }

  detail::ChannelNorm<T> norm(
      layer, 1, rows, channels,
      detail::parameters<T>(layer, "the weight", detail::tensor_of<T>(weight), channels, 1),
      options.epsilon);
  if (options.training) norm.measure(detail::tensor_of(dense).data());
  for (Index c = 0; !options.training && c < channels; ++c)
    norm.statistics[c] = {running.mean(c), running.variance(c)};
  Var<T> y = detail::channel_norm_layer<T>(layer, norm, order, dense, weight, bias, fusion);
  for (Index c = 0; updates && c < channels; ++c) {
    const auto blend = [&](T& estimate, double value) {
      estimate = static_cast<T>((1 - options.momentum) * estimate + options.momentum * value);
    };
    blend(running.mean(c), norm.statistics[c].mean);
    blend(running.variance(c),
          norm.statistics[c].variance * static_cast<double>(rows) / static_cast<double>(rows - 1));
  }
  return y;
}

}  // namespace nn
}  // namespace llas
