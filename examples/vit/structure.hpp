/// @file
/// The blocks and the head of "An Image is Worth 16x16 Words" (Dosovitskiy et al., 2021), for both
/// the packed layers of inference and the layers that are trained.
#pragma once

#include <concepts>
#include <optional>
#include <string>

#include "vit/workspace.hpp"

namespace vit {

/// The types of a set of layers, and how they are applied. Each function may put its result into
/// `buffer`, or in the place of its first operand where it has no buffer.
template <class L>
concept LayerSet = requires(typename L::Value x, typename L::Linear linear,
                            typename L::LayerNorm norm, Tensor buffer, Index heads) {
  x = L::apply(linear, x, buffer, llas::Activation::gelu);
  x = L::apply(norm, x, buffer);
  x = L::attend(x, x, x, heads, buffer, /*weights*/ nullptr);
  x = L::add(x, linear, x);
  x = L::multiply(x, x);
};

/// Makes layers from the checkpoint's tensors of that name. A linear layer's last argument names
/// the layer scale that may follow it, and its outputs may be -1, for any number.
template <class R, class Layers>
concept LayerReader = requires(R reader, std::string name, Index size) {
  { reader.linear(name, size, size, name) } -> std::same_as<typename Layers::Linear>;
  { reader.norm(name) } -> std::same_as<typename Layers::LayerNorm>;
};

/// The leading tokens, without a view where that is all of them.
template <class Value>
Value first_tokens(const Value& x, Index count) {
  return count == x.shape(1) ? x : x.slice(1, 0, count);
}

template <LayerSet Layers>
struct Block {
  using Value = typename Layers::Value;
  using Linear = typename Layers::Linear;
  using LayerNorm = typename Layers::LayerNorm;

  LayerNorm norm1;
  Linear query;
  Linear key;
  Linear value;
  Linear projection;
  LayerNorm norm2;
  std::optional<Linear> gate;
  Linear fc1;
  Linear fc2;

  static Block read(const Checkpoint& checkpoint, Index index, LayerReader<Layers> auto& reader) {
    const std::string name = block_prefix(index);
    const Index width = checkpoint.architecture.width;
    const Index hidden = checkpoint.tensor(name + "mlp.fc1.weight", {-1, width}).shape[0];
    return {.norm1 = reader.norm(name + "norm1"),
            .query = reader.linear(name + "attn.q", width, width),
            .key = reader.linear(name + "attn.k", width, width),
            .value = reader.linear(name + "attn.v", width, width),
            .projection = reader.linear(name + "attn.proj", width, width, name + "ls1.gamma"),
            .norm2 = reader.norm(name + "norm2"),
            .gate = checkpoint.architecture.gated_mlp
                        ? std::optional(reader.linear(name + "mlp.gate", hidden, width))
                        : std::nullopt,
            .fc1 = reader.linear(name + "mlp.fc1", hidden, width),
            .fc2 = reader.linear(name + "mlp.fc2", width, hidden, name + "ls2.gamma")};
  }

  /// Updates the first `kept` tokens, and gives them. All tokens serve as keys and values.
  Value operator()(const Value& tokens, Index kept, const Architecture& architecture,
                   Workspace& work, Tensor* attention = nullptr) const {
    Value y = Layers::apply(norm1, tokens, work.normed);
    work.profile.book("layer norm");
    const Value q = Layers::apply(query, first_tokens(y, kept), work.queries);
    const Value k = Layers::apply(key, y, work.keys);
    const Value v = Layers::apply(value, y, work.values);
    work.profile.book("query, key, value");
    y = Layers::attend(q, k, v, architecture.heads, work.normed, attention);
    work.profile.book("attention");
    Value x = Layers::add(first_tokens(tokens, kept), projection, y);
    work.profile.book("projection");

    y = Layers::apply(norm2, x, work.normed);
    work.profile.book("layer norm");
    if (gate) {
      y = Layers::multiply(Layers::apply(*gate, y, work.gates, architecture.activation),
                           Layers::apply(fc1, y, work.hidden));
    } else {
      y = Layers::apply(fc1, y, work.hidden, architecture.activation);
    }
    x = Layers::add(x, fc2, y);
    work.profile.book("MLP");
    return x;
  }
};

/// All that follows the blocks.
template <LayerSet Layers>
struct Head {
  using Value = typename Layers::Value;
  using Linear = typename Layers::Linear;
  using LayerNorm = typename Layers::LayerNorm;

  /// One row for each image.
  struct Result {
    Value features;
    Value classifier_input;
    Value logits;  ///< Empty without a classifier.
  };

  Pooling pooling = Pooling::class_token;
  std::optional<LayerNorm> norm{};
  std::optional<LayerNorm> pooled_norm{};
  std::optional<Linear> pooler{};
  std::optional<Linear> classifier{};
  std::optional<Linear> distillation_classifier{};

  static Head read(const Checkpoint& checkpoint, LayerReader<Layers> auto& reader) {
    const Architecture& architecture = checkpoint.architecture;
    const Index width = architecture.width;
    const auto has = [&](const std::string& layer) { return checkpoint.has(layer + ".weight"); };
    Head head{architecture.pooling};
    if (architecture.final_norm) {
      if (has("fc_norm")) head.pooled_norm = reader.norm("fc_norm");
      if (has("norm") || !has("fc_norm")) head.norm = reader.norm("norm");
    }
    if (has("pooler")) head.pooler = reader.linear("pooler", -1, width);
    if (!has("head")) return head;
    head.classifier = reader.linear("head", -1, architecture.classifier_inputs());
    if (checkpoint.has("dist_token") && has("head_dist"))
      head.distillation_classifier = reader.linear("head_dist", checkpoint.classes(), width);
    return head;
  }

  /// The leading tokens that the result depends on. The last block computes no others.
  [[nodiscard]] Index tokens_read(Index tokens) const {
    if (pooling == Pooling::patch_mean || pooling == Pooling::class_and_mean) return tokens;
    return pooling == Pooling::token_pair || distillation_classifier ? 2 : 1;
  }

  /// The patches' tokens follow `leading` others. The result may lie in the workspace.
  Result operator()(const Value& tokens, Index leading, Workspace& work) const {
    const Value x = norm ? Layers::apply(*norm, tokens, work.normed) : tokens;
    const auto patch_mean = [&] { return mean(x.slice(1, leading), 1); };
    Value pooled = pooling == Pooling::patch_mean   ? patch_mean()
                   : pooling == Pooling::token_pair ? mean(x, 1)
                                                    : x.select(1, 0);
    if (pooled_norm) pooled = (*pooled_norm)(pooled);
    Result result{
        pooler ? tanh((*pooler)(pooled)) : pooled,
        pooling == Pooling::class_and_mean ? concat(std::vector{pooled, patch_mean()}, 1) : pooled,
        {}};
    if (!classifier) return result;
    result.logits =
        distillation_classifier
            ? ((*classifier)(x.select(1, 0)) + (*distillation_classifier)(x.select(1, 1))) / 2
            : (*classifier)(result.classifier_input);
    return result;
  }
};

}  // namespace vit
