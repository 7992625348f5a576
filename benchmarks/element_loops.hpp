// The same loop over a matrix, by x(i, j) and by pointer.
#pragma once

#include "llas/tensor/tensor.hpp"

namespace bench {

void scale_by_index(llas::Tensor<float>& x);
void scale_by_pointer(float* x, llas::Index rows, llas::Index cols);

}  // namespace bench
