#include "onnx/model.hpp"

#include <doctest/doctest.h>

#include <thread>

namespace {

using llas::Tensor;

TEST_CASE("callers on several threads, at several batch sizes, get what a fresh model gives") {
  const std::string path = FIXTURES "/models/network/model.onnx";
  llas::Generator generator(1);
  std::vector<Tensor<float>> inputs(6);
  for (int i = 0; i < 6; ++i) inputs[i] = llas::randn({1 + i % 3 * 50, 3, 5, 6}, generator);
  const llas_onnx::Model shared(path);
  std::vector<Tensor<float>> results(inputs.size());
  {
    std::vector<std::jthread> callers(inputs.size());
    for (std::size_t i = 0; i < inputs.size(); ++i) {
      callers[i] = std::jthread([&, i] {
        for (int pass = 0; pass < 5; ++pass)
          results[i] = std::get<Tensor<float>>(shared.run({{"x", inputs[i]}})[0]);
      });
    }
  }
  for (std::size_t i = 0; i < inputs.size(); ++i) {
    CHECK(llas::array_equal(
        results[i], std::get<Tensor<float>>(llas_onnx::Model(path).run({{"x", inputs[i]}})[0])));
  }
}

TEST_CASE("a float's third picks the samples that a true third does") {
  const auto outputs =
      llas_onnx::Model(FIXTURES "/thirds.onnx").run({{"x", llas::arange<float>(9)}});
  CHECK(llas::array_equal(std::get<Tensor<float>>(outputs[0]), Tensor<float>{0, 3, 6}));
  CHECK(llas::array_equal(std::get<Tensor<float>>(outputs[1]), Tensor<float>{1, 4, 7}));
  CHECK(llas::array_equal(std::get<Tensor<float>>(outputs[2]), Tensor<float>{2, 4}));
}

}  // namespace
