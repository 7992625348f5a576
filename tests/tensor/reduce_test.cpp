#include <sys/resource.h>
#include <sys/wait.h>

#include <numeric>

#include "support/tensors.hpp"

namespace testing {
namespace {

using Run = std::vector<double>;

double total(const Run& run) { return std::accumulate(run.begin(), run.end(), 0.0); }
double average(const Run& run) { return total(run) / static_cast<double>(run.size()); }
Run each(Run run, const auto& function) {
  for (double& value : run) value = function(value);
  return run;
}

TEST_CASE_TEMPLATE("reductions equal plain loops over any axes", T, float, double, std::int8_t) {
  Random random(1);
  for (int round = 0; round < 150; ++round) {
    const Shape shape = round < 2 ? Shape{300, 33} : round < 4 ? Shape{2, 9000} : any_shape(random);
    const Tensor<T> x = any_view<T>(shape, random);
    llas::Axes axes;
    Shape kept = shape;
    Shape reduced = shape;
    for (int axis = 0; axis < shape.rank(); ++axis) {
      const bool reduces = round < 4 ? axis == round % 2 : random.coin();
      if (reduces) axes.push_back(random.coin() ? axis : axis - shape.rank());
      (reduces ? kept : reduced)[axis] = 1;
    }
    INFO("round ", round, " shape ", shape, " axes ", axes);
    const auto expect = [&](const auto& result, const auto& function) {
      const auto expected = [&](const Shape& outer) {
        Run run;
        for_each_index(reduced, [&](Shape index) {
          for (int axis = 0; axis < shape.rank(); ++axis) index[axis] += outer[axis];
          run.push_back(element(x, index));
        });
        return function(run);
      };
      require_elements(result, kept, expected, std::same_as<T, float> ? 2e-5 : 1e-12);
    };
    const auto size = [](double value) { return std::abs(value); };
    expect(llas::sum(x, axes, true), total);
    expect(x.sum_to(kept), total);
    expect(llas::mean(x, axes, true), average);
    expect(llas::var(x, axes, true), [](const Run& run) {
      return average(
          each(run, [mean = average(run)](double v) { return (v - mean) * (v - mean); }));
    });
    expect(llas::asum(x, axes, true), [&](const Run& run) { return total(each(run, size)); });
    expect(llas::norm(x, axes, true), [](const Run& run) {
      return std::sqrt(total(each(run, [](double v) { return v * v; })));
    });
    expect(llas::any(x > 0, axes, true),
           [](const Run& run) { return std::ranges::any_of(run, [](double v) { return v > 0; }); });
    expect(llas::all(x, axes, true),
           [](const Run& run) { return std::ranges::count(run, 0) == 0; });
    REQUIRE(llas::sum(x, axes).rank() == shape.rank() - axes.rank());
    if (reduced.numel() == 0) {
      REQUIRE_THROWS_AS(llas::max(x, axes), llas::Error);
      continue;
    }
    expect(llas::min(x, axes, true), [](const Run& run) { return std::ranges::min(run); });
    expect(llas::max(x, axes, true), [](const Run& run) { return std::ranges::max(run); });
    expect(llas::argmin(x, axes, true),
           [](const Run& run) { return std::ranges::min_element(run) - run.begin(); });
    expect(llas::argmax(x, axes, true),
           [](const Run& run) { return std::ranges::max_element(run) - run.begin(); });
  }
}

TEST_CASE("long float sums stay exact along every axis") {
  const Index n = Index{1} << 25;
  const auto ones = llas::ones({n, 2});
  CHECK(llas::sum(ones) == 2 * n);
  require_values(llas::sum(ones, 0), {n, n});
}

TEST_CASE("no long sum loses digits") {
  const Index n = 3'000'000;
  const float value = -1000.1F;
  const auto tall = llas::full({n, 3}, value);
  const auto exact = llas::full<double>({3}, value);
  for (const auto& [x, axis] :
       {std::pair(tall, 0), {tall.transpose().clone(), 1}, {tall.flip(1), 0}}) {
    require_values(llas::mean(x, axis), exact, 3e-7);
    require_values(llas::asum(x, axis), -n * exact, 3e-7);
    require_values(llas::norm(x, axis), -std::sqrt(n) * exact, 1e-6);
    CHECK(llas::max(llas::var(x, axis)) < 1e-7);
  }
  const auto ones = llas::ones({n});
  require_values(llas::matmul(ones, tall), n * exact, 1e-5);
  require_values(llas::matmul(tall.transpose().clone(), ones), n * exact, 1e-5);
}

/// The most memory that the process has held so far, in the system's unit.
long peak_memory() {
  rusage usage{};
  getrusage(RUSAGE_SELF, &usage);
  return usage.ru_maxrss;
}

TEST_CASE("no reduction copies its operand") {
  // In a process of its own, whose peak starts afresh.
  const pid_t child = fork();
  if (child == 0) {
    const long empty = peak_memory();
    const auto bytes = llas::full<std::uint8_t>({3000, 2000}, 3).transpose();
    const long loaded = peak_memory();
    const auto halves = llas::ones<llas::Float16>({1, 1}).expand({2000, 3000});
    const bool right =
        llas::sum(bytes) == 18'000'000 && llas::mean(bytes, 0)(1) == 3 && llas::var(bytes) == 0 &&
        llas::asum(bytes, 1)(1) == 9000 && llas::norm(bytes) > 7348 && llas::argmax(halves) == 0 &&
        llas::max(halves) == 1 && llas::mse(bytes, halves) == 4 && llas::allclose(bytes, 3) &&
        !llas::array_equal(bytes, halves) && llas::all(bytes) && llas::any(halves) &&
        llas::dot(bytes.transpose().flatten(), halves.flatten()) == 18e6F;
    _exit(!right ? 1 : peak_memory() - loaded > 2 * (loaded - empty) ? 2 : 0);
  }
  int status = -1;
  waitpid(child, &status, 0);
  CHECK(status == 0);
}

TEST_CASE("a search finds the first extreme across blocks and segments") {
  auto x = llas::zeros({400, 1000});
  x(300, 2) = x(399, 1) = 5;
  CHECK(llas::argmax(x) == 300'002);
  CHECK(llas::argmax(x.transpose()) == 799);
  x(350, 0) = x(390, 0) = NAN;
  CHECK(llas::argmin(x) == 350'000);
  CHECK(llas::argmax(llas::full({70000}, -INFINITY)) == 0);
}

TEST_CASE("NaN wins every search") {
  for (Index place = 0; place < 70; ++place) {
    auto x = llas::arange<float>(70);
    x(place) = NAN;
    CHECK(std::isnan(llas::max(x)));
    CHECK(std::isnan(llas::min(x.reshape({35, 2}), 0)(place % 2)));
    CHECK(llas::argmin(x) == place);
  }
}

TEST_CASE("runs are summed and sorted along an axis") {
  const Tensor<float> x{{3, NAN, 1}, {3, 2, 5}};
  require_values(llas::cumsum(x, 0), {{3, NAN, 1}, {6, NAN, 6}});
  require_values(llas::cumsum(Tensor<std::uint8_t>{200, 200}), {200, 400});
  require_values(llas::sort(x), {{1, 3, NAN}, {2, 3, 5}});
  require_values(llas::argsort(x, 0, true), {{0, 0, 1}, {1, 1, 0}});
  const auto [values, indices] = llas::topk(x, 2);
  require_values(values, {{NAN, 3}, {5, 3}});
  require_values(indices, {{1, 0}, {2, 0}});
  require_values(llas::topk(x, 1, 0, false).values, {{3, 2, 1}});
  CHECK_THROWS_WITH(llas::topk(x, 4), "topk: k is 4, but axis -1 of shape (2, 3) holds 3");
  require_values(llas::var(Tensor<int>{1, 2, 6}, 0, true, 1), {7});
}

TEST_CASE("distances do not wrap around") {
  const Tensor<std::uint8_t> a{0, 250};
  const Tensor<std::uint8_t> b{10, 50};
  CHECK(llas::mae(a, b) == 105);
  CHECK(llas::mse(b, a) == 20050);
  CHECK(llas::allclose(Tensor<float>{1, INFINITY}, Tensor<double>{1.000001, INFINITY}));
  CHECK(!llas::allclose(Tensor<float>{1}, INFINITY));
  CHECK(!llas::allclose(Tensor<float>{NAN}, NAN));
  CHECK(!llas::array_equal(a, a.unsqueeze(0)));
}

TEST_CASE_TEMPLATE("softmax follows its definition along any axis", T, float, double) {
  Random random(2);
  for (int round = 0; round < 60; ++round) {
    const Shape shape = round < 2 ? Shape{3, 700} : any_shape(random, 1, 3);
    const Index axis = round < 2 ? round : random.between(-shape.rank(), -1);
    const Tensor<T> x = any_view<T>(shape, random).mul_(8);
    const Tensor<T> result = llas::softmax(x, axis);
    // Each element is held to its own size. Rounding a difference of up to 16 costs up to 4 ε.
    require_elements(
        llas::ones<T>(shape), result.shape(),
        [&](Shape index) {
          const long double own = element(x, index);
          const long double actual = element(result, index);
          long double sum = 0;
          for (index[axis] = 0; index[axis] < shape[axis]; ++index[axis])
            sum += std::exp(element(x, index) - own);
          return actual * sum;
        },
        8 * std::numeric_limits<T>::epsilon());
  }
  require_values(llas::softmax(Tensor<T>{1000, 1000}), {0.5, 0.5});
}

TEST_CASE("a float reduction overflows only if its result does") {
  CHECK(llas::mean(llas::full({512}, 1e36F)) == 1e36F);
  CHECK(llas::sum(Tensor<float>{3e38F, 3e38F, -3e38F, -3e38F}) == 0);
  CHECK(llas::sum(Tensor<float>{3e38F, 3e38F}) == INFINITY);
  CHECK(llas::sum(Tensor<float>{-3e38F, INFINITY, -3e38F}) == INFINITY);
  Tensor<float> x = llas::full({40, 40}, -3e38F);
  x.select(1, 7).fill_(2);
  CHECK(llas::array_equal(llas::mean(x, 0), x.select(0, 0)));
  CHECK(llas::array_equal(llas::mean(x.transpose(0, 1).contiguous(), 1), x.select(0, 0)));
  CHECK(llas::mae(Tensor<float>{3e38F, 0}, Tensor<float>{-3e38F, 0}) == 3e38F);
  CHECK(llas::mse(Tensor<float>{0x1p64F, 0, 0, 0}, llas::zeros({4})) == 0x1p126F);
  CHECK(llas::var(Tensor<float>{0x1p64F, -0x1p64F, 0, 0}) == 0x1p127F);
}

TEST_CASE("the rounding of a mean does not reach the variance") {
  CHECK(llas::var(Tensor<float>{1e7F, 1e7F + 1}) == 0.25F);
  CHECK(llas::var(Tensor<double>{1e16, 1e16 + 2}) == 1);
  CHECK(llas::var(llas::full({1000}, 0.1F)) == 0);
  const auto x = Tensor<float>{1, 3, 1e7F, 1e7F + 1, 5, 5}.reshape({3, 2});
  require_values(llas::var(x, 1, false, 1), {2, 0.5, 0});
  require_values(llas::var(x.transpose(0, 1).contiguous(), 0), {1, 0.25, 0});
}

}  // namespace
}  // namespace testing
