// Several processes train one model. Each takes its share of every batch, and MPI averages their
// gradients. Build it with mpicxx, and run it as `mpirun -n 2 data_parallel [STEPS]`.
#include <mpi.h>

#include <charconv>
#include <iostream>
#include <llas/train.hpp>

namespace train = llas::train;
using llas::Index;
using Tensor = llas::Tensor<float>;
using Var = llas::Var<float>;

constexpr Index samples_per_rank = 32;  // in each batch

struct Classifier {
  train::Linear<> hidden, output;

  void visit(train::Visitor& member) {
    member("hidden", hidden);
    member("output", output);
  }
  Var operator()(const train::Input<>& x) const {
    return output(hidden(x, {.activation = llas::Activation::gelu}));
  }
};

/// The processes that train together.
struct Team {
  MPI_Comm communicator;
  int rank = 0, size = 0;

  explicit Team(MPI_Comm members) : communicator(members) {
    MPI_Comm_rank(communicator, &rank);
    MPI_Comm_size(communicator, &size);
  }

  /// A gradient has no gaps, and the same layout on every rank, so MPI can sum it where it lies.
  void average(Tensor& gradient) const {
    if (gradient.empty()) return;  // the loss does not depend on this parameter
    MPI_Allreduce(MPI_IN_PLACE, gradient.data(), static_cast<int>(gradient.size()), MPI_FLOAT,
                  MPI_SUM, communicator);
    gradient /= size;
  }
};

/// Learns which of a point's first three coordinates is the largest.
Classifier fit(const Team& team, Index batch_size, Index steps) {
  // One seed gives every rank the same data, first weights and batches.
  llas::Generator generator(1);
  const Tensor points = llas::randn({100 * batch_size, 20}, generator);
  const auto labels = llas::argmax(points.slice(1, 0, 3), 1);
  Classifier model{{20, 64, generator}, {64, 3, generator}};
  train::Sgd<> optimizer(model, {.rate = 0.05, .momentum = 0.9});
  train::Batches batches(labels.size(), batch_size, generator);

  for (Index step = 1; step <= steps; ++step) {
    const auto share = batches.next().reshape({team.size, -1})[team.rank];
    const Var loss = train::cross_entropy(model(points[share]), labels[share]);
    std::vector<Tensor> gradients = optimizer.gradients(loss);
    for (Tensor& gradient : gradients) team.average(gradient);
    optimizer.step(gradients);  // the same step on every rank, so the models stay equal
    if (team.rank == 0 && (step % 100 == 0 || step == steps))
      std::cout << "step " << step << " of " << steps << ": loss " << loss.item() << '\n';
  }
  return model;
}

bool equal_to_rounding(Classifier& a, Classifier& b) {
  return std::ranges::equal(
      train::parameters(a), train::parameters(b),
      [](const Var& x, const Var& y) { return llas::allclose(x.value(), y.value(), 1e-5, 1e-5); });
}

Index parse_steps(const std::string& text) {
  Index steps = 0;
  const char* end = std::from_chars(text.data(), text.data() + text.size(), steps).ptr;
  if (*end != '\0' || steps < 1)
    throw llas::Error("the steps must be a positive number, not " + text);
  return steps;
}

int main(int argc, char** argv) try {
  int granted = 0;  // llas has threads of its own, but only this one calls MPI
  MPI_Init_thread(&argc, &argv, MPI_THREAD_FUNNELED, &granted);
  const Index steps = argc > 1 ? parse_steps(argv[1]) : 300;
  const Team everyone(MPI_COMM_WORLD);
  const Index batch_size = everyone.size * samples_per_rank;

  Classifier together = fit(everyone, batch_size, steps);
  if (everyone.rank == 0) {
    std::cout << "The same again in one process:\n";
    Classifier alone = fit(Team(MPI_COMM_SELF), batch_size, steps);
    if (!equal_to_rounding(together, alone)) throw llas::Error("the two models differ");
    std::cout << everyone.size << " ranks match one process with a batch of " << batch_size << '\n';
  }
  MPI_Finalize();
} catch (const std::exception& error) {
  std::cerr << "data_parallel: " << error.what() << '\n';
  return MPI_Abort(MPI_COMM_WORLD, 1);  // or the other ranks would wait for this one
}
