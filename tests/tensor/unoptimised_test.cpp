// Built at -O0, where plain indexing is checked.
#include <doctest/doctest.h>

#include "llas/tensor/tensor.hpp"

TEST_CASE("an unoptimised build checks x(i, j)") {
  llas::Tensor<float> x{{1, 2, 3}, {4, 5, 6}};
  CHECK(x(1, 2) == 6);
  CHECK_THROWS_WITH(x(1), "x(...): 1 indices given for shape (2, 3)");
  CHECK_THROWS_WITH(
      x(1, -1),
      "x(...): index -1 is out of range for axis 1 of shape (2, 3); at() takes negative indices");
  CHECK_THROWS_AS(std::as_const(x)(0, 3), llas::Error);
  CHECK_THROWS_AS(x(0, 0, 0), llas::Error);
  CHECK_THROWS_WITH(x.shape()[2], "axis 2 is out of range for shape (2, 3)");
}
