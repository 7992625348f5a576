/// @file
/// The modules that normalise. Their weights start as one, and their biases as zero.
#pragma once

#include "llas/autograd/nn/norms.hpp"
#include "llas/ops/make/make.hpp"
#include "llas/train/linear.hpp"

namespace llas::train {

/// Layer normalisation over the last axis.
template <Real T = float>
struct LayerNorm {
  Var<T> weight;          ///< (width)
  Var<T> bias;            ///< Empty if there is none.
  double epsilon = 1e-5;  ///< Is added to the variance.

  /// Without parameters.
  LayerNorm() = default;

  /// For a last axis of that extent.
  LayerNorm(Index width, double added = 1e-5)
      : LayerNorm(ones<T>({detail::positive("LayerNorm", "elements", width)}), zeros<T>({width}),
                  added) {}

  /// Shares the data of the tensors.
  LayerNorm(Tensor<T> weights, Tensor<T> biases, double added = 1e-5)
      : weight(std::move(weights)), bias(detail::parameter_of(std::move(biases))), epsilon(added) {
    detail::check_shape("LayerNorm", "the weight", weight.shape(), {weight.size()});
    if (bias.size() > 0) detail::check_shape("LayerNorm", "the bias", bias.shape(), weight.shape());
  }

  /// Names the members.
  void visit(Visitor& member) {
    member("weight", weight);
    member("bias", bias);
  }

  /// (..., width)
  Var<T> operator()(const Input<T>& x) const { return nn::layer_norm<T>(x, weight, bias, epsilon); }

  /// The layer for inference, with a copy of the weights.
  [[nodiscard]] nn::LayerNorm<T> packed() const {
    return nn::LayerNorm<T>(weight.value(), bias.value(), epsilon);
  }
};

/// RMS normalisation over the last axis. For inference, nn::rms_norm takes tensors.
template <Real T = float>
struct RmsNorm {
  Var<T> weight;                                       ///< (width)
  double epsilon = std::numeric_limits<T>::epsilon();  ///< Is added to the mean square.

  /// Without parameters.
  RmsNorm() = default;

  /// For a last axis of that extent.
  RmsNorm(Index width, double added = std::numeric_limits<T>::epsilon())
      : weight(ones<T>({detail::positive("RmsNorm", "elements", width)})), epsilon(added) {}

  /// Names the members.
  void visit(Visitor& member) { member("weight", weight); }

  /// (..., width)
  Var<T> operator()(const Input<T>& x) const { return nn::rms_norm<T>(x, weight, epsilon); }
};

/// Normalisation of each sample's groups of channels.
template <Real T = float>
struct GroupNorm {
  Index groups = 1;       ///< They share the channels equally.
  Var<T> weight;          ///< (channels)
  Var<T> bias;            ///< (channels)
  double epsilon = 1e-5;  ///< Is added to the variance.

  /// One group, without parameters.
  GroupNorm() = default;

  /// `count` groups of `channels` in all.
  GroupNorm(Index count, Index channels, double added = 1e-5)
      : groups(count),
        weight(ones<T>({detail::positive("GroupNorm", "channels", channels)})),
        bias(zeros<T>({channels})),
        epsilon(added) {
    detail::check_groups("GroupNorm", groups, channels);
  }

  /// Names the members.
  void visit(Visitor& member) {
    member("weight", weight);
    member("bias", bias);
  }

  /// (samples, channels, ...)
  Var<T> operator()(const Input<T>& x, const nn::VarFusion<T>& fusion = {}) const {
    return nn::group_norm<T>(x, groups, weight, bias, epsilon, fusion);
  }
};

/// Normalisation of each channel over a batch.
template <Real T = float>
struct BatchNorm {
  Var<T> weight;           ///< (channels)
  Var<T> bias;             ///< (channels)
  Tensor<T> running_mean;  ///< Each call updates it while the module is training.
  Tensor<T> running_var;   ///< Likewise.
  mutable Tensor<Index> num_batches_tracked;  ///< The number of such calls, of rank 0.
  nn::BatchNormOptions options;               ///< set_training() sets their `training`.

  /// A layer to assign to.
  BatchNorm() = default;

  /// For that many channels.
  BatchNorm(Index channels, const nn::BatchNormOptions& given = {})
      : weight(ones<T>({detail::positive("BatchNorm", "channels", channels)})),
        bias(zeros<T>({channels})),
        running_mean(zeros<T>({channels})),
        running_var(ones<T>({channels})),
        num_batches_tracked(Shape{}),
        options(given) {}

  /// Names the members.
  void visit(Visitor& member) {
    member("weight", weight);
    member("bias", bias);
    member("running_mean", running_mean);
    member("running_var", running_var);
    member("num_batches_tracked", num_batches_tracked);
    member.training(options.training);
  }

  /// (samples, channels, ...)
  Var<T> operator()(const Input<T>& x, const nn::VarFusion<T>& fusion = {}) const {
    Var<T> y = nn::batch_norm<T>(x, weight, bias, {running_mean, running_var}, options, fusion);
    if (options.training && !num_batches_tracked.empty() && !detail::Draws::is_replaying())
      ++*num_batches_tracked.data();
    return y;
  }
};

}  // namespace llas::train
