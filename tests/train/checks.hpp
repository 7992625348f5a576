// Inputs that fixtures/generate.py can make too, its results, and comparisons.
#pragma once

#include <cstring>
#include <string>
#include <vector>

#include "llas/io/safetensors.hpp"
#include "llas/train.hpp"
#include "support/tensors.hpp"

namespace testing {

namespace nn = llas::nn;
namespace train = llas::train;
using llas::Activation;
using llas::Generator;
using llas::Var;
using V = Var<double>;
using Doubles = Tensor<double>;
using Floats = Tensor<float>;
using Indices = Tensor<Index>;

/// Values between -1 and 1. The square keeps a matrix of them from having a low rank.
template <class T = double>
Tensor<T> noise(const Shape& shape, Index seed) {
  Tensor<T> x(shape);
  for (Index i = 0; i < x.size(); ++i) {
    x.data()[i] = static_cast<T>(std::sin(static_cast<double>(i * (i + seed) + seed)));
  }
  return x;
}

/// Whole numbers below `count`.
inline Indices labels(const Shape& shape, Index count, Index seed = 0) {
  Indices x(shape);
  for (Index i = 0; i < x.size(); ++i) x.data()[i] = (i + seed) * (i + 7) % 101 % count;
  return x;
}

/// Gives each parameter values that depend only on its shape and its place in the model.
template <class T>
void fill_with_noise(const std::vector<Var<T>>& parameters) {
  Index seed = 0;
  for (const Var<T>& parameter : parameters) {
    const Doubles x = noise(parameter.shape(), ++seed);
    const double fan_in = static_cast<double>(x.size()) / static_cast<double>(x.shape(0));
    parameter.value().copy_(x.rank() == 1 ? 0.5 + 0.25 * x : x / std::sqrt(fan_in));
  }
}

/// For each tensor, its shape and seven weighted sums, in one of which each element takes part.
inline Doubles digest(const std::vector<Doubles>& tensors) {
  std::vector<double> numbers;
  for (const Doubles& x : tensors) {
    for (const Index extent : x.shape()) numbers.push_back(static_cast<double>(extent));
    const Doubles terms = (x * (1 + noise(x.shape(), 9) / 2)).contiguous();
    double sums[7] = {};
    for (Index i = 0; i < terms.size(); ++i) sums[i % 7] += terms.data()[i];
    for (const double sum : sums) numbers.push_back(sum);
  }
  return llas::from_range(numbers);
}

/// The value of a Python expression. fixtures/generate.py finds it in the test's source.
inline Doubles pytorch(const std::string& expression) {
  static const llas::SafetensorsFile results(TRAIN_FIXTURES "/results.safetensors");
  return results.load<double>(expression);
}

/// The result, and then the gradient of a weighted sum of it for each input.
template <class T>
std::vector<Tensor<T>> with_gradients(const Var<T>& result, const std::vector<Var<T>>& inputs) {
  std::vector<Tensor<T>> all = vjp(result, noise<T>(result.shape(), 0), inputs);
  all.insert(all.begin(), result.value());
  return all;
}

template <class T>
std::vector<Tensor<T>> copies_of(const std::vector<Var<T>>& parameters) {
  std::vector<Tensor<T>> copies;
  copies.reserve(parameters.size());
  for (const Var<T>& parameter : parameters) copies.push_back(parameter.value().clone());
  return copies;
}

template <class T>
bool same_bits(const Tensor<T>& a, const Tensor<T>& b) {
  return a.shape() == b.shape() &&
         (a.empty() || std::memcmp(a.clone().data(), b.clone().data(), a.size() * sizeof(T)) == 0);
}

template <class T>
bool same_bits(const std::vector<Tensor<T>>& a, const std::vector<Tensor<T>>& b) {
  return std::ranges::equal(a, b, [](const auto& x, const auto& y) { return same_bits(x, y); });
}

/// The largest difference, over the largest expected value if that exceeds 1. NaN stays NaN.
template <class T>
double error(const Tensor<T>& x, const Doubles& expected) {
  REQUIRE(x.shape() == expected.shape());
  if (x.empty()) return 0;
  return max(abs(x.template astype<double>() - expected)) / std::max(1.0, max(abs(expected)));
}

}  // namespace testing

/// Checks that the expression throws an llas::Error whose message holds `text`.
#define CHECK_REFUSED(text, ...) \
  CHECK_THROWS_WITH_AS((void)(__VA_ARGS__), doctest::Contains(text), llas::Error)
