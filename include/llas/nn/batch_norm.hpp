/// @file
/// Batch normalisation with known statistics.
#pragma once

#include "llas/nn/window.hpp"
#include "llas/ops/elementwise/arithmetic.hpp"
#include "llas/ops/elementwise/power.hpp"

namespace llas::nn {

/// (x - mean) / √(variance + epsilon) · weight + bias, with one of each for a channel.
template <Real T>
Tensor<T> batch_norm(const Tensor<T>& x, const Tensor<T>& weight, const Tensor<T>& bias,
                     const Tensor<T>& mean, const Tensor<T>& variance, double epsilon = 1e-5,
                     ImageLayout layout = ImageLayout::nchw) {
  if (!(epsilon >= 0)) detail::fail("batch_norm: epsilon is ", epsilon);
  const int spatial = detail::spatial_axes("batch_norm", x.shape(), layout).rank();
  Shape shape{x.shape(layout == ImageLayout::nchw ? 1 : -1)};
  for (const Tensor<T>* vector : {&weight, &bias, &mean, &variance}) {
    detail::check_shape("batch_norm", "a parameter", vector->shape(), shape);
  }
  while (layout == ImageLayout::nchw && shape.rank() <= spatial) shape.push_back(1);
  Tensor<T> out = x - mean.reshape(shape);
  return out.mul_((weight / sqrt(variance + epsilon)).reshape(shape)).add_(bias.reshape(shape));
}

}  // namespace llas::nn
