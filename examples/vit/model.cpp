// The forward pass of "An Image is Worth 16x16 Words" (Dosovitskiy et al., 2021).
#include "vit/model.hpp"

namespace vit {
namespace {

/// A tensor of that shape in `buffer`, which only ever grows.
Tensor room(Tensor& buffer, const Shape& shape) {
  if (buffer.size() < shape.numel()) buffer = llas::empty({shape.numel()});
  return buffer.slice(0, 0, shape.numel()).reshape(shape);
}

/// Applies a linear layer, into `buffer`.
Tensor apply(const Linear& layer, const Tensor& x, Tensor& buffer,
             llas::Activation activation = llas::Activation::none) {
  Tensor out = room(buffer, {x.shape(0), x.shape(1), layer.outputs()});
  layer.forward(x, out, {.activation = activation});
  return out;
}

/// Applies a layer norm, into `buffer`.
Tensor apply(const LayerNorm& layer, const Tensor& x, Tensor& buffer) {
  Tensor out = room(buffer, x.shape());
  layer.forward(x, out);
  return out;
}

/// Updates the first `kept` tokens in place, and gives them. All tokens serve as keys and values.
Tensor run_block(const Block& block, const Architecture& architecture, const Tensor& tokens,
                 Index kept, Workspace& work, Tensor* attention) {
  Tensor x = tokens.slice(1, 0, kept);
  Tensor y = apply(block.norm1, tokens, work.normed);
  work.profile.book("layer norm");
  const Tensor q = apply(block.query, y.slice(1, 0, kept), work.queries);
  const Tensor k = apply(block.key, y, work.keys);
  const Tensor v = apply(block.value, y, work.values);
  work.profile.book("query, key, value");
  y = room(work.normed, x.shape());
  llas::nn::multi_head_attention(q, k, v, architecture.heads, y, {.weights = attention});
  work.profile.book("attention");
  block.projection.forward(y, x, {.residual = &x});
  work.profile.book("projection");

  y = apply(block.norm2, x, work.normed);
  work.profile.book("layer norm");
  if (block.gate) {
    y = apply(*block.gate, y, work.gates, architecture.activation) *=
        apply(block.fc1, y, work.hidden);
  } else {
    y = apply(block.fc1, y, work.hidden, architecture.activation);
  }
  block.fc2.forward(y, x, {.residual = &x});
  work.profile.book("MLP");
  return x;
}

/// The leading tokens that the outputs depend on. The last block computes no others.
Index tokens_read(const Model& model, Index tokens) {
  const Pooling pooling = model.architecture.pooling;
  if (pooling == Pooling::patch_mean || pooling == Pooling::class_and_mean) return tokens;
  return pooling == Pooling::token_pair || model.distillation_head ? 2 : 1;
}

void pool_and_classify(const Model& model, const Tensor& x, Outputs& outputs) {
  const Pooling pooling = model.architecture.pooling;
  const auto patch_mean = [&] { return llas::mean(x.slice(1, model.prefix.shape(0)), 1); };
  Tensor features = pooling == Pooling::patch_mean   ? patch_mean()
                    : pooling == Pooling::token_pair ? llas::mean(x, 1)
                                                     : x.select(1, 0).clone();
  if (model.pooled_norm) features = (*model.pooled_norm)(features);
  outputs.features = model.pooler ? llas::tanh((*model.pooler)(features)) : features;
  if (!model.head) return;
  if (model.distillation_head) {
    outputs.logits =
        ((*model.head)(x.select(1, 0)) + (*model.distillation_head)(x.select(1, 1))) / 2;
  } else if (pooling == Pooling::class_and_mean) {
    outputs.logits = (*model.head)(llas::concat({features, patch_mean()}, 1));
  } else {
    outputs.logits = (*model.head)(features);
  }
}

}  // namespace

Outputs Model::forward(const Tensor& pixels, Workspace& work, bool with_attention) const {
  work.profile.start();
  const Index leading = prefix.shape(0);
  const Index tokens = leading + positions.shape(0);
  Tensor x = room(work.tokens, {pixels.shape(0), tokens, architecture.width});
  x.slice(1, 0, leading).copy_(prefix);
  embedding.forward(pixels, x.slice(1, leading), &positions);
  if (pre_norm) pre_norm->forward(x, x);
  work.profile.book("patch embedding");

  Tensor weights;
  for (const Block& block : blocks) {
    const bool last = &block == &blocks.back();
    x = run_block(block, architecture, x, last ? tokens_read(*this, tokens) : tokens, work,
                  last && with_attention ? &weights : nullptr);
  }

  Outputs outputs;
  if (with_attention) {  // without a class token, all tokens vote
    outputs.attention = llas::mean(leading > 0 ? weights.slice(2, 0, 1) : weights, {1, 2});
  }
  if (norm) norm->forward(x, x);
  pool_and_classify(*this, x, outputs);
  work.profile.book("head");
  return outputs;
}

}  // namespace vit
