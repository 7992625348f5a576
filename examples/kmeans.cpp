// k-means on Fashion-MNIST, ported line by line from kmeans.py. Link it with -lz.
#include <zlib.h>

#include <iostream>
#include <llas/llas.hpp>

using namespace llas;

Tensor<std::uint8_t> read_idx(const std::string& path, Index header) {
  const std::unique_ptr<gzFile_s, int (*)(gzFile)> file(gzopen(path.c_str(), "rb"), gzclose);
  auto bytes = empty<std::uint8_t>({1 << 26});
  const int size = gzread(file.get(), bytes.data(), static_cast<unsigned>(bytes.size()));
  if (size <= header) throw Error("cannot read " + path + "; install dataset-fashion-mnist");
  return bytes[Slice{header, size}];
}

int main(int argc, char** argv) {
  const std::string folder = argc > 1 ? argv[1] : "/usr/share/datasets/fashion-mnist";
  auto x = read_idx(folder + "/train-images-idx3-ubyte.gz", 16).reshape({-1, 784}) / 255.F;
  const auto labels = read_idx(folder + "/train-labels-idx1-ubyte.gz", 8);
  x -= mean(x, 0);
  const Index n = x.shape(0), k = 10;
  const auto lengths = vecdot(x, x).unsqueeze(1);
  const auto distances = [&](const Tensor<float>& centres) {
    return maximum(lengths - 2 * matmul(x, centres.transpose()) + vecdot(centres, centres), 0);
  };

  // k-means++: each new centre is likely to lie far from the others.
  Generator rng(1);
  auto centres = x[choice(n, {1}, rng)];
  for (Index i = 1; i < k; ++i) {
    centres = concat({centres, x[choice(n, {1}, rng, min(distances(centres), 1))]});
  }

  for (int step = 0; step < 30; ++step) {
    const auto members = (argmin(distances(centres), 1) == arange(k).unsqueeze(1)).astype<float>();
    const auto sizes = sum(members, 1, true);
    centres = where(sizes > 0, matmul(members, x) / sizes, centres);
  }

  const auto squares = distances(centres);
  const auto clusters = argmin(squares, 1);
  const auto radii = sqrt(min(squares, 1));
  const auto table = bincount(clusters * 10 + labels, k * 10).reshape({k, 10});
  for (const Index cluster : argsort(-sum(table, 1))) {
    const auto own = radii[clusters == cluster];
    std::cout << own.size() << " of mostly class " << argmax(table[cluster]) << ", at "
              << median(own) << " ± " << llas::std(own) << '\n';
  }
  const double purity = static_cast<double>(sum(max(table, 1))) / static_cast<double>(n);
  std::cout << "purity " << purity << '\n';
  return purity > 0.5 ? 0 : 1;
}
