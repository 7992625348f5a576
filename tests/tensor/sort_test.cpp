// The sort against the standard library's, at every length that its kernels treat differently.
#include <algorithm>
#include <numeric>

#include "support/tensors.hpp"

namespace testing {
namespace {

/// Random values, few distinct ones, runs, or neighbours in the last bit beside a far outlier.
template <class T>
std::vector<T> arranged(Index n, Index pattern, Random& random) {
  using Limits = std::numeric_limits<T>;
  std::vector<T> values(n);
  for (Index i = 0; i < n; ++i) {
    const Index choices[] = {random.between(-(Index{1} << 50), Index{1} << 50),
                             random.between(0, 2),
                             i,
                             n - i,
                             std::min(i, n - i),
                             i % 16,
                             (Index{1} << 52) + random.between(0, 50)};
    values[i] = static_cast<T>(choices[pattern % std::size(choices)]);
    if (random.between(0, 40) == 0) values[i] = random.coin() ? Limits::max() : Limits::lowest();
  }
  return values;
}

TEST_CASE_TEMPLATE("sort, argsort and topk agree with the standard sort", T, float, std::uint64_t) {
  Random random(1);
  for (Index round = 0; round < 614; ++round) {
    const Index n = round < 600 ? round : random.between(600, 80000);
    const std::vector<T> values = arranged<T>(n, round, random);
    std::vector<Index> order(n);
    std::iota(order.begin(), order.end(), 0);
    std::sort(order.begin(), order.end(),
              [&](Index a, Index b) { return std::pair(values[a], a) < std::pair(values[b], b); });
    const Tensor<T> x = llas::from_range(values);
    const Index k = random.between(0, n);
    CAPTURE(round);
    REQUIRE(llas::array_equal(llas::argsort(x), llas::from_range(order)));
    REQUIRE(llas::array_equal(llas::sort(x), x[order]));
    REQUIRE(llas::array_equal(llas::topk(x, k, 0, false).indices,
                              llas::from_range(order).slice(0, 0, k)));
  }
}

TEST_CASE("keys that all equal the largest, and other types, are sorted") {
  const auto largest = llas::full({3000}, std::numeric_limits<std::uint64_t>::max());
  CHECK(llas::array_equal(llas::sort(largest), largest));
  require_values(llas::sort(Tensor<llas::Float16>{2, NAN, -1}), {-1, 2, NAN});
  require_values(llas::sort(Tensor<bool>{true, false, true}), {0, 1, 1});
  require_values(llas::sort(Tensor<std::uint32_t>{4000000000U, 1}), {1, 4e9});
}

TEST_CASE("a table with any stride can be searched") {
  CHECK(llas::searchsorted(Tensor<float>{1}.expand({1000}), 2) == 1000);
  CHECK(llas::searchsorted(Tensor<float>{1}[0][llas::new_axis], 2) == 1);
  CHECK(llas::searchsorted(llas::arange<float>(1000, 0, -1).flip(0), 10.5) == 10);
}

TEST_CASE("a quantile is finite wherever the true one is") {
  CHECK(llas::median(Tensor<float>{3e38, 3e38, 2e38, 3e38}) == 3e38F);
  CHECK(llas::quantile(Tensor<float>{1, 2, INFINITY}, 0.5) == 2);
  CHECK(llas::quantile(Tensor<float>{1, 2, INFINITY}, 0.75) == INFINITY);
  CHECK_THROWS_WITH(llas::quantile(Tensor<float>{1}, 50), doctest::Contains("not between 0 and 1"));
}

}  // namespace
}  // namespace testing
