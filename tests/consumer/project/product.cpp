#include <llas/llas.hpp>

llas::Tensor<float> square(const llas::Tensor<float>& x) { return llas::matmul(x, x); }
