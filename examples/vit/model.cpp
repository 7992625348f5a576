#include "vit/model.hpp"

namespace vit {
namespace {

/// A tensor of that shape in `buffer`, which only ever grows.
Tensor room(Tensor& buffer, const Shape& shape) {
  if (buffer.size() < shape.numel()) buffer = llas::empty({shape.numel()});
  return buffer.slice(0, 0, shape.numel()).reshape(shape);
}

}  // namespace

Tensor PackedLayers::apply(const Linear& layer, const Tensor& x, Tensor& buffer,
                           llas::Activation activation) {
  Tensor out = room(buffer, {x.shape(0), x.shape(1), layer.outputs()});
  layer.forward(x, out, {.activation = activation});
  return out;
}

Tensor PackedLayers::apply(const LayerNorm& layer, const Tensor& x, Tensor& buffer) {
  Tensor out = room(buffer, x.shape());
  layer.forward(x, out);
  return out;
}

Tensor PackedLayers::attend(const Tensor& q, const Tensor& k, const Tensor& v, Index heads,
                            Tensor& buffer, Tensor* weights) {
  Tensor out = room(buffer, q.shape());
  llas::nn::multi_head_attention(q, k, v, heads, out, {.weights = weights});
  return out;
}

Tensor PackedLayers::add(Tensor x, const Linear& layer, const Tensor& y) {
  layer.forward(y, x, {.residual = &x});
  return x;
}

Tensor PackedLayers::multiply(Tensor x, const Tensor& y) { return x *= y; }

Tensor Model::encode(const Tensor& pixels, Index kept, Workspace& work, Tensor* attention) const {
  work.profile.start();
  const Index leading = prefix.shape(0);
  Tensor x = room(work.tokens, {pixels.shape(0), tokens(), architecture.width});
  x.slice(1, 0, leading).copy_(prefix);
  embedding.forward(pixels, x.slice(1, leading), &positions);
  if (pre_norm) pre_norm->forward(x, x);
  work.profile.book("patch embedding");

  for (const auto& block : blocks) {
    const bool last = &block == &blocks.back();
    x = block(x, last ? kept : tokens(), architecture, work, last ? attention : nullptr);
  }
  return x;
}

Outputs Model::forward(const Tensor& pixels, Workspace& work, bool with_attention) const {
  const Index leading = prefix.shape(0);
  Tensor weights;
  const Tensor x =
      encode(pixels, head.tokens_read(tokens()), work, with_attention ? &weights : nullptr);
  const auto result = head(x, leading, work);
  Outputs outputs{result.features.clone(), result.logits, {}};
  if (with_attention) {  // without a class token, all tokens vote
    outputs.attention = llas::mean(leading > 0 ? weights.slice(2, 0, 1) : weights, {1, 2});
  }
  work.profile.book("head");
  return outputs;
}

}  // namespace vit
