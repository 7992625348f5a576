// A program that needs llas::npz.
#include <llas/io/npz.hpp>

int main() {
  llas::save_npz("archive.npz", {{"x", llas::Tensor<float>{1, 2}}});
  return llas::NpzFile("archive.npz").load<float>("x")(1) == 2 ? 0 : 1;
}
