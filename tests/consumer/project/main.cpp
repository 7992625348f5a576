// With product.cpp, a program whose two files both include llas.
#include <llas/llas.hpp>

llas::Tensor<float> square(const llas::Tensor<float>& x);

int main() {
  const auto x = llas::ones({70, 70});
  return llas::sum(square(x)) == 70 * 70 * 70 && llas::array_equal(square(x), llas::matmul(x, x))
             ? 0
             : 1;
}
