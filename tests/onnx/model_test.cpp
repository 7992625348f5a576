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

TEST_CASE("long sums keep their digits") {
  // A scan that is mostly air. With two values, every result has a closed form.
  constexpr double air = -1000.1F;
  constexpr double tissue = 40.3F;
  const Tensor<float> x = llas::full({1, 1, 40, 224, 224}, static_cast<float>(air));
  x.slice(2, 30, 40).fill_(static_cast<float>(tissue));
  const auto count = static_cast<double>(x.size());
  const double mean = 0.75 * air + 0.25 * tissue;
  const double mean_square = 0.75 * air * air + 0.25 * tissue * tissue;
  const double normalized = (tissue - mean) / std::sqrt(mean_square - mean * mean);
  const std::map<std::string, double> last_elements{{"instance_norm", normalized},
                                                    {"layer_norm", normalized},
                                                    {"mean", mean},
                                                    {"sum", count * mean},
                                                    {"global_pool", mean},
                                                    {"pool", mean},
                                                    {"softmax", 4 / count},
                                                    {"log_softmax", std::log(4 / count)},
                                                    {"product", count * mean_square},
                                                    {"convolution", count * mean_square},
                                                    {"resized", (19 * air + 5 * tissue) / 24}};

  const llas_onnx::Model model(FIXTURES "/sums.onnx");
  const auto outputs = model.run({{"x", x}});
  REQUIRE(outputs.size() == last_elements.size());
  for (std::size_t i = 0; i < outputs.size(); ++i) {
    const std::string& name = model.graph().outputs[i].name;
    const auto& output = std::get<Tensor<float>>(outputs[i]);
    const double tolerance = name == "product" ? 2e-5 : 3e-7;  // gemm sums each block in float
    CAPTURE(name);
    CHECK(std::abs(output.data()[output.size() - 1] / last_elements.at(name) - 1) < tolerance);
  }
}

}  // namespace
