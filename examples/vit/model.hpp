/// @file
/// The Vision Transformer for inference, composed from llas's packed layers.
#pragma once

#include <optional>

#include "vit/structure.hpp"

namespace vit {

/// They work in the workspace's buffers, and add their residuals in place.
struct PackedLayers {
  using Value = Tensor;
  using Linear = llas::nn::Linear<float>;
  using LayerNorm = llas::nn::LayerNorm<float>;

  static Tensor apply(const Linear& layer, const Tensor& x, Tensor& buffer,
                      llas::Activation activation = llas::Activation::none);
  static Tensor apply(const LayerNorm& layer, const Tensor& x, Tensor& buffer);
  static Tensor attend(const Tensor& q, const Tensor& k, const Tensor& v, Index heads,
                       Tensor& buffer, Tensor* weights);
  static Tensor add(Tensor x, const Linear& layer, const Tensor& y);
  static Tensor multiply(Tensor x, const Tensor& y);
};

/// One row for each image.
struct Outputs {
  Tensor features;
  Tensor logits;     ///< Empty without a classifier.
  Tensor attention;  ///< If asked for: the last block's weights on each token, averaged over heads.
};

/// Several threads may run one model, each with a Workspace of its own.
struct Model {
  Architecture architecture;
  Tensor prefix;     ///< The class, distillation and register tokens, with their positions added.
  Tensor positions;  ///< Of the patches.
  llas::nn::PatchEmbedding<float> embedding;
  std::optional<PackedLayers::LayerNorm> pre_norm;
  std::vector<Block<PackedLayers>> blocks;
  Head<PackedLayers> head;

  /// The number of tokens for each image.
  [[nodiscard]] Index tokens() const { return prefix.shape(0) + positions.shape(0); }

  /// Runs (images, 3, height, width) pixels.
  Outputs forward(const Tensor& pixels, Workspace& work, bool with_attention = false) const;

  /// The first `kept` tokens as they leave the last block. They lie in the workspace.
  Tensor encode(const Tensor& pixels, Index kept, Workspace& work,
                Tensor* attention = nullptr) const;
};

/// Reads and packs the weights; the model needs no file after that. Throws if a tensor is missing,
/// left over or of the wrong shape.
Model build_model(const Checkpoint& checkpoint, llas::Precision precision);

}  // namespace vit
