// Bad arguments get an llas::Error that names the cause.
#include "train/checks.hpp"

namespace testing {
namespace {

V shaped(const Shape& shape) { return V(noise(shape, 1)); }

TEST_CASE("layers refuse operands that do not fit") {
  const V x = shaped({2, 4, 5, 6});
  const V wrong = shaped({7});
  const V four = shaped({4});
  const V six = shaped({6});
  CHECK_REFUSED("7 inputs", nn::linear(x, shaped({3, 7}), {}));
  CHECK_REFUSED("linear", nn::linear(x, six, {}));
  CHECK_REFUSED("linear", nn::linear(shaped({}), shaped({1, 1}), {}));
  CHECK_REFUSED("bias", nn::linear(x, shaped({3, 6}), wrong));
  CHECK_REFUSED("residual", nn::linear(x, shaped({6, 6}), {}, {.residual = &six}));

  const V filters = shaped({3, 4, 3, 3});
  CHECK_REFUSED("channels", nn::conv2d(x, shaped({3, 2, 3, 3}), {}));
  CHECK_REFUSED("groups", nn::conv2d(x, shaped({3, 2, 3, 3}), {}, {.groups = 2}));
  CHECK_REFUSED("groups", nn::conv2d(x, filters, {}, {.groups = 0}));
  CHECK_REFUSED("axes", nn::conv2d(x[0], filters, {}));
  CHECK_REFUSED("bias", nn::conv2d(x, filters, wrong));
  CHECK_REFUSED("stride", nn::conv2d(x, filters, {}, {.stride = {0}}));
  CHECK_REFUSED("padding", nn::conv2d(x, filters, {}, {.padding = -1}));
  CHECK_REFUSED("conv2d", nn::conv2d(x, filters, {}, {.dilation = {3}}));
  CHECK_REFUSED("residual", nn::conv2d(x, filters, {}, {}, {.residual = &x}));
  CHECK_REFUSED("max_pool2d", nn::max_pool2d(x, {.kernel = {7}}));
  CHECK_REFUSED("avg_pool2d", nn::avg_pool2d(six));
  CHECK_REFUSED("global_avg_pool", nn::global_avg_pool(six));

  CHECK_REFUSED("layer_norm", nn::layer_norm(x, wrong, {}));
  CHECK_REFUSED("bias", nn::layer_norm(x, six, wrong));
  CHECK_REFUSED("epsilon", nn::layer_norm(x, six, six, -1));
  CHECK_REFUSED("rms_norm", nn::rms_norm(x, wrong, 1e-5));
  CHECK_REFUSED("groups", nn::group_norm(x, 3, four, four));
  CHECK_REFUSED("groups", nn::group_norm(x, 0, four, four));
  CHECK_REFUSED("group_norm", nn::group_norm(x, 2, wrong, four));
  CHECK_REFUSED("residual", nn::group_norm(x, 2, four, four, 1e-5, {.residual = &six}));

  CHECK_REFUSED("do not align", nn::attention(x, x, shaped({4, 6})));
  CHECK_REFUSED("heads", nn::multi_head_attention(x, x, x, 4));
  const Tensor<bool> mask(7, 5);
  CHECK_REFUSED("mask", nn::attention(x, x, x, {.mask = &mask}));
  CHECK_REFUSED("rotary", nn::rotary(x, 2));  // a head of 3 has no pairs
  CHECK_REFUSED("rotary", nn::rotary(x, 0));
  CHECK_REFUSED("base", nn::rotary(x, 1, {.base = 0}));

  CHECK_REFUSED("index 3", nn::embedding(Indices{0, 3}, shaped({3, 2})));
  CHECK_REFUSED("index -1", nn::embedding(Indices{-1}, shaped({3, 2})));
  CHECK_REFUSED("embedding", nn::embedding(Indices{0}, six));
  Generator generator(1);
  for (const double probability : {-0.1, 1.1, std::nan("")}) {
    CHECK_REFUSED("probability", nn::dropout(x, probability, generator));
    CHECK_REFUSED("probability", train::Dropout<>(probability, generator));
  }
}

TEST_CASE("batch norm that refuses its operands leaves its statistics as they are") {
  const train::BatchNorm<double> norm(4);
  const V wrong = shaped({7});
  CHECK_REFUSED("batch_norm", norm(shaped({2, 3, 5})));
  CHECK_REFUSED("batch_norm", norm(shaped({4})));
  CHECK_REFUSED("batch_norm", norm(shaped({1, 4})));  // one value has no variance
  CHECK_REFUSED("residual", norm(shaped({2, 4}), {.residual = &wrong}));
  Doubles mean = norm.running_mean;
  Doubles variance = norm.running_var;
  Doubles short_variance(3);
  const V x = shaped({2, 4});
  CHECK_REFUSED("variance", nn::batch_norm(x, norm.weight, {}, {mean, short_variance}));
  CHECK_REFUSED("momentum", nn::batch_norm(x, norm.weight, {}, {mean, variance}, {.momentum = 2}));
  require_values(norm.running_mean, {0, 0, 0, 0});
  require_values(norm.running_var, {1, 1, 1, 1});
  CHECK(norm.num_batches_tracked.item() == 0);
}

TEST_CASE("losses refuse targets that do not fit") {
  const V logits = shaped({2, 3});
  const Indices classes{0, 1};
  CHECK_REFUSED("label 3", train::cross_entropy(logits, Indices{0, 3}));
  CHECK_REFUSED("label -1", train::cross_entropy(logits, Indices{-1, 0}));
  CHECK_REFUSED("(3,)", train::cross_entropy(logits, Indices{0, 1, 2}));
  CHECK_REFUSED("(2, 1)", train::cross_entropy(logits, classes.unsqueeze(1)));
  CHECK_REFUSED("smoothing", train::cross_entropy(logits, classes, {.label_smoothing = 1.5}));
  const Doubles weights{1, 2};
  CHECK_REFUSED("weights", train::cross_entropy(logits, classes, {.class_weights = weights}));

  // Each of these would broadcast.
  const Doubles row{0, 0.5, 0.5};
  CHECK_REFUSED("(3,)", train::cross_entropy(logits, row));
  CHECK_REFUSED("(3,)", train::binary_cross_entropy_with_logits(logits, row));
  CHECK_REFUSED("(3,)", train::binary_cross_entropy(sigmoid(logits), row));
  CHECK_REFUSED("(3, 1)", train::mse(shaped({3, 1}), row));
  CHECK_REFUSED("probabilit", train::binary_cross_entropy(V(Doubles{0.5, 1.5, 0}), row));
}

TEST_CASE("modules refuse sizes that make no layer") {
  Generator generator(1);
  CHECK_REFUSED("-1", train::Linear<>(-1, 3, generator));
  CHECK_REFUSED("bias", train::Linear<>(Floats(2, 3), Floats(3)));
  CHECK_REFUSED("groups", train::Conv2d<>(3, 4, {3}, generator, {.groups = 2}));
  CHECK_REFUSED("groups", train::Conv2d<>(4, 3, {3}, generator, {.groups = 2}));
  CHECK_REFUSED("groups", train::Conv2d<>(4, 4, {3}, generator, {.groups = 0}));
  CHECK_REFUSED("groups", train::GroupNorm<>(3, 4));
  CHECK_REFUSED("heads", train::Attention<>(10, 3, generator));
  CHECK_REFUSED("heads", train::Attention<>(10, 0, generator));
  CHECK_REFUSED("rank", train::Lora<>({2, 2, generator}, 0, generator));
  CHECK_REFUSED("batch norm", train::Conv2d<>(3, 4, {3}, generator).packed(train::BatchNorm<>(1)));
  CHECK_REFUSED("Batches", train::Batches(0, 4, generator));
  CHECK_REFUSED("Batches", train::Batches(4, 0, generator));
  CHECK_REFUSED("Batches", train::Batches(3, 4, generator, {.drop_last = true}));
  CHECK_REFUSED("warm-up", train::CosineSchedule{.steps = 5, .warmup = 6}(1));
  CHECK_REFUSED("0 steps", train::StepSchedule{.every = 0, .factor = 0.5}(1));
}

TEST_CASE("an optimiser that refuses a step changes nothing") {
  std::vector<V> x{shaped({2}), shaped({3})};
  const std::vector<Doubles> before = copies_of(x);
  train::AdamW<double> optimizer(x);
  CHECK_REFUSED("gradients", optimizer.step({Doubles{1, 1}}));
  CHECK_REFUSED("(1,)", optimizer.step({Doubles{1, 1}, Doubles{1}}));
  CHECK_REFUSED("(2,)", optimizer.minimize(x[0] * 2));
  CHECK_REFUSED("loss", optimizer.minimize(detach(sum(x[0]))));
  CHECK_REFUSED("loss", optimizer.minimize(sum(shaped({2}))));  // of another model
  const auto step_with = [&](const decltype(optimizer.options)& options) {
    optimizer.options = options;
    optimizer.minimize(sum(x[0]));
  };
  CHECK_REFUSED("rate", step_with({.rate = -1}));
  CHECK_REFUSED("rate", step_with({.rate = std::nan("")}));
  CHECK_REFUSED("beta", step_with({.beta1 = 1}));
  CHECK_REFUSED("beta", step_with({.beta2 = -0.1}));
  CHECK_REFUSED("epsilon", step_with({.epsilon = -1}));
  CHECK_REFUSED("weight decay", step_with({.weight_decay = -1}));
  CHECK_REFUSED("largest norm", step_with({.max_norm = -1}));
  CHECK_REFUSED("momentum", train::Sgd<double>(x, {.momentum = -1}).minimize(sum(x[0])));
  CHECK_REFUSED("momentum", train::Sgd<double>(x, {.nesterov = true}).minimize(sum(x[0])));
  CHECK(optimizer.steps() == 0);
  CHECK(same_bits(copies_of(x), before));

  CHECK_REFUSED("parameter", train::Sgd<double>(std::vector<V>{}));
}

}  // namespace
}  // namespace testing
