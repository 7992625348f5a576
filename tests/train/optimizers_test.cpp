// Optimisers, clipping and schedules against PyTorch's.
#include "train/checks.hpp"

namespace testing {
namespace {

/// A convolution, whose filters lie channels last, and a vector that only odd steps use.
struct Problem {
  train::Conv2d<double> conv;
  V sometimes{Doubles(37)};
  V never{Doubles(2, 2)};

  explicit Problem(Generator generator = Generator(1)) : conv(3, 5, {2, 3}, generator) {
    fill_with_noise(train::parameters<double>(*this));
  }
  void visit(train::Visitor& member) {
    member("conv", conv);
    member("sometimes", sometimes);
    member("never", never);
  }
  [[nodiscard]] V loss(Index step) const {
    const V fit = train::mse(conv(noise({2, 3, 3, 4}, step)), noise({2, 5, 2, 2}, 9));
    return step % 2 == 0 ? fit : fit + mean(sin(3 * sometimes));
  }
};

/// The losses of six steps, and the parameters after them. `prepare` is called before each step.
template <class Optimizer>
Doubles descend(
    const decltype(Optimizer::options)& options,
    const std::function<void(Optimizer&)>& prepare = [](Optimizer&) {}) {
  Problem problem;
  Optimizer optimizer(problem, options);
  Doubles losses(6);
  for (Index step = 0; step < 6; ++step) {
    CHECK(optimizer.steps() == step);
    prepare(optimizer);
    losses(step) = optimizer.minimize(problem.loss(step));
  }
  std::vector<Doubles> all = copies_of(train::parameters<double>(problem));
  all.push_back(losses);
  return digest(all);
}

using Sgd = train::Sgd<double>;
using Adam = train::Adam<double>;
using AdamW = train::AdamW<double>;

void check_steps(const Doubles& ours, const Doubles& expected) {
  require_values(ours, expected, 1e-12);
}

TEST_CASE("Sgd takes PyTorch's steps") {
  check_steps(descend<Sgd>({}), pytorch("descend(SGD)"));
  check_steps(descend<Sgd>({.rate = 0.1, .weight_decay = 0.2}),
              pytorch("descend(SGD, lr=0.1, weight_decay=0.2)"));
  check_steps(descend<Sgd>({.rate = 0.1, .momentum = 0.9}),
              pytorch("descend(SGD, lr=0.1, momentum=0.9)"));
  check_steps(descend<Sgd>({.rate = 0.1, .momentum = 0.8, .weight_decay = 0.2, .nesterov = true}),
              pytorch("descend(SGD, lr=0.1, momentum=0.8, weight_decay=0.2, nesterov=True)"));
  check_steps(descend<Sgd>({.rate = 0.1, .momentum = 0.9, .weight_decay = 0.2, .max_norm = 0.5}),
              pytorch("descend(SGD, lr=0.1, momentum=0.9, weight_decay=0.2, max_norm=0.5)"));
  check_steps(descend<Sgd>({.max_norm = 1000}), pytorch("descend(SGD)"));
}

TEST_CASE("Adam and AdamW take PyTorch's steps") {
  check_steps(descend<Adam>({}), pytorch("descend(Adam)"));
  check_steps(descend<Adam>(
                  {.rate = 0.1, .beta1 = 0.7, .beta2 = 0.9, .epsilon = 0.01, .weight_decay = 0.2}),
              pytorch("descend(Adam, lr=0.1, betas=(0.7, 0.9), eps=0.01, weight_decay=0.2)"));
  check_steps(descend<Adam>({.beta1 = 0, .beta2 = 0}), pytorch("descend(Adam, betas=(0.0, 0.0))"));
  check_steps(descend<AdamW>({}), pytorch("descend(AdamW)"));
  check_steps(descend<AdamW>({.rate = 0.1, .weight_decay = 0.2, .max_norm = 0.5}),
              pytorch("descend(AdamW, lr=0.1, weight_decay=0.2, max_norm=0.5)"));
}

TEST_CASE("options may change between steps, and be scaled for some parameters") {
  const auto halve = [](auto& optimizer) { optimizer.options.rate /= 2; };
  check_steps(descend<Sgd>({.rate = 0.4, .momentum = 0.9}, halve),
              pytorch("descend(SGD, lr=0.4, momentum=0.9, factor=0.5)"));
  check_steps(descend<AdamW>({.rate = 0.4}, halve), pytorch("descend(AdamW, lr=0.4, factor=0.5)"));

  const auto scale = [](auto& optimizer) {
    if (optimizer.steps() > 0) return;
    optimizer.scale_where([](const std::string&, const V& x) { return x.rank() < 2; },
                          {.rate = 2, .weight_decay = 0});
    optimizer.scale_where(
        [](const std::string& name, const V&) { return name.starts_with("conv."); },
        {.rate = 0.25, .weight_decay = 3});
  };
  check_steps(
      descend<AdamW>({.rate = 0.1, .weight_decay = 0.2}, scale),
      pytorch("descend(AdamW, lr=0.1, weight_decay=0.2, scales=[(0.25, 3), (0.5, 0), (2, 0)])"));
  check_steps(
      descend<Sgd>({.rate = 0.1, .weight_decay = 0.2}, scale),
      pytorch("descend(SGD, lr=0.1, weight_decay=0.2, scales=[(0.25, 3), (0.5, 0), (2, 0)])"));
}

TEST_CASE("a step takes gradients of any layout, and leaves them as they are") {
  Problem whole;
  Problem halves;
  Problem dense;
  Problem strided;
  const decltype(AdamW::options) options{.rate = 0.1, .max_norm = 0.5};
  AdamW of_whole(whole, options);
  AdamW of_halves(halves, options);
  AdamW of_dense(std::vector{dense.conv.weight, dense.conv.bias}, options);
  AdamW of_strided(strided.conv, options);
  Random random(1);
  for (const Index step : {0, 2, 4}) {
    of_whole.minimize(whole.loss(step));
    const std::vector<Doubles> gradients = of_halves.gradients(halves.loss(step));
    CHECK(gradients[2].empty());
    of_halves.step(gradients);
    std::vector<Doubles> plain = grad(dense.loss(step), train::parameters<double>(dense.conv));
    const Doubles before = plain[0].clone();
    of_dense.step(plain);
    CHECK(same_bits(plain[0], before));
    for (Doubles& gradient : plain)
      gradient = any_view<double>(gradient.shape(), random).copy_(gradient);
    of_strided.step(plain);
  }
  const Doubles expected = digest(copies_of(train::parameters<double>(whole)));
  for (Problem* other : {&halves, &dense, &strided}) {
    check_steps(digest(copies_of(train::parameters<double>(*other))), expected);
  }
}

TEST_CASE("gradients can be added up, each in its own memory") {
  const V a(Doubles{1, 2});
  const V b(Doubles{3, 4});
  Sgd optimizer(std::vector{a, b}, {.rate = 1});
  std::vector<Doubles> total = optimizer.gradients(sum(a + b));
  const std::vector<Doubles> more = optimizer.gradients(sum(a * b));
  for (const int i : {0, 1}) total[i] += more[i];
  optimizer.step(total);
  require_values(a.value(), {-3, -3});
  require_values(b.value(), {1, 1});
}

TEST_CASE("a parameter may be a strided view, a single number, or listed twice") {
  Doubles memory{{1, 2, 3}, {4, 5, 6}};
  const V view(memory.slice(1, {}, {}, -2));
  const V number(llas::full<double>({}, 2));
  Sgd optimizer(std::vector{view, number, view}, {.rate = 0.5, .momentum = 0.5});
  for (int step = 0; step < 2; ++step) optimizer.minimize(sum(view * Doubles{2, 4}) + 4 * number);
  require_values(memory, {{-4, 2, 0.5}, {-1, 5, 3.5}});
  CHECK(number.item() == -3);
}

TEST_CASE("large: a long parameter in float takes the steps of one in double") {
  const Index count = 300'007;
  const Var<float> x(noise<float>({count}, 1));
  const V exact(x.value().astype<double>());
  train::AdamW<> in_float(std::vector{x}, {.rate = 0.1, .max_norm = 1});
  in_float.step({noise<float>({count}, 2)});
  // The first step of Adam is the gradient over its magnitude.
  const Doubles gradient = noise({count}, 2) / norm(noise({count}, 2));
  CHECK(error(x.value(), exact.value() * 0.999 - 0.1 * gradient / (abs(gradient) + 1e-8)) < 1e-6);
}

TEST_CASE("clip_grad_norm scales all gradients together") {
  std::vector<Doubles> gradients{noise({3, 4}, 1).transpose(), {}, noise({5}, 2)};
  const double before = std::hypot(norm(gradients[0]), norm(gradients[2]));
  CHECK(train::clip_grad_norm(gradients, 100) == doctest::Approx(before).epsilon(1e-14));
  CHECK(same_bits(gradients[2], noise({5}, 2)));
  train::clip_grad_norm(gradients, 0.5);
  check_steps(digest({gradients[0], gradients[2]}),
              pytorch("clipped([noise([3, 4], 1).T, noise([5], 2)], 0.5)"));

  std::vector<Floats> huge{Floats{3e30F, 4e30F}};  // whose squares are beyond float
  train::clip_grad_norm(huge, 1);
  require_values(huge[0], {0.6, 0.8}, 1e-6);
}

TEST_CASE("a norm that is not finite is an error that changes nothing") {
  for (const double bad : {HUGE_VAL, std::nan("")}) {
    Problem problem;
    AdamW optimizer(problem, {.rate = 0.1, .weight_decay = 0.2, .max_norm = 0.5});
    Doubles losses(6);
    for (Index step = 0; step < 6; ++step) {
      std::vector<Doubles> gradients = optimizer.gradients(problem.loss(step));
      gradients[1](4) = bad;
      const Doubles before = gradients[0].clone();
      CHECK_REFUSED("finite", optimizer.step(gradients));
      CHECK_REFUSED("finite", train::clip_grad_norm(gradients, 1));
      CHECK(same_bits(gradients[0], before));
      losses(step) = optimizer.minimize(problem.loss(step));
    }
    CHECK(optimizer.steps() == 6);
    std::vector<Doubles> all = copies_of(train::parameters<double>(problem));
    all.push_back(losses);
    check_steps(digest(all), pytorch("descend(AdamW, lr=0.1, weight_decay=0.2, max_norm=0.5)"));
  }
}

TEST_CASE("schedules are those of PyTorch and transformers") {
  const auto factors = [](const std::function<double(Index)>& schedule) {
    Doubles all(13);
    for (Index step = 0; step < all.size(); ++step) all(step) = schedule(step);
    return all;
  };
  check_steps(factors(train::CosineSchedule{.steps = 12}),
              pytorch("factors(CosineAnnealingLR, 12)"));
  check_steps(factors(train::CosineSchedule{.steps = 12, .last = 0.1}),
              pytorch("factors(CosineAnnealingLR, 12, 0.1)"));
  check_steps(factors(train::LinearSchedule{.steps = 8, .last = 0.25}),
              pytorch("factors(LinearLR, 1, 0.25, 8)"));
  check_steps(factors(train::StepSchedule{.every = 4, .factor = 0.3}),
              pytorch("factors(StepLR, 4, 0.3)"));

  // The first step of a warm-up already learns, while that of transformers has a rate of zero.
  const auto check_warmed = [](const Doubles& ours, const Doubles& expected) {
    check_steps(ours.slice(0, 0, 4), expected.slice(0, 1, 5));
    check_steps(ours.slice(0, 4), expected.slice(0, 4));
  };
  check_warmed(factors(train::CosineSchedule{.steps = 12, .warmup = 4}),
               pytorch("factors(get_cosine_schedule_with_warmup, 4, 12)"));
  check_warmed(factors(train::LinearSchedule{.steps = 10, .warmup = 4}),
               pytorch("factors(get_linear_schedule_with_warmup, 4, 10)"));
  CHECK(train::CosineSchedule{.steps = 12, .last = 0.1}(20) == doctest::Approx(0.1));
  CHECK(std::isfinite(train::CosineSchedule{.steps = 4, .warmup = 4}(4)));
}

}  // namespace
}  // namespace testing
