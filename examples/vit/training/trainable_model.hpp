/// @file
/// A Vision Transformer whose later blocks, or all of it, can be trained.
#pragma once

#include <llas/train.hpp>
#include <map>
#include <optional>
#include <string>

#include "vit/model.hpp"

namespace vit {

using Var = llas::Var<float>;

/// Their results are recorded for the backward pass, so they use no buffers.
struct TrainedLayers {
  using Value = Var;
  using LayerNorm = llas::train::LayerNorm<float>;

  struct Linear {
    Var weight;
    Var bias;
    Var scale;  ///< Not folded into the weights, as that would change the size of their steps.

    Var operator()(const Var& x) const { return llas::nn::linear(x, weight, bias); }
  };

  static Var apply(const Linear& layer, const Var& x, Tensor& /*buffer*/,
                   llas::Activation activation = llas::Activation::none) {
    return llas::nn::linear(x, layer.weight, layer.bias, {.activation = activation});
  }
  static Var apply(const LayerNorm& layer, const Var& x, Tensor& /*buffer*/) { return layer(x); }
  static Var attend(const Var& q, const Var& k, const Var& v, Index heads, Tensor& /*buffer*/,
                    Tensor* /*weights*/) {
    return llas::nn::multi_head_attention(q, k, v, heads);
  }
  static Var add(const Var& x, const Linear& layer, const Var& y) {
    if (layer.scale.size() > 0) return x + layer(y) * layer.scale;
    return llas::nn::linear(y, layer.weight, layer.bias, {.residual = &x});
  }
  static Var multiply(const Var& x, const Var& y) { return x * y; }
};

/// The trained tensors of a checkpoint, by name. Each is read when it is first asked for.
class Parameters {
 public:
  explicit Parameters(const Checkpoint& checkpoint) : checkpoint_(checkpoint) {}

  /// Empty if there is none.
  Var operator[](const std::string& name);
  Var add(const std::string& name, const Tensor& values);

  TrainedLayers::Linear linear(const std::string& name, Index outputs, Index inputs,
                               const std::string& scale_name = "");
  TrainedLayers::LayerNorm norm(const std::string& name);

  void visit(llas::train::Visitor& member);
  [[nodiscard]] Weights values() const;

 private:
  const Checkpoint& checkpoint_;
  std::map<std::string, Var> by_name_;
};

/// What comes before the blocks.
class TrainedEmbedding {
 public:
  TrainedEmbedding(const Checkpoint& checkpoint, Parameters& parameters);

  /// From (images, 3, height, width) to (images, tokens, width).
  Var operator()(const Tensor& pixels) const;

 private:
  Shape grid_;
  Var filters_;
  Var bias_;
  std::vector<Var> prefix_;
  Var positions_;
  Index prefix_positions_;
  Tensor resizing_;  ///< The matrix of fit_positions(), where that changes anything.
  std::optional<TrainedLayers::LayerNorm> pre_norm_;
};

class TrainableModel {
 public:
  /// The first `frozen` blocks and, unless that is 0, the embedding stay as they are: they run as
  /// packed layers and leave no record. A checkpoint without a classifier gets one of zeros, for
  /// its labels. The checkpoint must outlive the model.
  TrainableModel(const Checkpoint& checkpoint, Index frozen, llas::Precision precision);

  Head<TrainedLayers>::Result operator()(const Tensor& pixels);

  [[nodiscard]] Index tokens() const { return frozen_.tokens(); }
  Parameters& parameters() { return parameters_; }

 private:
  Parameters parameters_;
  Model frozen_;
  std::optional<TrainedEmbedding> embedding_;
  std::vector<Block<TrainedLayers>> blocks_;
  Head<TrainedLayers> head_;
  Workspace work_;
};

}  // namespace vit
