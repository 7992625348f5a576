// What modules hold, how they start, and what they compute.
#include "train/models.hpp"

namespace testing {
namespace {

/// The result and the gradients of the inputs and of the module's parameters.
Doubles module_digest(const V& result, std::vector<V> inputs, const std::vector<V>& parameters) {
  inputs.insert(inputs.end(), parameters.begin(), parameters.end());
  return digest(with_gradients(result, inputs));
}

TEST_CASE("initial values are distributed as PyTorch's") {
  // The mean, the deviation, and the mean magnitude, which tells uniform from normal.
  const auto check = [](const Var<float>& parameter, const Doubles& expected) {
    const Doubles x = parameter.value().astype<double>();
    const Doubles ours{mean(x), llas::std(x), mean(abs(x))};
    INFO(x.shape(), ": ", ours, " against ", expected);
    // Four standard errors of the difference between two samples
    CHECK(max(abs(ours - expected)) <=
          4 * expected(1) * std::sqrt(2 / static_cast<double>(x.size())));
  };
  Generator generator(1);
  const train::Linear<> linear(10, 4000, generator);
  check(linear.weight, pytorch("moments(nn.Linear(10, 4000).weight)"));
  check(linear.bias, pytorch("moments(nn.Linear(10, 4000).bias)"));
  const train::Conv2d<> conv(4, 4000, {2, 3}, generator, {.groups = 2});
  check(conv.weight, pytorch("moments(nn.Conv2d(4, 4000, (2, 3), groups=2).weight)"));
  check(conv.bias, pytorch("moments(nn.Conv2d(4, 4000, (2, 3), groups=2).bias)"));
  check(train::Embedding<>(1000, 30, generator).weight,
        pytorch("moments(nn.Embedding(1000, 30).weight)"));
  const train::Attention<> attention(128, 4, generator);
  check(attention.in_proj.weight, pytorch("moments(nn.MultiheadAttention(128, 4).in_proj_weight)"));
  check(attention.in_proj.bias, pytorch("moments(nn.MultiheadAttention(128, 4).in_proj_bias)"));
  check(attention.out_proj.weight,
        pytorch("moments(nn.MultiheadAttention(128, 4).out_proj.weight)"));
  check(attention.out_proj.bias, pytorch("moments(nn.MultiheadAttention(128, 4).out_proj.bias)"));
  train::Lora<> lora({500, 3, generator}, 40, generator);
  check(train::parameters(lora)[0], pytorch("moments(nn.Linear(500, 40).weight)"));
  CHECK(!same_bits(train::Linear<>(3, 3, generator).weight.value(),
                   train::Linear<>(3, 3, generator).weight.value()));
}

TEST_CASE("norms start as PyTorch's, with its defaults") {
  const V x(0.01 * noise({3, 4, 4}, 1));  // small enough for epsilon to matter
  train::LayerNorm<double> layer(4);
  CHECK(error(module_digest(layer(x), {x}, train::parameters<double>(layer)),
              pytorch("run(nn.LayerNorm(4), 0.01 * noise([3, 4, 4], 1))")) < 1e-12);
  train::RmsNorm<double> rms(4, 1e-4);
  CHECK(error(module_digest(rms(x), {x}, train::parameters<double>(rms)),
              pytorch("run(nn.RMSNorm(4, 1e-4), 0.01 * noise([3, 4, 4], 1))")) < 1e-12);
  train::GroupNorm<double> group(2, 4);
  CHECK(error(module_digest(group(x), {x}, train::parameters<double>(group)),
              pytorch("run(nn.GroupNorm(2, 4), 0.01 * noise([3, 4, 4], 1))")) < 1e-12);
  train::BatchNorm<double> batch(4);
  train::set_training(batch, false);
  CHECK(error(module_digest(batch(x), {x}, train::parameters<double>(batch)),
              pytorch("run(nn.BatchNorm1d(4).eval(), 0.01 * noise([3, 4, 4], 1))")) < 1e-12);
}

TEST_CASE("pooling modules pass their options on") {
  const V x(noise({2, 3, 5, 6}, 1));
  const nn::PoolOptions options{.kernel = {3}, .stride = {2}};
  CHECK(error(module_digest(train::MaxPool2d<double>{options}(x), {x}, {}),
              pytorch("run(nn.MaxPool2d(3, 2), noise([2, 3, 5, 6], 1))")) < 1e-12);
  CHECK(error(module_digest(train::AvgPool2d<double>{options}(x), {x}, {}),
              pytorch("run(nn.AvgPool2d(3, 2), noise([2, 3, 5, 6], 1))")) < 1e-12);
}

TEST_CASE("Conv2d takes rows, and images with their channels last") {
  Generator generator(1);
  const V rows(noise({2, 3, 7}, 1));
  const V images(noise({2, 3, 4, 5}, 1));
  for (const auto layout : {nn::ImageLayout::nchw, nn::ImageLayout::nhwc}) {
    const auto run = [&](const V& x, nn::Extent2d kernel) {
      train::Conv2d<double> conv(3, 4, kernel, generator, {.padding = {0, 1}, .layout = layout});
      fill_with_noise(train::parameters<double>(conv));
      const V y =
          layout == nn::ImageLayout::nchw ? conv(x) : moveaxis(conv(moveaxis(x, 1, -1)), -1, 1);
      std::vector<Doubles> all = with_gradients(y, {x, conv.weight, conv.bias});
      all[2] = all[2].squeeze();
      return digest(all);
    };
    CHECK(error(run(rows, {1, 3}),
                pytorch("run(filled(nn.Conv1d(3, 4, 3, 1, 1)), noise([2, 3, 7], 1))")) < 1e-12);
    CHECK(
        error(run(images, {2, 3}),
              pytorch("run(filled(nn.Conv2d(3, 4, (2, 3), 1, (0, 1))), noise([2, 3, 4, 5], 1))")) <
        1e-12);
  }
}

TEST_CASE("Attention is PyTorch's MultiheadAttention") {
  Generator generator(1);
  const V x(noise({2, 3, 8}, 1));
  const V context(noise({2, 5, 8}, 2));
  const Tensor<bool> real = Indices{{1, 1, 1, 1, 0}, {0, 0, 0, 1, 1}} > 0;
  const auto filled = [](train::Attention<double> attention) {
    fill_with_noise(train::parameters<double>(attention));
    return attention;
  };
  const auto check = [&](train::Attention<double>& attention, const V& y, const Doubles& expected) {
    CHECK(error(module_digest(y, {x, context}, train::parameters<double>(attention)), expected) <
          1e-12);
  };
  auto plain = filled({8, 2, generator});
  check(plain, plain(x), pytorch("multihead()"));
  check(plain, plain(x, x), pytorch("multihead()"));
  check(plain, plain(x, {.causal = true}), pytorch("multihead(attn_mask=~causal(3, 3))"));
  check(plain, plain(x, context), pytorch("multihead(cross=True)"));
  check(plain, plain(x, context, {.key_mask = &real}),
        pytorch("multihead(cross=True, key_padding_mask=~REAL)"));
  auto causal = filled({8, 2, generator, {.causal = true, .bias = false}});
  check(causal, causal(x), pytorch("multihead(bias=False, attn_mask=~causal(3, 3))"));
  check(causal, causal(x, context),
        pytorch("multihead(cross=True, bias=False, attn_mask=~causal(3, 5))"));
  auto turning = filled({8, 2, generator, {.causal = true, .rotary = nn::RotaryOptions{}}});
  check(turning, turning(x), pytorch("rotary_multihead()"));

  // The last query stands at the last key, as it does for causality.
  CHECK(error(turning(context.slice(1, 3), context).value(), turning(context).value().slice(1, 3)) <
        1e-12);
}

TEST_CASE("a packed layer gives the module's result, from a copy of its weights") {
  Generator generator(1);
  const Floats x = noise<float>({2, 32, 5, 32}, 1);
  const auto check = [&](const auto& packed, const Var<float>& result, const Var<float>& weight,
                         double tolerance = 1e-5) {
    const Doubles expected = result.value().astype<double>();
    weight.value() *= 2;
    CHECK(error(packed(x), expected) < tolerance);
  };
  const train::Linear<> linear(32, 7, generator);
  check(linear.packed(), linear(x), linear.weight);
  check(linear.packed(llas::Precision::int8), linear(x), linear.weight, 0.02);
  CHECK(!same_bits(linear.packed(llas::Precision::int8)(x), linear.packed()(x)));
  train::LayerNorm<> layer_norm(32, 0.1);
  fill_with_noise(train::parameters(layer_norm));
  check(layer_norm.packed(), layer_norm(x), layer_norm.weight);
  for (const bool has_bias : {false, true}) {
    const train::Conv2d<> conv(32, 6, {2, 3}, generator, {.stride = {2}, .padding = 1, .groups = 2},
                               has_bias);
    check(conv.packed(), conv(x), conv.weight);
    train::BatchNorm<> norm(6, {.momentum = 0.9, .epsilon = 0.1});
    fill_with_noise(train::parameters(norm));
    CHECK(norm(conv(x)).shape(1) == 6);  // moves the running statistics
    train::set_training(norm, false);
    check(conv.packed(norm), norm(conv(x)), conv.weight);
  }
}

TEST_CASE("modules take tensors that one already has") {
  const Doubles x = noise({3, 4}, 1);
  const Doubles weight = noise({2, 4}, 2);
  train::Linear<double> linear(weight, Doubles{1, 2});
  CHECK(error(linear(x).value(), matmul(x, weight.transpose()) + Doubles{1, 2}) < 1e-14);
  CHECK(train::parameters<double>(linear).size() == 2);
  train::Linear<double> unbiased(weight, {});
  CHECK(train::parameters<double>(unbiased).size() == 1);
  const train::LayerNorm<double> norm(weight[0], weight[1], 0.1);
  CHECK(error(norm(x).value(), nn::layer_norm(x, weight[0], weight[1], 0.1)) < 1e-14);
}

TEST_CASE("rms_norm and rotary give the same on tensors") {
  const Doubles x = noise({2, 3, 8}, 1);
  const Doubles weight = noise({8}, 2);
  require_values(nn::rms_norm(x, weight, 0.1), nn::rms_norm(V(x), V(weight), 0.1).value());
  require_values(nn::rotary(x, 2, {.first = 3}), nn::rotary(V(x), 2, {.first = 3}).value());
}

TEST_CASE("Lora starts as its base, trains only its own factors, and merges") {
  Generator generator(1);
  const Doubles x = noise({5, 4}, 1);
  const train::Linear<double> base(4, 3, generator);
  const Doubles before = base(x).value();
  train::Lora<double> lora(base, 2, generator, 6);
  require_values(lora(x).value(), before, 1e-15);
  train::Sgd<double> optimizer(lora, {.rate = 0.1});
  for (int step = 0; step < 3; ++step) optimizer.minimize(train::mse(lora(x), noise({5, 3}, 2)));

  const std::vector<Doubles> factors = copies_of(train::parameters<double>(lora));
  REQUIRE(factors.size() == 2);
  const Doubles expected = before + 3 * matmul(x, matmul(factors[1], factors[0]).transpose());
  CHECK(error(before, expected) > 0.01);
  CHECK(error(lora(x).value(), expected) < 1e-14);
  CHECK(error(lora.merged()(x).value(), expected) < 1e-14);
  CHECK(error(lora.packed()(x), expected) < 1e-14);
  CHECK(error(lora(x).value(), expected) < 1e-14);
  CHECK(same_bits(base(x).value(), before));
}

struct Tied {
  train::Embedding<double> embedding;
  train::Linear<double> head;
  std::optional<train::Linear<double>> extra;

  explicit Tied(Generator generator) : embedding(5, 3, generator), head(3, 5, generator) {
    head.weight = embedding.weight;
  }
  void visit(train::Visitor& member) {
    member("embedding", embedding);
    member("head", head);
    member("extra", extra);
  }
  [[nodiscard]] V loss() const {
    return train::cross_entropy(head(embedding(Indices{0, 3, 3})), Indices{1, 2, 4});
  }
};

TEST_CASE("a tied weight is one parameter, which a step moves once") {
  Tied model(Generator(1));
  CHECK(train::parameters<double>(model).size() == 2);
  const Doubles expected =
      model.head.weight.value() - 0.5 * grad(model.loss(), {model.head.weight})[0];
  train::Sgd<double>(model, {.rate = 0.5}).minimize(model.loss());
  require_values(model.embedding.weight.value(), expected, 1e-15);
  Generator generator(2);
  model.extra.emplace(2, 2, generator);
  CHECK(train::parameters<double>(model).size() == 4);
}

TEST_CASE("copies of a module share its parameters") {
  Generator generator(1);
  const train::Linear<double> original(2, 1, generator);
  const std::vector copies{original};
  const double bias = original.bias.item();
  train::Sgd<double>(copies, {.rate = 0.5}).minimize(sum(original(Doubles{1, 2})));
  CHECK(original.bias.item() == bias - 0.5);
}

TEST_CASE("a frozen module keeps its values, and passes gradients on") {
  Zoo model(Generator(1));
  const std::size_t count = train::parameters<double>(model).size();
  const Doubles expected = grad(sum(model()), {model.conv.weight})[0];
  const std::vector<V> frozen = train::parameters<double>(model.attention);
  const std::vector<Doubles> before = copies_of(frozen);
  train::freeze(model.attention);
  CHECK(train::parameters<double>(model).size() == count - 4);
  CHECK(!model.attention(noise({1, 2, 4}, 1)).requires_grad());
  require_values(grad(sum(model()), {model.conv.weight})[0], expected, 1e-13);
  train::AdamW<double>(model).minimize(sum(model()));
  CHECK(same_bits(copies_of(frozen), before));
  CHECK(same_bits(model.attention.in_proj.weight.value(), before[0]));
}

}  // namespace
}  // namespace testing
