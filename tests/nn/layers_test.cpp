#include "support/tensors.hpp"

namespace testing {
namespace {

namespace nn = llas::nn;

template <class T>
constexpr double tolerance = 40 * std::numeric_limits<T>::epsilon();

template <class T>
Tensor<double> wide(const Tensor<T>& x) {
  return x.template astype<double>();
}

TEST_CASE_TEMPLATE("activations follow their definitions", T, float, double) {
  const auto x = llas::linspace<T>(-15, 15, 1001);
  const auto expect = [&](const Tensor<T>& result, double (*function)(double)) {
    require_values(result, llas::map(wide(x), function), 8 * std::numeric_limits<T>::epsilon());
  };
  expect(nn::relu(x), [](double v) { return std::max(v, 0.0); });
  expect(nn::gelu(x), [](double v) { return v * std::erfc(-v / std::sqrt(2.0)) / 2; });
  expect(nn::gelu_tanh(x), [](double v) {
    return v / (1 + std::exp(-2 * std::sqrt(2 / M_PI) * (v + 0.044715 * v * v * v)));
  });
  expect(nn::quick_gelu(x), [](double v) { return v / (1 + std::exp(-1.702 * v)); });
  expect(nn::silu(x), [](double v) { return v / (1 + std::exp(-v)); });
}

TEST_CASE("GELU is exact far from zero, in every lane and the tail") {
  for (const auto gelu : {nn::gelu<float>, nn::gelu_tanh<float>}) {
    require_values(gelu(llas::tile(Tensor<float>{12, 1000, -1000, NAN, INFINITY}, {17})),
                   llas::tile(Tensor<double>{12, 1000, 0, NAN, INFINITY}, {17}));
  }
}

TEST_CASE_TEMPLATE("layer norm follows its definition", T, float, double) {
  Random random(1);
  for (Index width = 1; width < 150; width += 3) {
    const auto x = any_view<T>({2, 3, width}, random);
    const auto weight = any_view<T>({width}, random);
    const auto bias = any_view<T>({width}, random);
    const auto unit =
        (wide(x) - llas::mean(wide(x), -1, true)) / llas::sqrt(llas::var(wide(x), -1, true) + 0.01);
    nn::LayerNorm(weight, bias, 0.01).forward(x, x);
    require_values(x, unit * weight + bias, tolerance<T>);
  }
  require_values(nn::layer_norm(llas::arange<T>(50000, 50004)), {-1.3416, -0.4472, 0.4472, 1.3416},
                 1e-4);
  const auto bias = llas::arange<T>(77);
  require_values(nn::layer_norm<T>(llas::full<T>({77}, 0.1), {}, bias, 1e-12), wide(bias));
  CHECK_THROWS_WITH(nn::layer_norm(Tensor<T>(2, 3), Tensor<T>(2)),
                    "layer_norm: the weight has shape (2,), not (3,)");
}

TEST_CASE_TEMPLATE("linear layers take any views, and fuse", T, float, double) {
  Random random(2);
  for (int round = 0; round < 60; ++round) {
    const Index inputs = random.between(1, 40);
    const Index outputs = round % 3 == 0 ? inputs : random.between(1, 40);
    const auto x = any_view<T>({2, 5, inputs}, random);
    const auto weight = any_view<T>({outputs, inputs}, random);
    const auto bias = any_view<T>({outputs}, random);
    const auto residual = any_view<T>({2, 5, outputs}, random);
    const auto plain = llas::matmul(wide(x), wide(weight).transpose()) + bias;
    const auto fused = llas::maximum(plain + residual, 0);
    const nn::Linear layer(weight, bias);
    require_values(layer(x), plain, tolerance<T>);
    require_values(nn::linear(x, weight, bias), plain, tolerance<T>);
    const Tensor<T> out = round % 3 == 0   ? x
                          : round % 3 == 1 ? residual
                                           : any_view<T>(plain.shape(), random);
    layer.forward(x, out, {&residual, llas::Activation::relu});
    require_values(out, fused, tolerance<T>);
  }
  CHECK_THROWS_WITH(nn::Linear(Tensor<T>(4, 3))(Tensor<T>(2, 4)),
                    "linear: shape (2, 4) does not end in the layer's 3 inputs");
}

TEST_CASE("linear layers in reduced precision stay close") {
  Random random(3);
  const auto x = any_view<float>({7, 100}, random);
  const auto weight = any_view<float>({50, 100}, random);
  for (const auto precision : {llas::Precision::bf16, llas::Precision::int8}) {
    const double error = llas::mae(nn::Linear(weight, {}, precision)(x), nn::linear(x, weight));
    CHECK(error > 1e-4);
    CHECK(error < 0.02);
  }
}

TEST_CASE_TEMPLATE("attention follows its definition", T, float, double) {
  Random random(4);
  for (int round = 0; round < 40; ++round) {
    const Index queries = random.between(1, 60);
    const Index keys = random.between(1, 80);
    const Index width = random.between(1, 20);
    const auto q = any_view<T>({2, 2, queries, width}, random);
    const auto k = any_view<T>({2, 1, keys, width}, random);
    const auto v = any_view<T>({2, keys, random.between(1, 20)}, random);
    const auto bias = any_view<T>({keys}, random);
    const auto mask = (any_view<T>({queries, keys}, random) > 0) | (llas::arange(keys) == 0);
    Tensor<T> weights;
    const nn::AttentionOptions<T> options{.mask = random.coin() ? &mask : nullptr,
                                          .bias = random.coin() ? &bias : nullptr,
                                          .causal = random.coin(),
                                          .weights = &weights};
    auto scores = llas::matmul(wide(q), wide(k).transpose(-1, -2)) / std::sqrt(width);
    if (options.bias != nullptr) scores += bias;
    if (options.mask != nullptr) scores = llas::where(mask, scores, -INFINITY);
    if (options.causal) {
      scores =
          llas::where(llas::arange(keys) <= llas::arange(queries).unsqueeze(1), scores, -INFINITY);
    }
    require_values(nn::attention(q, k, v, options), llas::matmul(llas::softmax(scores), wide(v)),
                   tolerance<T>);
    require_values(weights, llas::softmax(scores), tolerance<T>);
  }
}

TEST_CASE("a query that sees no key gives zeros") {
  const auto x = llas::ones({2, 3});
  const Tensor<bool> mask{{false}, {true}};
  require_values(nn::attention(x, x, x, {.mask = &mask}), {{0, 0, 0}, {1, 1, 1}});
  require_values(nn::attention(x, x.slice(0, 0, 0), x.slice(0, 0, 0)), Tensor<double>(2, 3));
  CHECK_THROWS_WITH(nn::attention(x, x.transpose(), x),
                    "attention: shapes (2, 3), (3, 2) and (2, 3) do not align");
}

TEST_CASE("heads attend apart") {
  Random random(5);
  const auto q = any_view<float>({2, 3, 8}, random);
  const auto kv = any_view<float>({2, 5, 8}, random);
  const auto head = [&](Index first) {
    const auto part = kv.slice(2, first, first + 4);
    return wide(nn::attention(q.slice(2, first, first + 4), part, part));
  };
  const auto expected = llas::concat({head(0), head(4)}, 2);
  require_values(nn::multi_head_attention(q, kv, kv, 2), expected, tolerance<float>);
  nn::multi_head_attention(q, kv, kv, 2, q, {});
  require_values(q, expected, tolerance<float>);
  CHECK_THROWS_AS(nn::multi_head_attention(q, kv, kv, 3), llas::Error);
}

TEST_CASE("patch embedding equals a strided convolution") {
  Random random(6);
  const auto images = any_view<float>({2, 3, 7, 13}, random);
  const auto weight = any_view<float>({5, 3, 3, 3}, random);
  const auto bias = any_view<float>({5}, random);
  const auto positions = any_view<float>({8, 5}, random);
  require_elements(
      nn::PatchEmbedding(weight, bias)(images, &positions), {2, 8, 5},
      [&](const Shape& i) {
        double sum = bias(i[2]) + positions(i[1], i[2]);
        for_each_index({3, 3, 3}, [&](const Shape& p) {
          sum += weight(i[2], p[0], p[1], p[2]) *
                 images(i[0], p[0], i[1] / 4 * 3 + p[1], i[1] % 4 * 3 + p[2]);
        });
        return sum;
      },
      tolerance<float>);
}

TEST_CASE("attention's weights may replace an operand") {
  Random random(7);
  auto x = any_view<float>({5, 8}, random).clone();
  const auto expected = nn::attention(x, x, x);
  CHECK(llas::array_equal(nn::attention(x, x, x, {.weights = &x}), expected));
  CHECK(x.shape() == Shape{5, 5});

  const Tensor<float> out(5, 5);
  nn::multi_head_attention(x, x, x, 1, out);
  CHECK(llas::array_equal(out, nn::multi_head_attention(x, x, x, 1, {})));
}

}  // namespace
}  // namespace testing
