// A little of each part of the library, against known answers. It calls nothing of the system, and
// is itself free of warnings, so any compiler can be tried on it.
#include <doctest/doctest.h>

#include <complex>
#include <llas/fft.hpp>
#include <llas/linalg.hpp>
#include <llas/train.hpp>
#include <sstream>
#include <thread>

namespace {

namespace la = llas::linalg;
namespace nn = llas::nn;
namespace train = llas::train;
using llas::Index;
using llas::Tensor;

template <class T>
double gap(const Tensor<T>& x, const Tensor<T>& y) {
  return llas::max(llas::abs(x - y));
}

TEST_CASE_TEMPLATE("a product is the sum of its terms", T, float, double) {
  llas::Generator generator(1);
  for (const Index rows : {1, 5, 150}) {
    const auto a = llas::randn<T>({rows, 130}, generator);
    const auto b = llas::randn<T>({130, 170}, generator);
    Tensor<T> expected(rows, 170);
    for (Index i = 0; i < rows; ++i) {
      for (Index j = 0; j < 170; ++j) {
        for (Index k = 0; k < 130; ++k) expected(i, j) += a(i, k) * b(k, j);
      }
    }
    CHECK(gap(llas::matmul(a, b), expected) < 1e-4);
  }
}

TEST_CASE("operations give known values") {
  const Tensor<double> x{3, 1, 2, 10};
  CHECK(llas::median(x) == 2.5);
  CHECK(llas::var(x) == 12.5);
  CHECK(gap(llas::sort(x), {1, 2, 3, 10}) == 0);
  CHECK(gap(x[x > 2], {3, 10}) == 0);
  CHECK(gap(llas::cumsum(x, 0), {3, 4, 6, 16}) == 0);
  CHECK(llas::exp(x)(0) == doctest::Approx(20.085536923187668).epsilon(1e-14));
  CHECK(llas::sum(llas::full<Index>({3}, Index{1} << 40)) == Index{3} << 40);
  std::ostringstream text;
  text << x / 8;
  CHECK(text.str().find("0.375") != std::string::npos);
}

TEST_CASE("factors multiply back") {
  llas::Generator generator(2);
  const auto a = llas::randn<double>({70, 70}, generator);
  const auto y = llas::randn<double>({70}, generator);
  CHECK(gap(llas::matmul(a, la::solve(a, y)), y) < 1e-9);
  const auto [u, s, vh] = la::svd(a);
  CHECK(gap(llas::matmul(u * s, vh), a) < 1e-11);
  const auto gram = llas::matmul(a.transpose(), a);
  const auto lower = la::cholesky(gram);
  CHECK(gap(llas::matmul(lower, lower.transpose()), gram) < 1e-11);
  const auto [values, vectors] = la::eigh(gram);
  CHECK(gap(llas::matmul(gram, vectors), vectors * values) < 1e-10);
}

TEST_CASE("a cosine has one frequency, also on threads that soon end") {
  for (const Index n : {64, 100, 101}) {
    const auto wave = llas::cos(llas::arange<double>(n) * (3 * 6.283185307179586) / n);
    Tensor<std::complex<double>> spectrum;
    std::thread([&] { spectrum = llas::fft::rfft(wave); }).join();
    Tensor<std::complex<double>> expected(n / 2 + 1);
    expected(3) = static_cast<double>(n) / 2;
    CHECK(gap(spectrum, expected) < 1e-11);
  }
}

TEST_CASE("layers keep a constant") {
  const auto images = llas::ones({1, 16, 20, 20});
  const auto sums = nn::conv2d<float>(images, llas::ones({16, 16, 3, 3}));
  CHECK(gap(sums, llas::full<float>({1, 16, 18, 18}, 144)) < 1e-2);
  const auto tokens = llas::ones({1, 9, 32});
  CHECK(gap(nn::multi_head_attention(tokens, tokens, tokens, 2), tokens) < 1e-5);
  const llas::WeightMatrix weights(llas::DType::f32, 9, 32, tokens.data());
  const nn::Linear layer(weights.astype(llas::DType::q4_0), {}, llas::Precision::int8);
  CHECK(gap(layer(tokens), llas::full<float>({1, 9, 9}, 32)) < 0.1);
  const llas::Var leaf(images);
  const auto pooled = nn::avg_pool2d(leaf, {.kernel = {2}});
  CHECK(gap(llas::grad(llas::sum(pooled), {leaf})[0], images / 4) == 0);
}

struct Classifier {
  train::Linear<> hidden;
  train::Linear<> output;

  void visit(train::Visitor& member) {
    member("hidden", hidden);
    member("output", output);
  }
  llas::Var<float> operator()(const train::Input<>& x) const {
    return output(hidden(x, {.activation = llas::Activation::relu}));
  }
};

TEST_CASE("a classifier learns") {
  llas::Generator generator(3);
  const auto x = llas::randn({200, 8}, generator);
  const auto labels = llas::argmax(x.slice(1, 0, 3), 1);
  Classifier model{{8, 32, generator}, {32, 3, generator}};
  train::AdamW<> optimizer(model, {.rate = 2e-2});
  const auto step = [&] { return optimizer.minimize(train::cross_entropy(model(x), labels)); };
  CHECK(step() > 0.8);
  while (optimizer.steps() < 100) step();
  CHECK(step() < 0.05);
}

}  // namespace
