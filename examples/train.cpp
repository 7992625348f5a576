// A two-layer network learns sin(x)·cos(y) by gradient descent, with the gradients written by hand.
#include <iostream>
#include <llas/llas.hpp>

using Tensor = llas::Tensor<float>;

int main() {
  constexpr int samples = 512;
  constexpr int hidden = 32;
  constexpr float rate = 0.05F;
  llas::Generator generator(1);
  const Tensor x = llas::empty({samples, 2}).uniform_(generator, -2, 2);
  const Tensor target = llas::sin(x.slice(1, 0, 1)) * llas::cos(x.slice(1, 1, 2));

  Tensor w1 = llas::randn({2, hidden}, generator);
  Tensor b1 = llas::randn({hidden}, generator);
  Tensor w2 = 0.1 * llas::randn({hidden, 1}, generator);
  Tensor b2(1);

  float loss = 0;
  for (int step = 0; step <= 1000; ++step) {
    const Tensor h = llas::tanh(llas::matmul(x, w1) + b1);
    const Tensor y = llas::matmul(h, w2) + b2;
    loss = llas::mse(y, target);
    if (step % 200 == 0) std::cout << "step " << step << ": loss " << loss << '\n';

    const Tensor dy = 2 * (y - target) / samples;
    const Tensor dh = llas::matmul(dy, w2.transpose()) * (1 - h * h);
    w2 -= rate * llas::matmul(h.transpose(), dy);
    b2 -= rate * dy.sum_to(b2.shape());  // the gradient of broadcasting
    w1 -= rate * llas::matmul(x.transpose(), dh);
    b1 -= rate * dh.sum_to(b1.shape());
  }
  return loss < 0.05 * llas::var(target) ? 0 : 1;
}
