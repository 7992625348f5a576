// Calls of every layer function and loss, each beside the same in PyTorch. fixtures/generate.py
// reads this file.
#pragma once

#include "train/checks.hpp"

namespace testing {

struct Rule {
  std::string expression;
  std::vector<Shape> shapes;  ///< Of the operands a, b, c and d.
  std::string refusal;        ///< The layer's name, if it has no second derivative.
  V (*function)(const V& a, const V& b, const V& c, const V& d);

  [[nodiscard]] std::string name() const {
    std::string text = expression;
    for (const Shape& shape : shapes) text += " " + to_string(shape);
    return text;
  }

  /// The name by which a second derivative is refused, or "" if there is one.
  [[nodiscard]] std::string refused_name() const {
    for (std::string activation : {"gelu", "gelu_tanh", "quick_gelu", "silu", "hard_swish"}) {
      if (expression.starts_with(activation + "(")) return activation;
    }
    return refusal;
  }

  [[nodiscard]] std::vector<Doubles> operands() const {
    std::vector<Doubles> all;
    all.reserve(shapes.size());
    for (const Shape& shape : shapes) all.push_back(noise(shape, std::ssize(all) + 1));
    return all;
  }

  V operator()(std::vector<V> x) const {
    x.resize(4);
    return function(x[0], x[1], x[2], x[3]);
  }
};

#define RULE(pytorch, ...)                                                                       \
  all.push_back(                                                                                 \
      {pytorch, shapes, refusal,                                                                 \
       []([[maybe_unused]] const V& a, [[maybe_unused]] const V& b, [[maybe_unused]] const V& c, \
          [[maybe_unused]] const V& d) -> V { return __VA_ARGS__; }})

inline void add_linear_rules(std::vector<Rule>& all) {
  using enum Activation;
  const std::string refusal;
  std::vector<Shape> shapes = {{5}, {3, 5}, {3}};
  RULE("linear(a, b, c)", nn::linear(a, b, c));
  shapes = {{2, 3, 5}, {1, 5}};
  RULE("linear(a, b)", nn::linear(a, b, {}));
  shapes = {{2, 1, 3, 4}, {4, 4}, {4}};
  RULE("linear(a, b, c)", nn::linear(a, b, c));
  RULE("linear(a, b, c) + a", nn::linear(a, b, c, {.residual = &a}));
  shapes = {{3, 3}};
  RULE("relu(linear(a, a) + a)", nn::linear(a, a, {}, {.residual = &a, .activation = relu}));
  shapes = {{4, 5}, {3, 5}, {3}, {4, 3}};
  RULE("linear(a, b, c) + d", nn::linear(a, b, c, {.residual = &d}));
  RULE("relu(linear(a, b, c))", nn::linear(a, b, c, {.activation = relu}));
  RULE("relu(linear(a, b) + d)", nn::linear(a, b, {}, {.residual = &d, .activation = relu}));
  RULE("relu6(linear(6 * a, b, c))", nn::linear(6 * a, b, c, {.activation = relu6}));
  RULE("gelu(linear(a, b, c))", nn::linear(a, b, c, {.activation = gelu}));
  RULE("gelu(linear(a, b, c) + d)", nn::linear(a, b, c, {.residual = &d, .activation = gelu}));
  RULE("gelu_tanh(linear(a, b, c))", nn::linear(a, b, c, {.activation = gelu_tanh}));
  RULE("quick_gelu(linear(a, b))", nn::linear(a, b, {}, {.activation = quick_gelu}));
  RULE("silu(linear(a, b, c) + d)", nn::linear(a, b, c, {.residual = &d, .activation = silu}));
  RULE("hard_swish(linear(3 * a, b, c))", nn::linear(3 * a, b, c, {.activation = hard_swish}));
}

inline void add_pointwise_rules(std::vector<Rule>& all) {
  const std::string refusal;
  std::vector<Shape> shapes = {{3, 7}};
  RULE("a", nn::activate(a, Activation::none));
  RULE("relu(a)", nn::relu(a));
  RULE("relu6(8 * a)", nn::activate(8 * a, Activation::relu6));
  RULE("embedding(tensor([[2, 0, 2], [2, 2, 0]]), a)",
       nn::embedding(Indices{{2, 0, 2}, {2, 2, 0}}, a));
  RULE("embedding(tensor(1), a)", nn::embedding(llas::full<Index>({}, 1), a));
  RULE("gelu(5 * a)", nn::gelu(5 * a));
  RULE("gelu_tanh(5 * a)", nn::gelu_tanh(5 * a));
  RULE("quick_gelu(5 * a)", nn::quick_gelu(5 * a));
  RULE("silu(5 * a)", nn::silu(5 * a));
  RULE("hard_swish(5 * a)", nn::activate(5 * a, Activation::hard_swish));
  shapes = {{2, 3, 12}};
  RULE("llama_rotary(a, 2)", nn::rotary(a, 2));
  RULE("llama_rotary(a, 1, 70, 50)", nn::rotary(a, 1, {.first = 70, .base = 50}));
  RULE("gptj_rotary(a, 3)", nn::rotary(a, 3, {.interleaved = true}));
  RULE("gptj_rotary(a, 2, 5)", nn::rotary(a, 2, {.first = 5, .interleaved = true}));
  RULE("adaptive_avg_pool1d(a, 1)", nn::global_avg_pool(a));
  shapes = {{2, 3, 2, 4}};
  RULE("adaptive_avg_pool2d(a, 1)", nn::global_avg_pool(a));
  RULE("adaptive_max_pool2d(a, 1)", nn::global_max_pool(a));
}

inline void add_convolution_rules(std::vector<Rule>& all) {
  using enum Activation;
  using nn::conv2d;
  constexpr auto nhwc = nn::ImageLayout::nhwc;
  constexpr auto always = nn::Winograd::always;
  const std::string refusal = "conv2d";
  std::vector<Shape> shapes = {{2, 2, 5, 6}, {3, 2, 3, 2}, {3}};
  RULE("conv2d(a, b)", conv2d(a, b, {}));
  RULE("conv2d(a, b, c, 2, 1)", conv2d(a, b, c, {.stride = {2}, .padding = 1}));
  RULE("conv2d(a, b, c, (1, 3))", conv2d(a, b, c, {.stride = {1, 3}}));
  RULE("conv2d(a, b, c, 4, 4)", conv2d(a, b, c, {.stride = {4}, .padding = 4}));
  RULE("conv2d(a, b, c, 1, (3, 2))", conv2d(a, b, c, {.padding = {3, 2}}));
  RULE("conv2d(a, b, c, 1, 1, (2, 3))", conv2d(a, b, c, {.dilation = {2, 3}, .padding = 1}));
  RULE("conv2d(a, b, c, 2, 2, 2)", conv2d(a, b, c, {.stride = {2}, .dilation = {2}, .padding = 2}));
  RULE("conv2d(pad(a, (0, 3, 2, 1)), b, c)", conv2d(a, b, c, {.padding = {2, 0, 1, 3}}));
  RULE("conv2d(pad(a, (1, 0, 0, 2)), b, c, (3, 2), 0, (1, 2))",
       conv2d(a, b, c, {.stride = {3, 2}, .dilation = {1, 2}, .padding = {0, 1, 2, 0}}));
  shapes = {{2, 4, 3, 4}, {6, 2, 2, 3}, {6}};
  RULE("conv2d(a, b, c, 1, 1, 1, 2)", conv2d(a, b, c, {.padding = 1, .groups = 2}));
  RULE("conv2d(a, b, c, 2, 1, 1, 2)", conv2d(a, b, c, {.stride = {2}, .padding = 1, .groups = 2}));

  // Depthwise, and with two filters for each channel
  shapes = {{2, 3, 4, 4}, {3, 1, 3, 3}, {3}};
  RULE("conv2d(a, b, c, 1, 1, 1, 3)", conv2d(a, b, c, {.padding = 1, .groups = 3}));
  RULE("conv2d(a, b, c, 2, 1, 1, 3)", conv2d(a, b, c, {.stride = {2}, .padding = 1, .groups = 3}));
  RULE("silu(conv2d(a, b, c, 1, 2, 2, 3) + a)",
       conv2d(a, b, c, {.dilation = {2}, .padding = 2, .groups = 3},
              {.residual = &a, .activation = silu}));
  shapes = {{1, 19, 6, 37}, {19, 1, 5, 3}};
  RULE("conv2d(pad(a, (3, 0, 1, 2)), b, groups=19)",
       conv2d(a, b, {}, {.padding = {1, 3, 2, 0}, .groups = 19}));
  shapes = {{1, 1, 3, 37}, {1, 1, 2, 3}, {1}};
  RULE("conv2d(a, b, c, 1, 1)", conv2d(a, b, c, {.padding = 1}));
  shapes = {{2, 2, 4, 4}, {4, 1, 3, 3}, {4}};
  RULE("conv2d(a, b, c, 1, 1, 1, 2)", conv2d(a, b, c, {.padding = 1, .groups = 2}));

  // 1 × 1, and patches that do and do not cover the image
  shapes = {{2, 4, 3, 3}, {2, 4, 1, 1}, {2}};
  RULE("conv2d(a, b, c)", conv2d(a, b, c));
  RULE("conv2d(a, b, c, 2)", conv2d(a, b, c, {.stride = {2}}));
  RULE("conv2d(a, b, c, 1, 1)", conv2d(a, b, c, {.padding = 1}));
  RULE("conv2d(a, b, c, 2, 1)", conv2d(a, b, c, {.stride = {2}, .padding = 1}));
  shapes = {{2, 4, 3, 3}, {6, 2, 1, 1}};
  RULE("conv2d(a, b, groups=2)", conv2d(a, b, {}, {.groups = 2}));
  shapes = {{2, 2, 4, 6}, {3, 2, 2, 3}, {3}};
  RULE("conv2d(a, b, c, (2, 3))", conv2d(a, b, c, {.stride = {2, 3}}));
  shapes = {{1, 2, 5, 7}, {3, 2, 2, 2}, {3}};
  RULE("conv2d(a, b, c, 2)", conv2d(a, b, c, {.stride = {2}}));

  // One dimension, and channels last
  shapes = {{2, 4, 7}, {2, 4, 3}, {2}};
  RULE("conv1d(a, b, c, 1, 1)", conv2d(a, b, c, {.padding = 1}));
  RULE("gelu(conv1d(a, b, c, 2, 3, 2))",
       conv2d(a, b, c, {.stride = {2}, .dilation = {2}, .padding = 3}, {.activation = gelu}));
  shapes = {{2, 7, 3}, {4, 1, 3}, {3}};
  RULE("conv1d(pad(a.mT, (3, 0)), b.permute(2, 1, 0), c, groups=3).mT",
       conv2d(a, b, c, {.padding = {0, 3, 0, 0}, .groups = 3, .layout = nhwc}));
  shapes = {{2, 4, 5, 2}, {3, 3, 2, 3}, {3}, {2, 4, 5, 3}};
  RULE("nhwc(conv2d, a, b.permute(3, 2, 0, 1), c, 2)",
       conv2d(a, b, c, {.stride = {2}, .layout = nhwc}));
  RULE("relu(nhwc(conv2d, a, b.permute(3, 2, 0, 1), c, 1, 1) + d)",
       conv2d(a, b, c, {.padding = 1, .layout = nhwc, .winograd = always},
              {.residual = &d, .activation = relu}));

  // Winograd's transform and fusions
  shapes = {{1, 2, 5, 7}, {3, 2, 3, 3}, {3}, {1, 3, 5, 7}};
  RULE("conv2d(a, b)", conv2d(a, b, {}, {.winograd = always}));
  RULE("conv2d(a, b, c, 1, 1)", conv2d(a, b, c, {.padding = 1, .winograd = always}));
  RULE("conv2d(a, b, c, 1, 2)", conv2d(a, b, c, {.padding = 2, .winograd = always}));
  RULE("conv2d(a, b, c, 1, 3)", conv2d(a, b, c, {.padding = 3, .winograd = always}));
  RULE("conv2d(pad(a, (3, 1, 0, 2)), b, c)",
       conv2d(a, b, c, {.padding = {0, 3, 2, 1}, .winograd = always}));
  RULE("gelu(conv2d(a, b, c, 1, 1) + d)",
       conv2d(a, b, c, {.padding = 1, .winograd = always}, {.residual = &d, .activation = gelu}));
  RULE("conv2d(a, b, c, 1, 1) + d", conv2d(a, b, c, {.padding = 1}, {.residual = &d}));
  RULE("relu(conv2d(a, b, c))", conv2d(a, b, c, {}, {.activation = relu}));
  RULE("hard_swish(conv2d(a, b, c))", conv2d(a, b, c, {}, {.activation = hard_swish}));
  shapes = {{2, 16, 9, 7}, {17, 16, 3, 3}, {17}};
  RULE("conv2d(a, b, c)", conv2d(a, b, c));
  RULE("relu(conv2d(a, b, c, 1, 1))", conv2d(a, b, c, {.padding = 1}, {.activation = relu}));
  shapes = {{3, 17, 1, 2}, {16, 17, 3, 3}};
  RULE("conv2d(a, b, None, 1, 1)", conv2d(a, b, {}, {.padding = 1}));
}

inline void add_pooling_rules(std::vector<Rule>& all) {
  using nn::avg_pool2d;
  using nn::max_pool2d;
  std::string refusal = "max_pool2d";
  std::vector<Shape> shapes = {{1, 3, 5, 6}};
  RULE("max_pool2d(a, 2)", max_pool2d(a));
  RULE("max_pool2d(a, 3, 2, 1)", max_pool2d(a, {.kernel = {3}, .stride = {2}, .padding = 1}));
  RULE("max_pool2d(a, (2, 3), 1)", max_pool2d(a, {.kernel = {2, 3}, .stride = {1}}));
  RULE("max_pool2d(a, 2, 3)", max_pool2d(a, {.stride = {3}}));
  RULE("max_pool2d(a, 2, 1, 1, 2)", max_pool2d(a, {.stride = {1}, .dilation = {2}, .padding = 1}));
  RULE("max_pool2d(a, 2, ceil_mode=True)", max_pool2d(a, {.ceil_mode = true}));
  RULE("max_pool2d(a, 2, 2, 1, 1, True)", max_pool2d(a, {.padding = 1, .ceil_mode = true}));
  RULE("nhwc(max_pool2d, a, 2)", max_pool2d(a, {.layout = nn::ImageLayout::nhwc}));
  RULE("max_pool1d(a[0], 3, 2, 1)", max_pool2d(a[0], {.kernel = {3}, .stride = {2}, .padding = 1}));
  refusal = "avg_pool2d";
  RULE("avg_pool2d(a, 2)", avg_pool2d(a));
  RULE("avg_pool2d(a, (2, 3), 1)", avg_pool2d(a, {.kernel = {2, 3}, .stride = {1}}));
  RULE("avg_pool2d(a, 3, 2, 1, False, False)",
       avg_pool2d(a, {.kernel = {3}, .stride = {2}, .padding = 1}));
  RULE("avg_pool2d(a, 2, ceil_mode=True)", avg_pool2d(a, {.ceil_mode = true}));
  RULE("avg_pool2d(a, 3, 2, 1, True, True)", avg_pool2d(a, {.kernel = {3},
                                                            .stride = {2},
                                                            .padding = 1,
                                                            .ceil_mode = true,
                                                            .count_include_pad = true}));
  RULE("nhwc(avg_pool2d, a, 2)", avg_pool2d(a, {.layout = nn::ImageLayout::nhwc}));
  RULE("avg_pool1d(a[0], 3, 2)", avg_pool2d(a[0], {.kernel = {3}, .stride = {2}}));
  shapes = {{2, 19, 18, 17}};
  RULE("avg_pool2d(a, 17, 1)", avg_pool2d(a, {.kernel = {17}, .stride = {1}}));
  // The winner's place in such a window does not fit a byte.
  refusal = "max_pool2d";
  RULE("max_pool2d(a, 17, 1)", max_pool2d(a, {.kernel = {17}, .stride = {1}}));
}

/// Batch norm from running statistics that are not the defaults.
inline V batch_normed(const V& x, const V& weight, const V& bias, bool training,
                      const V* residual = nullptr, Activation activation = Activation::none) {
  Doubles mean = noise({x.shape(1)}, 5);
  Doubles variance = 2 + noise({x.shape(1)}, 6);
  return nn::batch_norm(x, weight, bias, {mean, variance}, {.training = training},
                        {.residual = residual, .activation = activation});
}

inline void add_norm_rules(std::vector<Rule>& all) {
  using enum Activation;
  std::string refusal = "layer_norm";
  std::vector<Shape> shapes = {{5}, {5}, {5}};
  RULE("layer_norm(a, [5], b, c)", nn::layer_norm(a, b, c));
  shapes = {{2, 2, 19}, {19}, {19}};
  RULE("layer_norm(a, [19], b, c)", nn::layer_norm(a, b, c));
  RULE("layer_norm(a, [19])", nn::layer_norm(a));
  RULE("layer_norm(a, [19], b, None, 0.1)", nn::layer_norm(a, b, {}, 0.1));
  refusal = "rms_norm";
  RULE("rms_norm(a, [19], b, 1e-6)", nn::rms_norm(a, b, 1e-6));
  RULE("rms_norm(a[0, 0], [19], b, 0.1)", nn::rms_norm(a[0][0], b, 0.1));

  refusal = "group_norm";
  shapes = {{3, 6}, {6}, {6}};
  RULE("group_norm(a, 2, b, c)", nn::group_norm(a, 2, b, c));
  shapes = {{2, 6, 5}, {6}, {6}};
  RULE("group_norm(a, 1, b, None, 0.1)", nn::group_norm(a, 1, b, {}, 0.1));
  RULE("group_norm(a, 3)", nn::group_norm(a, 3));
  RULE("group_norm(a, 6, b, c)", nn::group_norm(a, 6, b, c));
  shapes = {{2, 6, 2, 3}, {6}, {6}, {2, 6, 2, 3}};
  RULE("group_norm(a, 3, b, c)", nn::group_norm(a, 3, b, c));
  RULE("silu(group_norm(a, 2, b, c))", nn::group_norm(a, 2, b, c, 1e-5, {.activation = silu}));
  RULE("relu(group_norm(a, 2, b, c) + d)",
       nn::group_norm(a, 2, b, c, 1e-5, {.residual = &d, .activation = relu}));

  refusal = "batch_norm";
  RULE("batch_normed(a, b, c, True)", batch_normed(a, b, c, true));
  RULE("batch_normed(a, b, c, False)", batch_normed(a, b, c, false));
  RULE("batch_normed(a, b, None, True) + d", batch_normed(a, b, {}, true, &d));
  RULE("relu(batch_normed(a, b, c, True))", batch_normed(a, b, c, true, nullptr, relu));
  RULE("relu(batch_normed(a, b, c, True) + d)", batch_normed(a, b, c, true, &d, relu));
  RULE("gelu(batch_normed(a, b, c, True) + a)", batch_normed(a, b, c, true, &a, gelu));
  RULE("silu(batch_normed(a, b, c, False) + d)", batch_normed(a, b, c, false, &d, silu));
  shapes = {{4, 19}, {19}, {19}};
  RULE("batch_normed(a, b, c, True)", batch_normed(a, b, c, true));
  RULE("batch_normed(a[:1], b, c, False)", batch_normed(a.slice(0, 0, 1), b, c, false));
  shapes = {{2, 2, 4, 3}, {3}, {3}};
  RULE("nhwc(batch_norm, a, None, None, b, c, True)",
       nn::batch_norm(a, b, c, {}, {.layout = nn::ImageLayout::nhwc}));
  shapes = {{1, 3, 7}, {3}, {3}};
  RULE("batch_normed(a, b, c, True)", batch_normed(a, b, c, true));
  RULE("relu(batch_normed(a, b, c, False))", batch_normed(a, b, c, false, nullptr, relu));
}

inline void add_attention_rules(std::vector<Rule>& all) {
  using nn::attention;
  using nn::multi_head_attention;
  // The second query sees no key, and no query sees the last key.
  static const Tensor<bool> mask = Indices{{1, 0, 1, 1, 0}, {0, 0, 0, 0, 0}, {0, 1, 1, 0, 0}} > 0;
  static const Tensor<bool> real = Indices{{1, 1, 1, 1, 0}, {0, 0, 0, 1, 1}} > 0;
  static const Doubles bias = noise({2, 3, 5}, 7);
  static const Doubles hiding = where(mask, bias, -HUGE_VAL);
  const std::string refusal = "attention";
  std::vector<Shape> shapes = {{2, 3, 4}, {2, 5, 4}, {2, 5, 6}};
  RULE("attend(a, b, c)", attention(a, b, c));
  RULE("attend(a[0], b[0], c[0], scale=3)", attention(a[0], b[0], c[0], {.scale = 3}));
  RULE("attend(a, b, c, causal(3, 5))", attention(a, b, c, {.causal = true}));
  RULE("attend(b, a, a, causal(5, 3))", attention(b, a, a, {.causal = true}));
  RULE("attend(b, b, b, is_causal=True)", attention(b, b, b, {.causal = true}));
  RULE("attend(a, b, c, MASK)", attention(a, b, c, {.mask = &mask}));
  RULE("attend(a, b, c, BIAS)", attention(a, b, c, {.bias = &bias}));
  RULE("attend(a, b, c, BIAS.where(MASK, -inf))", attention(a, b, c, {.bias = &hiding}));
  RULE("attend(a, b, c, REAL[:, None])", attention(a, b, c, {.key_mask = &real}));
  RULE("attend(a, b, c, BIAS.where(MASK & causal(3, 5) & REAL[:, None], -inf))",
       attention(a, b, c, {.mask = &mask, .bias = &bias, .causal = true, .key_mask = &real}));
  RULE("attend_heads(a, b, c, 2)", multi_head_attention(a, b, c, 2));
  RULE("attend_heads(a[1], b[1], c[1], 2)", multi_head_attention(a[1], b[1], c[1], 2));
  RULE("attend_heads(a, b[:1], c[:1], 2)",
       multi_head_attention(a, b.slice(0, 0, 1), c.slice(0, 0, 1), 2));
  RULE("attend_heads(a, b, c, 2, BIAS[:, None])",
       multi_head_attention(a, b, c, 2, {.bias = &bias}));
  RULE("attend_heads(a, b, c, 2, causal(3, 5) & REAL[:, None, None])",
       multi_head_attention(a, b, c, 2, {.causal = true, .key_mask = &real}));
  shapes = {{2, 3, 2, 4}, {2, 1, 5, 4}, {5, 3}};
  RULE("attend(a, b, c)", attention(a, b, c));
  shapes = {{3, 4}, {2, 5, 4}, {3, 1, 5, 2}};
  RULE("attend(a.expand(3, 2, 3, 4), b, c, MASK)", attention(a, b, c, {.mask = &mask}));
}

inline void add_loss_rules(std::vector<Rule>& all) {
  using train::cross_entropy;
  static const Indices classes{4, 0, 2, 2, 1, 4};
  static const Indices padded{4, -100, 2, 2, -100, 0};
  static const Doubles weights{0.5, 2, 1, 3, 0.25};
  std::string refusal = "cross_entropy";
  std::vector<Shape> shapes = {{6, 5}};
  RULE("cross_entropy(5 * a, CLASSES)", cross_entropy(5 * a, classes));
  RULE("cross_entropy(a[0], tensor(3))", cross_entropy(a[0], llas::full<Index>({}, 3)));
  RULE("cross_entropy(a, PADDED)", cross_entropy(a.reshape({2, 3, 5}), padded.reshape({2, 3})));
  RULE("cross_entropy(a, CLASSES, ignore_index=2)", cross_entropy(a, classes, {.ignore_index = 2}));
  RULE("cross_entropy(a, PADDED, label_smoothing=0.2)",
       cross_entropy(a, padded, {.label_smoothing = 0.2}));
  RULE("cross_entropy(a, PADDED, WEIGHTS)", cross_entropy(a, padded, {.class_weights = weights}));
  RULE("cross_entropy(a, PADDED, WEIGHTS, label_smoothing=0.2)",
       cross_entropy(a, padded, {.label_smoothing = 0.2, .class_weights = weights}));
  refusal = "";
  shapes = {{2, 3, 4}, {2, 3, 4}};
  RULE("cross_entropy(a.mT, b.softmax(-1).mT)", cross_entropy(a, softmax(b, -1)));
  RULE("cross_entropy(a.mT, (b * b).mT)", cross_entropy(a, b * b));
  RULE("binary_cross_entropy_with_logits(9 * a, b * b)",
       train::binary_cross_entropy_with_logits(9 * a, b * b));
  RULE("binary_cross_entropy(a.sigmoid(), b * b)", train::binary_cross_entropy(sigmoid(a), b * b));
  RULE("mse_loss(a, b)", train::mse(a, b));
}

inline std::vector<Rule> rules() {
  std::vector<Rule> all;
  add_linear_rules(all);
  add_pointwise_rules(all);
  add_convolution_rules(all);
  add_pooling_rules(all);
  add_norm_rules(all);
  add_attention_rules(all);
  add_loss_rules(all);
  return all;
}

}  // namespace testing
