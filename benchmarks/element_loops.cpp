#include "element_loops.hpp"

namespace bench {

using llas::Index;

void scale_by_index(llas::Tensor<float>& x) {
  const Index rows = x.shape(0);
  const Index cols = x.shape(1);
  for (Index i = 0; i < rows; ++i) {
    for (Index j = 0; j < cols; ++j) x(i, j) = 1 - x(i, j);
  }
}

void scale_by_pointer(float* x, Index rows, Index cols) {
  for (Index i = 0; i < rows; ++i) {
    for (Index j = 0; j < cols; ++j) x[i * cols + j] = 1 - x[i * cols + j];
  }
}

}  // namespace bench
