// What copies of a module share, and what they do not.
#include "llas/train/checkpoint.hpp"
#include "support/files.hpp"
#include "train/checks.hpp"

namespace testing {
namespace {

/// Has tied weights, buffers, filters that are not contiguous, and a random state.
struct TiedWithDropout {
  train::Embedding<double> table;
  train::Linear<double> head;
  train::Conv2d<double> conv;
  train::BatchNorm<double> norm{2};
  train::Dropout<double> dropout;

  explicit TiedWithDropout(Generator generator)
      : table(4, 3, generator),
        head(3, 4, generator),
        conv(3, 2, {2}, generator),
        dropout(0.5, generator) {
    head.weight = table.weight;
  }

  void visit(train::Visitor& member) {
    member("table", table);
    member("head", head);
    member("conv", conv);
    member("norm", norm);
    member("dropout", dropout);
  }

  [[nodiscard]] V loss() const {
    return sum(sin(head(table(Indices{0, 2})))) + sum(sin(norm(conv(noise({2, 3, 3, 3}, 1)))));
  }
};

TEST_CASE("a module that is passed by value does not repeat its dropout masks") {
  const TiedWithDropout model(Generator(1));
  const V x(llas::ones<double>({200}));
  const auto by_copy = [&] { return TiedWithDropout(model).dropout(x).value(); };
  const Doubles first = by_copy();
  CHECK(!same_bits(first, by_copy()));
}

TEST_CASE("a clone has the same values in memory of its own, with its ties and its frozen parts") {
  TiedWithDropout model(Generator(1));
  train::freeze(model.norm);
  TiedWithDropout copy = train::clone(model);
  CHECK(same_bits(copy.conv.weight.value(), model.conv.weight.value()));
  CHECK(copy.conv.weight.value().strides() == model.conv.weight.value().strides());
  CHECK(train::parameters<double>(copy).size() == 4);

  const Doubles before = model.table.weight.value().clone();
  train::Sgd<double>(copy, {.rate = 0.1}).minimize(copy.loss());
  CHECK(same_bits(model.table.weight.value(), before));
  CHECK(!same_bits(copy.table.weight.value(), before));
  CHECK(same_bits(copy.head.weight.value(), copy.table.weight.value()));
  CHECK(model.norm.num_batches_tracked.item() == 0);
  CHECK(same_bits(model.norm.running_mean, Doubles(2)));

  train::freeze(copy);
  CHECK(train::parameters<double>(copy).empty());
  train::unfreeze(copy);
  CHECK(train::parameters<double>(copy).size() == 6);
}

TEST_CASE("weights that differ in the file are not loaded into one tied parameter") {
  const TemporaryFolder folder;
  TiedWithDropout untied(Generator(1));
  untied.head.weight = V(untied.table.weight.value() + 1);
  train::save_weights(folder / "untied", untied);
  TiedWithDropout model(Generator(2));
  const Doubles before = model.table.weight.value().clone();
  CHECK_REFUSED("tied", train::load_weights(folder / "untied", model));
  CHECK(same_bits(model.table.weight.value(), before));
}

TEST_CASE("the weights of a checkpoint's first part load on their own") {
  const TemporaryFolder folder;
  TiedWithDropout model(Generator(1));
  train::Adam<double> optimizer(model);
  optimizer.minimize(model.loss());
  train::save_checkpoint(folder / "run", model, optimizer);
  TiedWithDropout other(Generator(2));
  CHECK(train::load_weights(folder / "run", other).empty());
  CHECK(same_bits(other.conv.weight.value(), model.conv.weight.value()));
  CHECK(same_bits(other.norm.running_var, model.norm.running_var));
  CHECK_REFUSED("weight", train::load_weights(folder / "run", other.head));
}

TEST_CASE("gradients add up though a batch does not use every parameter") {
  const V a(Doubles{1, 2});
  const V b(Doubles{3, 5});
  const train::Sgd<double> optimizer({a, b});
  std::vector<Doubles> sums;
  for (const V& loss : {sum(a), sum(a * b), sum(b)})
    train::accumulate(sums, optimizer.gradients(loss));
  CHECK(same_bits(sums[0], Doubles{4, 6}));
  CHECK(same_bits(sums[1], Doubles{2, 3}));
  CHECK_REFUSED("gradients", train::accumulate(sums, {Doubles{1, 2}}));
  CHECK(train::cross_entropy(Doubles{{0, 0}}, Indices{1}) == doctest::Approx(std::log(2)));
}

}  // namespace
}  // namespace testing
