// What changes with each call: dropout's masks, running statistics, and the order of batches.
#include <set>

#include "train/checks.hpp"

namespace testing {
namespace {

TEST_CASE("dropout drops its share, scales the rest, and passes gradients through the same mask") {
  const Var<float> x(llas::full<float>({100, 201}, 3));
  for (const double probability : {0.01, 0.25, 0.9}) {
    CAPTURE(probability);
    Generator generator(1);
    const Var<float> y = nn::dropout(x, probability, generator);
    const Doubles kept = (y.value() != 0).astype<double>();
    const double deviation = std::sqrt(probability * (1 - probability));
    CHECK(std::abs(1 - mean(kept) - probability) < 4 * deviation / std::sqrt(kept.size()));
    CHECK(error(y.value(), kept * 3 / (1 - probability)) < 1e-6);
    CHECK(error(with_gradients(y, {x})[1], kept * noise(x.shape(), 0) / (1 - probability)) < 1e-6);
  }
}

TEST_CASE("dropout's choices are independent, and follow from the seed") {
  const V x(llas::ones<double>({4000}));
  Generator generator(1);
  const auto signs = [&](Generator& source) { return nn::dropout(x, 0.5, source).value() - 1; };
  const Doubles first = signs(generator);
  const Doubles second = signs(generator);
  for (Index shift = 0; shift <= 64; ++shift) {
    CHECK(std::abs(mean(first * roll(second, shift, 0))) < 0.07);
    CHECK(std::abs(mean(first * roll(first, shift + 1, 0))) < 0.07);
  }
  Generator again(1);
  CHECK(same_bits(signs(again), first));

  const train::Dropout<double> one(0.5, generator);
  const train::Dropout<double> other(0.5, generator);
  CHECK(!same_bits(one(x).value(), other(x).value()));
  CHECK(!same_bits(one(x).value(), one(x).value()));
}

TEST_CASE("dropout has two derivatives on strided and broadcast operands") {
  const auto dropped = [](const std::vector<V>& x) {
    Generator generator(1);
    return nn::dropout(x[0].expand({2, 3, 4, 2}), 0.4, generator).transpose(1, 3);
  };
  const auto gradient = [&](const std::vector<V>& x) {
    return differentiable_grad(sum(sin(dropped(x))), x)[0];
  };
  Random random(1);
  for (const Shape& shape : {Shape{2, 3, 4, 2}, {2, 3, 4, 2}, {2, 3, 4, 2}, {3, 1, 2}}) {
    CHECK(llas::gradcheck(dropped, {any_view<double>(shape, random)}).report == "");
    CHECK(llas::gradcheck(gradient, {any_view<double>(shape, random)}).report == "");
  }
}

TEST_CASE("dropout of none, of all, and in evaluation") {
  Generator generator(1);
  const V x(noise({50}, 1));
  require_values(nn::dropout(x, 0, generator).value(), x.value());
  for (const Doubles& each : with_gradients(nn::dropout(x, 1, generator), {x})) {
    require_values(each, Doubles(50));
  }
  train::Dropout<double> dropout(0.5, generator);
  train::set_training(dropout, false);
  require_values(dropout(x).value(), x.value());
  train::set_training(dropout, true);
  CHECK(any(dropout(x).value() == 0));
}

TEST_CASE("running statistics are PyTorch's") {
  const auto track = [](train::BatchNorm<double> norm, const Shape& shape) {
    for (Index step = 1; step <= 3; ++step) CHECK(norm(step + noise(shape, step)).shape() == shape);
    train::set_training(norm, false);
    const Doubles y = norm(noise(shape, 4)).value();
    return digest(
        {y, norm.running_mean, norm.running_var, norm.num_batches_tracked.astype<double>()});
  };
  using Norm = train::BatchNorm<double>;
  require_values(track(Norm(3), {2, 3}), pytorch("track(nn.BatchNorm1d(3), [2, 3])"), 1e-12);
  require_values(track(Norm(3, {.momentum = 0.6, .epsilon = 0.1}), {2, 3, 5}),
                 pytorch("track(nn.BatchNorm1d(3, 0.1, 0.6), [2, 3, 5])"), 1e-12);
  const llas::NoGrad scope;
  require_values(track(Norm(19), {2, 19, 3, 4}),
                 pytorch("track(nn.BatchNorm2d(19), [2, 19, 3, 4])"), 1e-12);
}

TEST_CASE("running statistics may be strided, and an empty batch does not spoil them") {
  const V scale(Doubles{1, 1});
  Doubles both{{0, 1}, {0, 1}};
  Doubles mean = both.select(1, 0);
  Doubles variance = both.select(1, 1);
  const auto normalize = [&](const Doubles& x) {
    return nn::batch_norm(V(x), scale, {}, {mean, variance}, {.momentum = 0.5});
  };
  normalize({{1, 10}, {3, 14}});
  require_values(both, {{1, 1.5}, {6, 4.5}}, 1e-15);
  CHECK(normalize(Doubles(0, 2)).shape() == Shape{0, 2});
  require_values(both, {{1, 1.5}, {6, 4.5}}, 1e-15);
}

TEST_CASE("a checkpoint repeats dropout's masks, and updates running statistics once") {
  const auto run = [](int depth) {
    Generator generator(1);
    const train::Dropout<double> dropout(0.3, generator);
    const train::BatchNorm<double> norm(4);
    const V x(noise({6, 4}, 1));
    const auto block = [&](const V& input) {
      return nn::dropout(dropout(norm(dropout(input))), 0.2, generator);
    };
    const auto nested = [&](const V& input) { return dropout(llas::checkpoint(block, input)); };
    const auto plain = [&](const V& input) { return dropout(block(input)); };
    const auto call = [&](const V& input) {
      return depth == 0   ? plain(input)
             : depth == 1 ? nested(input)
                          : llas::checkpoint(nested, input);
    };
    std::vector<Doubles> all;
    for (int step = 0; step < 2; ++step) {
      const V y = call(call(x));
      for (int pass = 0; pass < 2; ++pass) {
        all.push_back(digest(with_gradients(y, {x, norm.weight, norm.bias})));
      }
    }
    CHECK(norm.num_batches_tracked.item() == 4);
    return digest({llas::concat(all), norm.running_mean, norm.running_var});
  };
  require_values(run(1), run(0), 1e-13);
  require_values(run(2), run(0), 1e-13);
}

TEST_CASE("Batches gives each index once in an epoch, in a new order") {
  Generator generator(1);
  constexpr Index count = 21;
  for (const Index size : {1, 5, 7, 40}) {
    for (const bool drop_last : {false, true}) {
      if (drop_last && size > count) continue;
      INFO("size ", size, ", drop_last ", drop_last);
      train::Batches batches(count, size, generator, {.drop_last = drop_last});
      const Index used = drop_last ? count / size * size : count;
      CHECK(batches.per_epoch() == (used + size - 1) / size);
      std::set<std::vector<Index>> orders;
      for (Index epoch = 0; epoch < 3; ++epoch) {
        std::vector<Index> order;
        for (Index i = 0; i < batches.per_epoch(); ++i) {
          CHECK(batches.epoch() == epoch);
          const Indices batch = batches.next();
          CHECK(batch.shape() == Shape{std::min(size, used - i * size)});
          for (const Index index : batch) order.push_back(index);
        }
        const std::set<Index> distinct(order.begin(), order.end());
        CHECK(std::ssize(distinct) == used);
        CHECK((*distinct.begin() >= 0 && *distinct.rbegin() < count));
        orders.insert(order);
      }
      CHECK(orders.size() == 3);
    }
  }
}

TEST_CASE("a batch stays as it is while later ones are drawn") {
  Generator generator(1);
  train::Batches batches(20, 10, generator);
  const Indices first = batches.next();
  const Indices copy = first.clone();
  while (batches.epoch() < 3) CHECK(batches.next().size() == 10);
  CHECK(same_bits(first, copy));
}

}  // namespace
}  // namespace testing
