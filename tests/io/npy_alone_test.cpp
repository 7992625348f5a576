// Includes one header of the library, which must define every method of Tensor.
#include <doctest/doctest.h>

#include <llas/io/npy.hpp>

TEST_CASE("one header gives the whole tensor class") {
  const std::string path = OUTPUT_FOLDER "/npy_alone.npy";
  llas::save_npy(path, llas::Tensor<float>{{3, 8}, {15, 24}});
  auto x = llas::load_npy(path).add_(1).sqrt_().mul_(4).div_(2).sub_(4);
  CHECK(x.sum_to({1, 1}).item() == 12);
  CHECK(x.zero_().exp_().scal_(2)(1, 1) == 2);
  llas::Generator generator(1);
  CHECK(x.normal_(generator).rand_(generator).uniform_(generator, 5, 6)(0, 0) >= 5);
  std::remove(path.c_str());
}
