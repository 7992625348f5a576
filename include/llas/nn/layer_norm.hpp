/// @file
/// Layer and RMS normalisation.
#pragma once

#include "llas/kernels/nn/layers.hpp"
#include "llas/nn/detail/rows.hpp"

namespace llas::detail {

/// Normalisation over the last axis, with a copy of its parameters.
template <Real T>
struct RowNorm {
  const char* name = "layer_norm";
  Tensor<T> weight;
  Tensor<T> bias;
  T epsilon = 0;
  bool centres = true;  ///< Layer normalisation does, and RMS normalisation does not.

  /// For rows of `width`. An empty weight is one, and an empty bias zero.
  static RowNorm make(bool centres, Index width, const Tensor<T>& weight, const Tensor<T>& bias,
                      double epsilon) {
    const char* name = centres ? "layer_norm" : "rms_norm";
    if (!(epsilon >= 0)) fail(name, ": epsilon is ", epsilon);
    return {name, parameters<T>(name, "the weight", weight, width, 1),
            parameters<T>(name, "the bias", bias, width, 0), static_cast<T>(epsilon), centres};
  }

  /// Into `out`, which may be `x`. `scales`, unless it is null, gets an entry for each row.
  Tensor<T> forward(const Tensor<T>& x, Tensor<T> out, RowScale<T>* scales = nullptr) const {
    const Index width = weight.size();
    const Shape shape = layer_shape(name, x.shape(), width, width);
    const Rows<T> rows(x, overlap_partly(x, out));
    const auto normalize = LLAS_DISPATCH(normalize_row<T>);
    const int threads = threads_for(static_cast<double>(x.size()), tuning().grain.math_elements);
    write_rows(name, out, shape, [&](T* to, Index stride) {
      if (x.empty()) return;
      parallel_ranges(x.size() / width, 1, threads, [&](Range part) {
        for (Index row = part.begin; row < part.end; ++row) {
          const RowScale<T> scale =
              normalize(width, rows.tensor.data() + row * rows.stride, weight.data(), bias.data(),
                        epsilon, centres, to + row * stride);
          if (scales != nullptr) scales[row] = scale;
        }
      });
    });
    return out;
  }
};

}  // namespace llas::detail

namespace llas::nn {

/// (x - mean) / √(variance + epsilon) · weight + bias over the last axis.
template <Real T = float>
class LayerNorm {
 public:
  /// A layer of width 0.
  LayerNorm() = default;

  /// From vectors as long as the last axis. An empty bias is zero.
  explicit LayerNorm(const Tensor<T>& weight, const Tensor<T>& bias = {}, double epsilon = 1e-5)
      : norm_(detail::RowNorm<T>::make(true, weight.size(), weight, bias, epsilon)) {}

  /// A new tensor of the shape of `x`.
  Tensor<T> operator()(const Tensor<T>& x) const { return norm_.forward(x, empty<T>(x.shape())); }

  /// The same, into `out`, which may be `x`.
  void forward(const Tensor<T>& x, Tensor<T> out) const { norm_.forward(x, std::move(out)); }

 private:
  detail::RowNorm<T> norm_;
};

/// Layer normalisation over the last axis. An empty weight is one, and an empty bias zero.
template <Real T>
Tensor<T> layer_norm(const Tensor<T>& x, const Tensor<T>& weight = {}, const Tensor<T>& bias = {},
                     double epsilon = 1e-5) {
  const Index width = x.shape(detail::checked_axis("layer_norm", -1, x.rank()));
  return detail::RowNorm<T>::make(true, width, weight, bias, epsilon)
      .forward(x, empty<T>(x.shape()));
}

/// x / √(mean(x²) + epsilon) · weight over the last axis. An empty weight is one.
template <Real T>
Tensor<T> rms_norm(const Tensor<T>& x, const Tensor<T>& weight = {},
                   double epsilon = std::numeric_limits<T>::epsilon()) {
  const Index width = x.shape(detail::checked_axis("rms_norm", -1, x.rank()));
  return detail::RowNorm<T>::make(false, width, weight, {}, epsilon)
      .forward(x, empty<T>(x.shape()));
}

}  // namespace llas::nn
