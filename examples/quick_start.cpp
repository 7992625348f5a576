// A first look: make tensors, take views, compute and print.
//   g++ -std=c++20 -O2 -Iinclude examples/quick_start.cpp && ./a.out
#include <iostream>
#include <llas/llas.hpp>

int main() {
  const llas::Tensor<float> a{{1, 2, 3}, {4, 5, 6}};
  const auto b = llas::arange<float>(12).reshape({3, 4});
  auto c = llas::matmul(a, b) / 2;
  std::cout << c.set_name("c") << '\n';

  // A view shares its data, and a trailing underscore means in place.
  c.slice(/*axis*/ 1, /*start*/ 0, /*stop*/ 2).zero_();
  std::cout << c << "\nrow means: " << llas::mean(c, 1) << "\nlargest: " << llas::max(c) << '\n';

  // BLAS on plain arrays: y = 2·A·x.
  const float x[] = {1, 0, -1};
  float y[2];
  llas::gemv(false, 2, 3, 2, a.data(), 3, x, 1, 0, y, 1);
  std::cout << "gemv with " << llas::isa_name() << ": " << y[0] << ", " << y[1] << '\n';

  try {
    llas::matmul(a, a);
  } catch (const llas::Error& error) {
    std::cout << error.what() << '\n';
  }
}
