// Prints the instruction set in use, and a product that needs its FMA and its f16 conversions.
#include <cstdio>
#include <vector>

#include "llas/quant/packed_weights.hpp"

int main() {
  const std::vector<llas::Float16> weights(32, llas::Float16(0.5F));
  const std::vector<float> x(32, 3);
  float y = 0;
  llas::gemm(1, x.data(), 32,
             llas::PackedWeights<float>({llas::WeightType::f16, 1, 32, weights.data()}), &y, 1);
  std::printf("%s %g\n", llas::isa_name(), y);
}
