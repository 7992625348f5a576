// A convolutional network learns to tell the ten kinds of clothes in Fashion-MNIST apart.
// Link it with -lz, and run it as `cnn [STEPS [FOLDER]]`.
#include <zlib.h>

#include <charconv>
#include <iostream>
#include <llas/train.hpp>

namespace train = llas::train;
using llas::Activation;
using llas::Generator;
using llas::Index;
using Bytes = llas::Tensor<std::uint8_t>;
using Var = llas::Var<float>;

constexpr Index side = 28;
constexpr Index batch_size = 64;

/// Finds features in each 3 × 3 window, and halves the image's sides.
struct Stage {
  train::Conv2d<> conv;
  train::BatchNorm<> norm;

  Stage(Index inputs, Index outputs, Generator& generator)
      : conv(inputs, outputs, {3}, generator, {.padding = 1}, /*bias*/ false), norm(outputs) {}

  // Naming the members is all that a module must do. The optimiser finds the parameters this way.
  void visit(train::Visitor& member) {
    member("conv", conv);
    member("norm", norm);
  }
  Var operator()(const train::Input<>& x) {
    return llas::nn::max_pool2d(norm(conv(x), {.activation = Activation::relu}), {.kernel = {2}});
  }
};

struct Network {
  Stage first, second;
  train::Linear<> hidden;
  train::Dropout<> dropout;
  train::Linear<> output;

  explicit Network(Generator& generator)
      : first(1, 32, generator),
        second(32, 64, generator),
        hidden(64 * (side / 4) * (side / 4), 128, generator),
        dropout(0.2, generator),
        output(128, 10, generator) {}

  void visit(train::Visitor& member) {
    member("first", first);
    member("second", second);
    member("hidden", hidden);
    member("dropout", dropout);
    member("output", output);
  }
  /// A score for each class of each image.
  Var operator()(const Bytes& images) {
    const Var features = second(first(images / 255.F)).flatten(1);
    return output(dropout(hidden(features, {.activation = Activation::relu})));
  }
};

Bytes read_idx(const std::string& path, Index header) {
  const std::unique_ptr<gzFile_s, int (*)(gzFile)> file(gzopen(path.c_str(), "rb"), gzclose);
  auto bytes = llas::empty<std::uint8_t>({1 << 26});
  const int size = gzread(file.get(), bytes.data(), static_cast<unsigned>(bytes.size()));
  if (size <= header) throw llas::Error("cannot read " + path + "; install dataset-fashion-mnist");
  return bytes.slice(0, header, size);
}

struct Dataset {
  Bytes images;
  llas::Tensor<Index> labels;

  explicit Dataset(const std::string& prefix)
      : images(read_idx(prefix + "-images-idx3-ubyte.gz", 16)),
        labels(read_idx(prefix + "-labels-idx1-ubyte.gz", 8).astype<Index>()) {
    if (images.size() != size() * side * side)
      throw llas::Error("the files " + prefix + "-* do not hold a 28 × 28 image for each label");
    images = images.reshape({size(), 1, side, side});
  }
  [[nodiscard]] Index size() const { return labels.size(); }
};

void fit(Network& network, const Dataset& data, Index steps, Generator& generator) {
  train::AdamW<> optimizer(network, {.weight_decay = 0.05});
  const train::CosineSchedule schedule{.steps = steps, .warmup = steps / 10};
  train::Batches batches(data.size(), batch_size, generator);
  for (Index step = 0; step < steps; ++step) {
    const auto rows = batches.next();
    optimizer.options.rate = 2e-3 * schedule(step);
    const float loss =
        optimizer.minimize(train::cross_entropy(network(data.images[rows]), data.labels[rows]));
    if (step % 250 == 0)
      std::cerr << "step " << step << " of " << steps << ": loss " << loss << '\n';
  }
}

double accuracy(Network& network, const Dataset& data) {
  train::set_training(network, false);  // no dropout, and batch norm uses what it has seen so far
  const llas::NoGrad keep_no_record;
  Index correct = 0;
  for (Index start = 0; start < data.size(); start += batch_size) {
    const llas::Slice rows{start, start + batch_size};
    const auto guesses = llas::argmax(network(data.images[rows]).value(), 1);
    correct += llas::count_nonzero(guesses == data.labels[rows]);
  }
  return static_cast<double>(correct) / static_cast<double>(data.size());
}

Index parse_steps(const std::string& text) {
  Index steps = 0;
  const char* end = std::from_chars(text.data(), text.data() + text.size(), steps).ptr;
  if (*end != '\0' || steps < 1)
    throw llas::Error("the steps must be a positive number, not " + text);
  return steps;
}

int main(int argc, char** argv) try {
  const Index steps = argc > 1 ? parse_steps(argv[1]) : 5000;
  const std::string folder = argc > 2 ? argv[2] : "/usr/share/datasets/fashion-mnist";
  const Dataset training(folder + "/train"), test(folder + "/t10k");

  Generator generator(1);
  Network network(generator);
  fit(network, training, steps, generator);
  std::cout << "accuracy on the test set: " << 100 * accuracy(network, test) << "%\n";
} catch (const std::exception& error) {
  std::cerr << "cnn: " << error.what() << '\n';
  return 1;
}
