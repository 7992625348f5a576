#include "other.hpp"

llas::PackedMatrix<float> packed_elsewhere(const llas::Tensor<float>& b) {
  return {false, b.shape(0), b.shape(1), b.data(), b.shape(1)};
}

llas::Tensor<float> functions_elsewhere(const llas::Tensor<float>& x) {
  return llas::stack({llas::exp(x), llas::sin(x), llas::erf(x), llas::nn::layer_norm(x + 50000)});
}
