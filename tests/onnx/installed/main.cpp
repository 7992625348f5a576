// An outside program. It solves a system, trains a model, and runs the ONNX file that its argument
// names on one image of ones.
#include <llas/linalg.hpp>
#include <llas/train.hpp>

#include "onnx/model.hpp"
#include "onnx/operator.hpp"

int main(int argc, char** argv) {
  if (argc != 2 || llas_onnx::find_operator("Conv") == nullptr) return 1;
  const llas::Tensor<float> x{{2, 1}, {1, 3}};
  const llas::Tensor<float> y{{1}, {-2}};
  if (!llas::allclose(llas::linalg::solve(x, y), llas::Tensor<float>{{1}, {-1}})) return 2;

  llas::Generator generator(1);
  llas::train::Linear<> line(2, 1, generator);
  llas::train::Sgd<> optimizer(line, {.rate = 0.1});
  for (int step = 0; step < 200; ++step) optimizer.minimize(llas::mse(line(x), y));
  if (llas::mse(line(x), y).value().item() > 1e-6) return 3;

  const auto outputs = llas_onnx::Model(argv[1]).run({{"x", llas::ones({1, 3, 5, 6})}});
  return std::get<llas::Tensor<float>>(outputs[0]).shape() == llas::Shape{1, 4} ? 0 : 4;
}
