// Whole models in float: PyTorch's losses, the same bits on any number of threads, and memory.
#include <malloc.h>

#include <thread>

#include "train/models.hpp"

namespace testing {
namespace {

TEST_CASE("ten steps of a GPT give PyTorch's losses") {
  Generator generator(1);
  Gpt model(16, 9, 0, generator);
  train::AdamW<> optimizer(model, {.rate = 1e-2, .weight_decay = 0.1, .max_norm = 1});
  Doubles losses(10);
  for (Index step = 0; step < 10; ++step)
    losses(step) = optimizer.minimize(model.loss(3, step % 2));
  CHECK(max(abs(losses - pytorch("train_gpt()"))) < 1e-4);
}

TEST_CASE("ten steps of a residual CNN give PyTorch's losses, and so does its evaluation") {
  Generator generator(1);
  Cnn model(16, 0, generator);
  train::AdamW<> optimizer(model, {.rate = 3e-3});
  Doubles losses(11);
  for (Index step = 0; step < 10; ++step) {
    losses(step) = optimizer.minimize(model.loss(4, 10, step % 2));
  }
  train::set_training(model, false);
  losses(10) = model.loss(4, 10, 2).item();
  CHECK(max(abs(losses - pytorch("train_cnn()"))) < 1e-4);
}

/// The gradients of a second step, and the parameters after it.
std::vector<Floats> two_steps(const std::vector<Var<float>>& parameters,
                              const std::function<Var<float>(Index)>& loss) {
  train::AdamW<> optimizer(parameters, {.max_norm = 0.1});
  optimizer.minimize(loss(0));
  std::vector<Floats> all = optimizer.gradients(loss(1));
  optimizer.step(all);
  for (const Floats& parameter : copies_of(parameters)) all.push_back(parameter);
  return all;
}

TEST_CASE("large: training gives the same bits on any number of threads") {
#ifdef LLAS_USE_CBLAS
  MESSAGE("skipped: the bits that a cblas gives may depend on its own threads");
  return;
#endif
  const auto run = [](int threads) {
    llas::set_num_threads(threads);
    Generator generator(1);
    Gpt gpt(64, 70, 0.1, generator);
    Cnn cnn(24, 0.1, generator);
    std::vector<Floats> all =
        two_steps(train::parameters(gpt), [&](Index step) { return gpt.loss(7, step); });
    for (const Floats& x :
         two_steps(train::parameters(cnn), [&](Index step) { return cnn.loss(11, 30, step); })) {
      all.push_back(x);
    }
    for (const NormedConv& layer : cnn.layers) all.push_back(layer.norm.running_var);
    llas::set_num_threads(0);
    return all;
  };
  const auto check = [&] {
    const std::vector<Floats> expected = run(1);
    for (const int threads : {2, 3, 5}) {
      CAPTURE(threads);
      CHECK(same_bits(run(threads), expected));
    }
  };
  check();
  if (llas::has_bf16_arithmetic()) {
    const llas::Bf16Products scope;
    check();
  }
}

TEST_CASE("large: callers may train side by side, and keep tensors that outlive an optimiser") {
  const auto run = [] {
    const llas::ThreadLimit limit(1);
    Generator generator(1);
    const Gpt gpt(48, 30, 0.1, generator);
    return two_steps(train::parameters(gpt), [&](Index step) { return gpt.loss(7, step); });
  };
  const std::vector<Floats> expected = run();
  std::vector<Floats> results[3];
  std::vector<std::thread> callers;
  for (std::vector<Floats>& result : results) callers.emplace_back([&] { result = run(); });
  for (std::thread& caller : callers) caller.join();
  for (const std::vector<Floats>& result : results) CHECK(same_bits(result, expected));
}

TEST_CASE("large: Bf16Products rounds the operands of big products, forwards and backwards") {
  using Layer = std::function<Var<float>(const Var<float>&, const Var<float>&)>;
  const auto check = [](const Shape& input, const Shape& weight, const Layer& layer) {
    INFO(input, " and ", weight);
    const std::vector<Var<float>> x{Var(noise<float>(input, 1)), Var(noise<float>(weight, 2))};
    const std::vector<Floats> exact = with_gradients(layer(x[0], x[1]), x);
    const Var<float> y = [&] {
      const llas::Bf16Products scope;
      return layer(x[0], x[1]);
    }();
    const std::vector<Floats> rounded = with_gradients(y, x);
    for (std::size_t i = 0; i < exact.size(); ++i) {
      CAPTURE(i);
      const double difference = norm(rounded[i] - exact[i]) / norm(exact[i]);
      CHECK(difference < 0.01);
      CHECK((difference > 1e-4) == llas::has_bf16_arithmetic());
    }
    CHECK(same_bits(with_gradients(layer(x[0], x[1]), x), exact));
  };
  const Layer linear = [](const auto& x, const auto& w) { return nn::linear(x, w, {}); };
  check({256, 192}, {320, 192}, linear);
  check({3, 87, 201}, {263, 201}, linear);
  check({3, 131, 13, 11}, {133, 131, 1, 1},
        [](const auto& x, const auto& w) { return nn::conv2d(x, w, {}); });
  check({3, 67, 21, 19}, {131, 67, 3, 3}, [](const auto& x, const auto& w) {
    return nn::conv2d(x, w, {}, {.stride = {2}, .padding = 1});
  });
  check({2, 134, 15, 14}, {262, 67, 2, 3}, [](const auto& x, const auto& w) {
    return nn::conv2d(x, w, {}, {.dilation = {2, 1}, .padding = {0, 1, 2, 3}, .groups = 2},
                      {.activation = Activation::silu});
  });

  const V x(noise({128, 128}, 1));
  const Doubles exact = nn::linear(x, x, {}).value();
  const llas::Bf16Products scope;
  CHECK(same_bits(nn::linear(x, x, {}).value(), exact));
}

TEST_CASE("large: a checkpoint is repeated in the precision of its first call") {
  const Var<float> x(noise<float>({256, 256}, 1));
  const auto layer = [](const Var<float>& input) { return nn::linear(input, input, {}); };
  const auto [plain, repeated] = [&] {
    const llas::Bf16Products scope;
    return std::pair(layer(x), llas::checkpoint(layer, x));
  }();
  CHECK(same_bits(with_gradients(repeated, {x}), with_gradients(plain, {x})));
}

Index allocated_bytes() {
  const auto counts = mallinfo2();
  return static_cast<Index>(counts.uordblks + counts.hblkhd);
}

TEST_CASE("large: memory stays flat over a thousand steps") {
  const Index at_start = allocated_bytes();
  Generator generator(1);
  Gpt gpt(8, 4, 0.1, generator);
  Cnn cnn(2, 0.1, generator);
  train::Linear<> wide(2, 4200, generator);  // whose tensors are large enough to be kept for reuse
  if (allocated_bytes() == at_start) {
    MESSAGE("skipped: this allocator does not count its bytes");
    return;
  }
  train::AdamW<> of_gpt(gpt, {.max_norm = 1});
  train::Sgd<> of_cnn(cnn, {.momentum = 0.9});
  train::Adam<> of_wide(wide);
  const auto bytes_after = [&](Index steps) {
    for (Index step = 0; step < steps; ++step) {
      of_gpt.minimize(gpt.loss(1, step));
      of_cnn.step(of_cnn.gradients(cnn.loss(2, 4, step)));
      of_wide.minimize(mean(wide(noise<float>({1 + step % 5, 2}, step))));
    }
    return allocated_bytes();
  };
  const Index warm = bytes_after(50);
  CHECK(bytes_after(1000) - warm < 16'000);  // the smallest leak would be 32 bytes a step
}

}  // namespace
}  // namespace testing
