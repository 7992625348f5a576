#include "onnx/model.hpp"

#include <doctest/doctest.h>

#include <filesystem>
#include <thread>

#include "onnx/operator.hpp"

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

TEST_CASE("a model runs, at a new shape too, after its files are emptied and deleted") {
  namespace fs = std::filesystem;
  std::string folder = fs::temp_directory_path() / "llas-onnx-XXXXXX";
  REQUIRE(mkdtemp(folder.data()) != nullptr);
  fs::copy(FIXTURES "/models/external", folder);
  const llas_onnx::Model model(folder + "/model.onnx");
  REQUIRE(model.files().size() == 2);
  for (const std::string& file : model.files()) fs::resize_file(file, 0);  // spoils any mapping
  fs::remove_all(folder);

  const llas_onnx::Model intact(FIXTURES "/models/network/model.onnx");
  llas::Generator generator(1);
  for (const llas::Index batch : {1, 3}) {
    const llas_onnx::Inputs inputs{{"x", llas::randn({batch, 3, 5, 6}, generator)}};
    CHECK(llas::array_equal(std::get<Tensor<float>>(model.run(inputs)[0]),
                            std::get<Tensor<float>>(intact.run(inputs)[0])));
  }
}

TEST_CASE("a registered operator runs beside the built-in ones") {
  using namespace llas_onnx;
  CHECK_THROWS_WITH(Model(FIXTURES "/custom.onnx"),
                    doctest::Contains("com.example.Scale 't': the operator is not supported"));
  const auto scale = [](Setup& node) -> Kernel {
    return [factor = node.real("factor", 1)](Call& call) {
      return factor * call.input(0).as<float>();
    };
  };
  register_operator({"com.example.Scale", scale});
  const auto outputs = Model(FIXTURES "/custom.onnx").run({{"x", Tensor<float>{1, -2}}});
  CHECK(llas::array_equal(std::get<Tensor<float>>(outputs[0]), Tensor<float>{-3, 6}));
  const Tensor<float> x{1, -2};
  CHECK_THROWS_WITH((void)Model(FIXTURES "/custom.onnx").run({{"x", x}, {"z", x}}),
                    doctest::Contains("the model has no input 'z'"));
  CHECK_THROWS_WITH(register_operator({"Relu", scale}),
                    doctest::Contains("already an operator Relu"));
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
    const std::string& name = model.outputs()[i].name;
    const auto& output = std::get<Tensor<float>>(outputs[i]);
    const double tolerance = name == "product" ? 2e-5 : 3e-7;  // gemm sums each block in float
    CAPTURE(name);
    CHECK(std::abs(output.data()[output.size() - 1] / last_elements.at(name) - 1) < tolerance);
  }
}

}  // namespace
