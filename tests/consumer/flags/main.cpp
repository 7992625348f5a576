// Checks a file that was built with other flags, by plain arithmetic.
#include <cmath>
#include <iostream>

#include "other.hpp"

int main() {
  constexpr int size = 70;
  auto x = llas::empty({size});
  auto b = llas::empty({size, size});
  for (int i = 0; i < size; ++i) x(i) = static_cast<float>(i - 35) / 4;
  for (int i = 0; i < size * size; ++i) b.data()[i] = static_cast<float>(i % 11);
  llas::Tensor<float> product(size);
  llas::gemm(false, 1, 1, x.data(), size, packed_elsewhere(b), 0, product.data(), size);
  const llas::Tensor<float> functions = functions_elsewhere(x);

  int wrong = 0;
  const auto check = [&](const char* name, double actual, double expected) {
    if (std::abs(actual - expected) <= 4e-7 * std::abs(expected)) return;
    std::cerr << name << " gives " << actual << ", not " << expected << '\n';
    ++wrong;
  };
  const double variance = (size * size - 1) / 12.0 / 16;
  for (int j = 0; j < size; ++j) {
    const double value = x(j);
    double sum = 0;
    for (int i = 0; i < size; ++i) sum += x(i) * b(i, j);
    check("gemm", product(j), sum);
    check("exp", functions(0, j), std::exp(value));
    check("sin", functions(1, j), std::sin(value));
    check("erf", functions(2, j), std::erf(value));
    check("layer_norm", functions(3, j), (value + 0.125) / std::sqrt(variance + 1e-5));
  }
  return wrong == 0 ? 0 : 1;
}
