/// @file
/// Layer normalisation.
#pragma once

#include "llas/kernels/nn/layers.hpp"
#include "llas/nn/detail/rows.hpp"

namespace llas::nn {

/// (x - mean) / √(variance + epsilon) · weight + bias over the last axis.
template <Real T = float>
class LayerNorm {
 public:
  /// A layer of width 0.
  LayerNorm() = default;

  /// From vectors as long as the last axis. An empty bias is zero.
  explicit LayerNorm(const Tensor<T>& weight, const Tensor<T>& bias = {}, double epsilon = 1e-5)
      : weight_(detail::parameters<T>("layer_norm", "the weight", weight, weight.size(), 1)),
        bias_(detail::parameters<T>("layer_norm", "the bias", bias, weight.size(), 0)),
        epsilon_(static_cast<T>(epsilon)) {
    if (!(epsilon >= 0)) detail::fail("layer_norm: epsilon is ", epsilon);
  }

  /// A new tensor of the shape of `x`.
  Tensor<T> operator()(const Tensor<T>& x) const {
    Tensor<T> out = empty<T>(x.shape());
    forward(x, out);
    return out;
  }

  /// The same, into `out`, which may be `x`.
  void forward(const Tensor<T>& x, Tensor<T> out) const {
    const Index width = weight_.size();
    const Shape shape = detail::layer_shape("layer_norm", x.shape(), width, width);
    const detail::Rows<T> rows(x, detail::overlap_partly(x, out));
    const auto normalize = LLAS_DISPATCH(normalize_row<T>);
    const int threads =
        detail::threads_for(static_cast<double>(x.size()), detail::tuning().grain.math_elements);
    detail::write_rows("layer_norm", out, shape, [&](T* to, Index stride) {
      if (x.empty()) return;
      detail::parallel_ranges(x.size() / width, 1, threads, [&](detail::Range part) {
        for (Index row = part.begin; row < part.end; ++row) {
          normalize(width, rows.tensor.data() + row * rows.stride, weight_.data(), bias_.data(),
                    epsilon_, to + row * stride);
        }
      });
    });
  }

 private:
  Tensor<T> weight_;
  Tensor<T> bias_;
  T epsilon_ = 0;
};

/// Layer normalisation over the last axis. An empty weight is one, and an empty bias zero.
template <Real T>
Tensor<T> layer_norm(const Tensor<T>& x, const Tensor<T>& weight = {}, const Tensor<T>& bias = {},
                     double epsilon = 1e-5) {
  detail::checked_axis("layer_norm", -1, x.rank());
  return LayerNorm<T>(detail::parameters<T>("layer_norm", "the weight", weight, x.shape(-1), 1),
                      bias, epsilon)(x);
}

}  // namespace llas::nn
