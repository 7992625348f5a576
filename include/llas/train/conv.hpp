/// @file
/// The modules of convolution and pooling.
#pragma once

#include "llas/autograd/nn/conv.hpp"
#include "llas/train/norms.hpp"

namespace llas::train {

/// Convolution of images, or of rows if the input has three axes.
template <Real T = float>
struct Conv2d {
  /// (outputs, inputs of a group, height, width) in either layout. In memory, it is HWIO.
  Var<T> weight;
  Var<T> bias;              ///< Empty if there is none.
  nn::ConvOptions options;  ///< Their layout is that of the images alone.

  /// A layer to assign to.
  Conv2d() = default;

  /// Uniform within ±1/√(the weights of one output).
  Conv2d(Index inputs, Index outputs, nn::Extent2d kernel, Generator& generator,
         const nn::ConvOptions& given = {}, bool has_bias = true)
      : options(given) {
    detail::check_groups("Conv2d", options.groups, detail::positive("Conv2d", "inputs", inputs));
    detail::check_groups("Conv2d", options.groups, detail::positive("Conv2d", "outputs", outputs));
    const Shape hwio{detail::positive("Conv2d", "the kernel's rows", kernel.height),
                     detail::positive("Conv2d", "the kernel's columns", kernel.width),
                     inputs / options.groups, outputs};
    const Index fan_in = hwio.numel() / outputs;
    weight = Var<T>(detail::initial_weights<T>(hwio, fan_in, generator).permute({3, 2, 0, 1}));
    if (has_bias) bias = Var<T>(detail::initial_weights<T>({outputs}, fan_in, generator));
  }

  /// Names the members.
  void visit(Visitor& member) {
    member("weight", weight);
    member("bias", bias);
  }

  /// A batch of images; or of rows, if the kernel is one pixel high.
  Var<T> operator()(const Input<T>& x, const nn::VarFusion<T>& fusion = {}) const {
    const bool is_row = x.rank() == 3 && weight.rank() == 4 && weight.shape(2) == 1;
    return detail::convolution_layer<T>(x, in_layout(is_row ? weight.squeeze(2) : weight), bias,
                                        options, fusion);
  }

  /// The layer for inference on images, with a copy of the weights.
  [[nodiscard]] nn::Conv2d<T> packed() const {
    return nn::Conv2d<T>(in_layout(weight.value()), bias.value(), options);
  }

  /// The same with `norm`, which follows it, folded in by its running statistics.
  [[nodiscard]] nn::Conv2d<T> packed(const BatchNorm<T>& norm) const {
    detail::check_shape("Conv2d", "the batch norm's weight", norm.weight.shape(),
                        {weight.shape(0)});
    const Tensor<T> scale = norm.weight.value() / sqrt(norm.running_var + norm.options.epsilon);
    const Tensor<T> offset =
        bias.size() > 0 ? bias.value() - norm.running_mean : -norm.running_mean;
    return nn::Conv2d<T>(in_layout(weight.value() * scale.reshape({-1, 1, 1, 1})),
                         offset * scale + norm.bias.value(), options);
  }

 private:
  template <class Array>
  [[nodiscard]] Array in_layout(const Array& filters) const {
    if (options.layout == nn::ImageLayout::nchw) return filters;
    return filters.rank() == 3 ? filters.transpose() : filters.permute({2, 3, 1, 0});
  }
};

/// The largest value in each window.
template <Real T = float>
struct MaxPool2d {
  nn::PoolOptions options;  ///< By default, 2 × 2.

  /// It has no members to name.
  void visit(Visitor& /*member*/) {}

  /// A batch of images or rows.
  Var<T> operator()(const Input<T>& x) const { return nn::max_pool2d<T>(x, options); }
};

/// The mean of each window.
template <Real T = float>
struct AvgPool2d {
  nn::PoolOptions options;  ///< Unlike PyTorch's, a mean leaves out the padding by default.

  /// It has no members to name.
  void visit(Visitor& /*member*/) {}

  /// A batch of images or rows.
  Var<T> operator()(const Input<T>& x) const { return nn::avg_pool2d<T>(x, options); }
};

}  // namespace llas::train
