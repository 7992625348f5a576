/// @file
/// The Vision Transformer, composed from llas's layers.
#pragma once

#include <optional>

#include "vit/checkpoint.hpp"
#include "vit/profile.hpp"

namespace vit {

using Linear = llas::nn::Linear<float>;
using LayerNorm = llas::nn::LayerNorm<float>;

/// One caller's activations. They are kept, so that a warm pass allocates nothing large.
struct Workspace {
  Tensor tokens;
  Tensor normed;
  Tensor queries;
  Tensor keys;
  Tensor values;
  Tensor hidden;
  Tensor gates;
  Profile profile;
};

struct Block {
  LayerNorm norm1;
  Linear query;
  Linear key;
  Linear value;
  Linear projection;
  LayerNorm norm2;
  std::optional<Linear> gate;
  Linear fc1;
  Linear fc2;
};

/// One row for each image.
struct Outputs {
  Tensor features;
  Tensor logits;     ///< Empty without a head.
  Tensor attention;  ///< If asked for: the last block's weights on each token, averaged over heads.
};

/// Several threads may run one model, each with a Workspace of its own.
struct Model {
  Architecture architecture;
  Tensor prefix;     ///< The class, distillation and register tokens, with their positions added.
  Tensor positions;  ///< Of the patches.
  llas::nn::PatchEmbedding<float> embedding;
  std::optional<LayerNorm> pre_norm;
  std::vector<Block> blocks;
  std::optional<LayerNorm> norm;
  std::optional<LayerNorm> pooled_norm;
  std::optional<Linear> pooler;
  std::optional<Linear> head;
  std::optional<Linear> distillation_head;

  /// Runs (images, 3, height, width) pixels.
  Outputs forward(const Tensor& pixels, Workspace& work, bool with_attention = false) const;
};

/// Reads and packs the weights; the model needs no file after that. Throws if a tensor is missing,
/// left over or of the wrong shape.
Model build_model(const Checkpoint& checkpoint, llas::Precision precision);

}  // namespace vit
