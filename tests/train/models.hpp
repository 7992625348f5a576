// Small models, each with a twin in fixtures/models.py.
#pragma once

#include "train/checks.hpp"

namespace testing {

struct GptBlock {
  train::LayerNorm<> norm1;
  train::Attention<> attention;
  train::LayerNorm<> norm2;
  train::Linear<> up;
  train::Linear<> down;
  train::Dropout<> dropout;

  GptBlock(Index width, double dropped, Generator& generator)
      : norm1(width),
        attention(width, 4, generator, {.causal = true}),
        norm2(width),
        up(width, 4 * width, generator),
        down(4 * width, width, generator),
        dropout(dropped, generator) {}

  void visit(train::Visitor& member) {
    member("norm1", norm1);
    member("attention", attention);
    member("norm2", norm2);
    member("up", up);
    member("down", down);
    member("dropout", dropout);
  }
  Var<float> operator()(const Var<float>& x) const {
    const Var<float> y = x + dropout(attention(norm1(x)));
    return down(up(norm2(y), {.activation = Activation::gelu}), {.residual = &y});
  }
};

/// Its output layer is the embedding of its tokens.
struct Gpt {
  static constexpr Index vocabulary = 37;
  train::Embedding<> tokens;
  train::Embedding<> positions;
  std::vector<GptBlock> blocks;
  train::LayerNorm<> norm;

  Gpt(Index width, Index context, double dropped, Generator& generator)
      : tokens(vocabulary, width, generator),
        positions(context, width, generator),
        blocks{{width, dropped, generator}, {width, dropped, generator}},
        norm(width) {
    fill_with_noise(train::parameters(*this));
  }

  void visit(train::Visitor& member) {
    member("tokens", tokens);
    member("positions", positions);
    member("blocks", blocks);
    member("norm", norm);
  }
  [[nodiscard]] Var<float> loss(Index samples, Index seed) const {
    const Indices text = labels({samples, positions.weight.shape(0) + 1}, vocabulary, seed);
    Var<float> x = tokens(text.slice(1, 0, -1)) + positions.weight;
    for (const GptBlock& block : blocks) x = block(x);
    return train::cross_entropy(nn::linear(norm(x), tokens.weight, {}), text.slice(1, 1));
  }
};

struct NormedConv {
  train::Conv2d<> conv;
  train::BatchNorm<> norm;

  NormedConv(Index inputs, Index outputs, Index stride, Generator& generator)
      : conv(inputs, outputs, {3}, generator, {.stride = {stride}, .padding = 1}, false),
        norm(outputs) {}

  void visit(train::Visitor& member) {
    member("conv", conv);
    member("norm", norm);
  }
  Var<float> operator()(const train::Input<>& x, const Var<float>* residual = nullptr) const {
    return norm(conv(x), {.residual = residual, .activation = Activation::relu});
  }
};

struct Cnn {
  static constexpr Index classes = 5;
  std::array<NormedConv, 4> layers;
  train::Dropout<> dropout;
  train::Linear<> head;

  Cnn(Index width, double dropped, Generator& generator)
      : layers{{{3, width, 1, generator},
                {width, width, 1, generator},
                {width, width, 1, generator},
                {width, 2 * width, 2, generator}}},
        dropout(dropped, generator),
        head(2 * width, classes, generator) {
    fill_with_noise(train::parameters(*this));
  }

  void visit(train::Visitor& member) {
    member("layers", layers);
    member("dropout", dropout);
    member("head", head);
  }
  Var<float> operator()(const Floats& images) const {
    const Var<float> x = nn::max_pool2d(layers[0](images));
    return head(dropout(nn::global_avg_pool(layers[3](layers[2](layers[1](x), &x))).flatten(1)));
  }
  [[nodiscard]] Var<float> loss(Index samples, Index size, Index seed) const {
    return train::cross_entropy((*this)(noise<float>({samples, 3, size, size}, seed)),
                                labels({samples}, classes, seed));
  }
};

/// One module of each kind that has weights.
struct Zoo {
  train::Conv2d<double> conv;
  train::BatchNorm<double> batch_norm{4};
  train::GroupNorm<double> group_norm{2, 4};
  train::Conv2d<double> depthwise;
  train::Embedding<double> embedding;
  train::LayerNorm<double> layer_norm{4};
  train::Attention<double> attention;
  train::RmsNorm<double> rms_norm{4, 1e-6};
  std::vector<train::Linear<double>> linears;
  train::Lora<double> lora;
  Doubles offset = Doubles(2);

  explicit Zoo(Generator generator)
      : conv(3, 4, {2, 3}, generator),
        depthwise(4, 4, {3}, generator, {.padding = 1, .groups = 4}, false),
        embedding(6, 4, generator),
        attention(4, 2, generator),
        linears{{4, 5, generator, false}, {5, 3, generator}},
        lora({3, 2, generator}, 2, generator, 6) {}

  void visit(train::Visitor& member) {
    member("conv", conv);
    member("batch_norm", batch_norm);
    member("group_norm", group_norm);
    member("depthwise", depthwise);
    member("embedding", embedding);
    member("layer_norm", layer_norm);
    member("attention", attention);
    member("rms_norm", rms_norm);
    member("linears", linears);
    member("lora", lora);
    member("offset", offset);
  }
  V operator()() const {
    const V image = depthwise(group_norm(batch_norm(conv(noise({2, 3, 3, 5}, 1)))));
    const V tokens = image.flatten(2).transpose(1, 2) + embedding(labels({2, 6}, 6));
    return lora(linears[1](linears[0](rms_norm(attention(layer_norm(tokens)))))) + offset;
  }
};

}  // namespace testing
