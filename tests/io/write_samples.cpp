// Writes one file of each format into a folder, for read_samples.py.
#include <cmath>
#include <complex>

#include "llas/io/csv.hpp"
#include "llas/io/json.hpp"
#include "llas/io/npy.hpp"
#include "llas/io/npz.hpp"
#include "llas/io/safetensors.hpp"

int main(int argc, char** argv) {
  if (argc != 2) return 2;
  const std::string stem = std::string(argv[1]) + "/sample";
  const auto x = llas::Tensor<float>{{0.5, INFINITY}, {-2, NAN}}.transpose().set_name("x");
  llas::save_npy(stem + ".npy", x);
  const llas::Tensor<std::complex<double>> z{std::complex(1., -2.), 3};
  llas::save_npy(stem + "_complex.npy", z);
  const llas::Tensor<std::int8_t> bytes{1, -2, 3};
  llas::save_npz(stem + ".npz", {{"x", x}, {"größe/bytes", bytes}, {"z", z}});
  llas::save_npz_compressed(stem + "_compressed.npz", {{"x", x}, {"größe/bytes", bytes}, {"z", z}});
  llas::save_npz(stem + "_empty.npz", {});
  llas::save_csv(stem + ".csv", x, {.header = {"größe, \"cm\"", "=1+1"}});
  llas::save_csv(stem + "_counts.csv", llas::Tensor<int>{{0, 1}, {5, 6}});
  llas::save_json(stem + ".json", x);
  llas::save_safetensors(stem + ".safetensors",
                         {{"x", x},
                          {"z", z.astype<std::complex<float>>()},
                          {"half", x.astype<llas::Float16>()},
                          {"bytes", bytes}},
                         {{"note", "déjà vu"}});
}
