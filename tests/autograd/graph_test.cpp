// What the graph keeps, frees and refuses.
#include "llas/autograd.hpp"
#include "support/tensors.hpp"

namespace testing {
namespace {

using Var = llas::Var<double>;
using Doubles = Tensor<double>;

TEST_CASE("gradients are dense tensors of their own, in float too") {
  const llas::Var<float> a(Tensor<float>{1, 2});
  const llas::Var<float> b(Tensor<float>{3, 4});
  const llas::Var<float> unused(Tensor<float>{5});
  const llas::Var<float> both = a + b;
  auto gradients = grad(sum(both * 2), {a, b, unused, both, a});
  gradients[0].zero_();
  for (const int i : {1, 3, 4}) require_values(gradients[i], {2, 2});
  require_values(gradients[2], {0});
  require_values(grad(sum(a), {a})[0].add_(1), {2, 2});
}

TEST_CASE("constants and detached values pass no gradient") {
  const Var x(Doubles{3});
  require_values(grad(x * detach(x), {x})[0], {3});
  CHECK_THROWS_WITH(grad(x, {detach(x)}), doctest::Contains("input 0 is a constant"));
  CHECK_THROWS_WITH(grad(llas::concat({x, x}), {x}),
                    "grad: the loss has shape (2,); reduce it to one element, or use vjp");
  const llas::NoGrad scope;
  CHECK(!exp(x).requires_grad());
}

TEST_CASE("an operand that changes before the backward pass is an error") {
  Doubles data = llas::linspace<double>(1, 2, 128).reshape({8, 16});
  Doubles factors = data.clone();
  const Var w(data);
  const auto refuses = [&](const Var& loss, const auto& change) {
    CHECK_NOTHROW(grad(loss, {w}));
    change();
    CHECK_THROWS_WITH(grad(loss, {w}), doctest::Contains("changed"));
  };
  refuses(sum(sin(w)), [&] { data *= -1; });
  refuses(sum(square(w.transpose().slice(0, 0, {}, 3))), [&] { data(7, 15) = 0; });
  refuses(sum(w * factors), [&] { std::swap(factors(0, 0), factors(4, 0)); });
  refuses(sum(llas::checkpoint([](const Var& x) { return sin(x); }, w)), [&] { w.value() += 1; });
  CHECK_THROWS_AS(exp(w).value().zero_(), llas::Error);

  Tensor<int> rows{0};
  const Var picked = sum(w[rows]);
  rows(0) = 1;
  CHECK(grad(picked, {w})[0](0, 0) == 1);
}

TEST_CASE("a graph a million nodes deep runs, and frees itself") {
  const Var x(Doubles{1});
  Var y = x;
  for (int i = 0; i < 1'000'000; ++i) y = i % 2 == 0 ? y + x : -y;
  require_values(grad(y * x, {x})[0], {2});
}

TEST_CASE("a rule keeps only what it needs") {
  const auto owner = std::make_shared<Doubles>(Doubles{1, 2});
  const auto is_kept = [&](const auto& use) {
    const Var result = use(Var(llas::wrap(owner->data(), {2}, owner)));
    return owner.use_count() > 1;
  };
  CHECK(is_kept([](const Var& x) { return x * x; }));
  CHECK(!is_kept([](const Var& x) { return x * Doubles{3, 4} + exp(x); }));
  CHECK(!is_kept([](const Var& x) { return matmul(x, llas::eye<double>(2)); }));
}

TEST_CASE("a checkpoint gives the same gradients, also of what it captures") {
  const Var w(Doubles{0.5, -1});
  const Var x(Doubles{1, 2});
  const Var scaled = w * 3;
  int calls = 0;
  const auto block = [&](const Var& input) { return ++calls, tanh(input * scaled + w); };
  const auto plain = grad(sum(block(block(x))), {x, w});
  const auto again = grad(sum(llas::checkpoint(block, llas::checkpoint(block, x))), {x, w});
  CHECK(calls == 6);
  for (const int i : {0, 1}) require_values(again[i], plain[i], 1e-15);
}

TEST_CASE("a rule of one's own is used, checked and named") {
  const auto cube = [](const Var& x, double factor) {
    const Doubles value = x.value();
    return with_rule("cube", value * value * value, {x},
                     [=](const Doubles& g) { return std::vector{factor * value * value * g}; });
  };
  const auto check = [&](double factor) {
    return llas::gradcheck([&](const std::vector<Var>& x) { return cube(x[0], factor); },
                           {Doubles{0, 2}});
  };
  CHECK(check(3).passed);
  CHECK(check(2).report.starts_with("input 0 at (1,): the gradient is"));
  const Var x(Doubles{2});
  CHECK_THROWS_WITH(differentiable_grad(cube(x, 3), {x}), "grad: cube has no second derivative");
  const Var smooth =
      with_rule("cube", Doubles{8}, {x}, [=](const Var& g) { return std::vector{3 * x * x * g}; });
  require_values(grad(differentiable_grad(smooth, {x})[0], {x})[0], {12});
  const Var wrong = with_rule("wide", Doubles{8}, {x},
                              [](const Doubles& /*g*/) { return std::vector{Doubles(3)}; });
  CHECK_THROWS_WITH(grad(wrong, {x}),
                    "grad: the rule of wide gave shape (3,) for an input of shape (1,)");
}

}  // namespace
}  // namespace testing
