// Runs the model that its argument names through the installed engine, on one image of ones.
#include "onnx/model.hpp"
#include "onnx/operator.hpp"

int main(int argc, char** argv) {
  if (argc != 2 || llas_onnx::find_operator("Conv") == nullptr) return 1;
  const auto outputs = llas_onnx::Model(argv[1]).run({{"x", llas::ones({1, 3, 5, 6})}});
  return std::get<llas::Tensor<float>>(outputs[0]).shape() == llas::Shape{1, 4} ? 0 : 1;
}
