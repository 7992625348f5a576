// The models of llas-bench train, written as a user would. peers/train_worker.py has them in
// PyTorch.
#pragma once

#include <array>
#include <llas/train.hpp>
#include <optional>
#include <vector>

namespace bench::models {

namespace nn = llas::nn;
namespace train = llas::train;
using llas::Activation;
using llas::Generator;
using llas::Index;
using Input = train::Input<>;
using Var = llas::Var<float>;

/// A convolution for a batch norm to follow, so without a bias. At stride 1 it keeps an image's
/// size.
inline train::Conv2d<> padded_conv(Index inputs, Index outputs, Index kernel, Index stride,
                                   Generator& generator) {
  return {inputs,        outputs, {kernel}, generator, {.stride = {stride}, .padding = kernel / 2},
          /*bias*/ false};
}

struct Mlp {
  train::Linear<> hidden, output;

  explicit Mlp(Generator& generator) : hidden(784, 256, generator), output(256, 10, generator) {}

  void visit(train::Visitor& member) {
    member("hidden", hidden);
    member("output", output);
  }
  Var operator()(const Input& x) const {
    return output(hidden(x, {.activation = Activation::relu}));
  }
};

struct Cnn {
  train::Conv2d<> conv1, conv2;
  train::BatchNorm<> bn1{32}, bn2{64};
  train::Linear<> hidden, output;

  explicit Cnn(Generator& generator)
      : conv1(padded_conv(1, 32, 3, 1, generator)),
        conv2(padded_conv(32, 64, 3, 1, generator)),
        hidden(Index{64} * 7 * 7, 128, generator),
        output(128, 10, generator) {}

  void visit(train::Visitor& member) {
    member("conv1", conv1);
    member("bn1", bn1);
    member("conv2", conv2);
    member("bn2", bn2);
    member("hidden", hidden);
    member("output", output);
  }
  Var operator()(const Input& images) {
    Var x = nn::max_pool2d(bn1(conv1(images), {.activation = Activation::relu}), {.kernel = {2}});
    x = nn::max_pool2d(bn2(conv2(x), {.activation = Activation::relu}), {.kernel = {2}});
    return output(hidden(x.flatten(1), {.activation = Activation::relu}));
  }
};

/// Two convolutions with a shortcut around them, under torchvision's names.
struct BasicBlock {
  struct Downsample {
    train::Conv2d<> conv;
    train::BatchNorm<> bn;

    void visit(train::Visitor& member) {
      member("0", conv);
      member("1", bn);
    }
  };

  train::Conv2d<> conv1, conv2;
  train::BatchNorm<> bn1, bn2;
  std::optional<Downsample> downsample;

  BasicBlock(Index inputs, Index outputs, Index stride, Generator& generator)
      : conv1(padded_conv(inputs, outputs, 3, stride, generator)),
        conv2(padded_conv(outputs, outputs, 3, 1, generator)),
        bn1(outputs),
        bn2(outputs) {
    if (stride > 1)
      downsample = {padded_conv(inputs, outputs, 1, stride, generator),
                    train::BatchNorm<>(outputs)};
  }

  void visit(train::Visitor& member) {
    member("conv1", conv1);
    member("bn1", bn1);
    member("conv2", conv2);
    member("bn2", bn2);
    member("downsample", downsample);
  }
  Var operator()(const Var& x) {
    const Var shortcut = downsample ? downsample->bn(downsample->conv(x)) : x;
    const Var hidden = bn1(conv1(x), {.activation = Activation::relu});
    return bn2(conv2(hidden), {.residual = &shortcut, .activation = Activation::relu});
  }
};

struct ResNet18 {
  train::Conv2d<> conv1;
  train::BatchNorm<> bn1{64};
  std::array<std::vector<BasicBlock>, 4> layers;
  train::Linear<> fc;

  explicit ResNet18(Generator& generator)
      : conv1(padded_conv(3, 64, 7, 2, generator)), fc(512, 1000, generator) {
    Index inputs = 64, outputs = 64;
    for (auto& layer : layers) {
      layer.emplace_back(inputs, outputs, /*stride*/ outputs / inputs, generator);
      layer.emplace_back(outputs, outputs, /*stride*/ 1, generator);
      inputs = outputs;
      outputs *= 2;
    }
  }

  void visit(train::Visitor& member) {
    member("conv1", conv1);
    member("bn1", bn1);
    member("layer1", layers[0]);
    member("layer2", layers[1]);
    member("layer3", layers[2]);
    member("layer4", layers[3]);
    member("fc", fc);
  }
  Var operator()(const Input& images) {
    Var x = bn1(conv1(images), {.activation = Activation::relu});
    x = nn::max_pool2d(x, {.kernel = {3}, .stride = {2}, .padding = 1});
    for (auto& layer : layers) {
      for (BasicBlock& block : layer) x = block(x);
    }
    return fc(nn::global_avg_pool(x).flatten(1));
  }
};

/// Attention and an MLP, each after a layer norm.
struct TransformerBlock {
  train::LayerNorm<> norm1, norm2;
  train::Attention<> attention;
  train::Linear<> fc1, fc2;

  TransformerBlock(Index width, Index heads, bool causal, Generator& generator)
      : norm1(width),
        norm2(width),
        attention(width, heads, generator, {.causal = causal}),
        fc1(width, 4 * width, generator),
        fc2(4 * width, width, generator) {}

  void visit(train::Visitor& member) {
    member("norm1", norm1);
    member("attention", attention);
    member("norm2", norm2);
    member("fc1", fc1);
    member("fc2", fc2);
  }
  Var operator()(const Var& input) const {
    const Var x = input + attention(norm1(input));
    return fc2(fc1(norm2(x), {.activation = Activation::gelu}), {.residual = &x});
  }
};

struct Gpt {
  static constexpr Index vocabulary = 65, context = 64, width = 128, heads = 4, depth = 4;

  train::Embedding<> embedding;
  Var positions;
  std::vector<TransformerBlock> blocks;
  train::LayerNorm<> norm{width};
  train::Linear<> head;

  explicit Gpt(Generator& generator)
      : embedding(vocabulary, width, generator),
        positions(0.02 * llas::randn({context, width}, generator)),
        head(width, vocabulary, generator) {
    for (Index i = 0; i < depth; ++i) blocks.emplace_back(width, heads, /*causal*/ true, generator);
  }

  void visit(train::Visitor& member) {
    member("embedding", embedding);
    member("positions", positions);
    member("blocks", blocks);
    member("norm", norm);
    member("head", head);
  }
  Var operator()(const llas::Tensor<Index>& tokens) const {
    Var x = embedding(tokens) + positions;
    for (const TransformerBlock& block : blocks) x = block(x);
    return head(norm(x));
  }
};

/// ViT-S/16, for images of 224 × 224.
struct Vit {
  static constexpr Index patch = 16, tokens = 197, width = 384, heads = 6, depth = 12;

  train::Conv2d<> patches;
  Var class_token, positions;
  std::vector<TransformerBlock> blocks;
  train::LayerNorm<> norm{width};
  train::Linear<> head;

  explicit Vit(Generator& generator)
      : patches(3, width, {patch}, generator, {.stride = {patch}}),
        class_token(0.02 * llas::randn({1, 1, width}, generator)),
        positions(0.02 * llas::randn({tokens, width}, generator)),
        head(width, 1000, generator) {
    for (Index i = 0; i < depth; ++i)
      blocks.emplace_back(width, heads, /*causal*/ false, generator);
  }

  void visit(train::Visitor& member) {
    member("patches", patches);
    member("class_token", class_token);
    member("positions", positions);
    member("blocks", blocks);
    member("norm", norm);
    member("head", head);
  }
  Var operator()(const Input& images) const {
    const Index batch = images.shape(0);
    Var x = patches(images).permute({0, 2, 3, 1}).reshape({batch, -1, width});
    x = llas::concat({class_token.expand({batch, 1, width}), x}, 1) + positions;
    for (const TransformerBlock& block : blocks) x = block(x);
    return head(norm(x.select(1, 0)));
  }
};

}  // namespace bench::models
