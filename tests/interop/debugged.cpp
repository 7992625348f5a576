// The program that gdb_test.sh stops, to print these variables.
#include <complex>

#include "llas/tensor/tensor.hpp"

int main() {
  float elements[1000];
  for (int i = 0; i < 1000; ++i) elements[i] = static_cast<float>(i);
  std::int8_t bytes[]{65, -3};
  bool flags[]{true, false};
  llas::Float16 halves[]{llas::Float16(1.5F)};
  llas::BFloat16 bfloats[]{llas::BFloat16(-256.0F)};
  std::complex<double> numbers[]{{1, -2}, {0.5, 3}};

  const auto matrix = llas::wrap(elements, {2, 3});
  const auto view = matrix.transpose().flip(0);
  const auto single = matrix.index(1, 2);
  const auto large = llas::wrap(elements, {2, 500});
  const llas::Tensor<float> empty;
  [[maybe_unused]] const auto& reference = single;
  const auto of_bytes = llas::wrap(bytes, {2});
  const auto of_flags = llas::wrap(flags, {2});
  const auto of_halves = llas::wrap(halves, {1});
  const auto of_bfloats = llas::wrap(bfloats, {1});
  const auto of_numbers = llas::wrap(numbers, {2});
  __builtin_trap();
}
