#include "nn/support.hpp"

namespace testing {
namespace {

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
  const Tensor<T> each(2);
  CHECK_THROWS_WITH(nn::batch_norm(Tensor<T>(1, 2, 3), each, each, each, each, -1e-9),
                    "batch_norm: epsilon is -1e-09");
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

TEST_CASE("linear layers in reduced precision have that precision's error") {
  Random random(3);
  const auto x = any_view<float>({7, 100}, random);
  const auto weight = any_view<float>({50, 100}, random);
  const auto error_in = [&](llas::Precision precision) {
    return llas::mae(nn::Linear(weight, {}, precision)(x), nn::linear(x, weight));
  };
  // Rounding one operand to bf16 gives about 0.003, and both 0.005. int8 gives about 0.013.
  CHECK(error_in(llas::Precision::bf16) > 0.002);
  CHECK(error_in(llas::Precision::bf16) < 0.007);
  CHECK(error_in(llas::Precision::int8) > 0.008);
  CHECK(error_in(llas::Precision::int8) < 0.018);
}

TEST_CASE("a layer does not depend on memory that its weights only borrowed") {
  auto halves = llas::ones<llas::Float16>({2, 32});
  const nn::Linear layer(llas::WeightMatrix(llas::WeightType::f16, 2, 32, halves.data()));
  halves.zero_();
  require_values(layer(llas::ones({32})), {32, 32});
}

TEST_CASE("layer norm keeps its digits on a long row") {
  Random random(8);
  auto x = llas::where(any_view<float>({200000}, random) > -0.9, -1000.1F,
                       any_view<float>({200000}, random));
  x(0) = 1e4;
  require_values(nn::layer_norm(x),
                 (wide(x) - llas::mean(wide(x))) / std::sqrt(llas::var(wide(x)) + 1e-5), 5e-7);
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

TEST_CASE("patch embedding takes a large image in blocks, with bounded scratch") {
  llas::Generator generator(8);
  const auto weight = llas::rand({2, 1, 64, 64}, generator);
  const nn::PatchEmbedding layer(weight);
  const auto held = [] { return llas::detail::ScratchStack::of_this_thread().bytes_held(); };
  // A block holds 64 of these patches: several rows of the first grid, part of one of the second.
  for (const auto& [down, across] : {std::pair<Index, Index>{7, 20}, {3, 150}}) {
    const auto image = llas::rand({1, 1, down * 64, across * 64}, generator);
    const auto positions = llas::rand({down * across, 2}, generator);
    const auto patches = image.reshape({down, 64, across, 64}).permute({0, 2, 1, 3});
    const auto expected = nn::linear(patches.reshape({1, -1, 64 * 64}), weight.flatten(1));
    const Index before = held();
    CHECK(llas::allclose(layer(image, &positions), expected + positions, 1e-4));
    CHECK(held() - before < 2 << 20);
  }
}

TEST_CASE("patch embedding may write over its images") {
  Random random(7);
  const auto images = any_view<float>({2, 1, 4, 4}, random).clone();
  const nn::PatchEmbedding layer(any_view<float>({4, 1, 2, 2}, random));
  const auto expected = layer(images);
  const auto out = images.reshape({2, 4, 4}).flip(0);
  layer.forward(images, out);
  CHECK(llas::array_equal(out, expected));
}

TEST_CASE_TEMPLATE("layer normalisation takes rows whose squares are out of range", T, float,
                   double) {
  using Limits = std::numeric_limits<T>;
  const double root = std::sqrt(2.0);
  for (const T size : {static_cast<T>(2e19), Limits::max(), Limits::min()}) {
    const Tensor<T> x{size, -size, 0, 0};
    require_values(nn::layer_norm<T>(x, {}, {}, size < 1 ? 0 : 1e-5), {root, -root, 0, 0}, 1e-6);
  }
}

}  // namespace
}  // namespace testing
