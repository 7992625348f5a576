// The values of a seed, and the shapes of the distributions.
#include "support/tensors.hpp"

namespace testing {
namespace {

using llas::Generator;
using llas::Replacement;

template <class T>
std::uint64_t digest(const Tensor<T>& x) {
  std::uint64_t sum = 0;
  for (const std::byte byte : std::as_bytes(x.span()))
    sum = sum * 1099511628211 + static_cast<std::uint64_t>(byte);
  return sum;
}

TEST_CASE("a seed gives the values that it gave in 0.1.0") {
  Generator generator(5);
  CHECK(digest(llas::rand({70001}, generator)) == 0x1165f1284762e5b9);
  CHECK(digest(llas::randn({70001}, generator)) == 0x12dd0da132740bb4);
  CHECK(digest(llas::empty<double>({70001}).uniform_(generator, -3, 0.7)) == 0x1deadf03e8dd13d0);
  CHECK(digest(llas::empty<int>({70001}).normal_(generator, -30, 70)) == 0xd5f1992bf14bf2fb);
}

TEST_CASE_TEMPLATE("normal values have the bits that libm gives", T, float, double) {
  Generator ours(6);
  Generator stream = ours;
  const auto unit = [&] { return static_cast<double>(stream() >> 11) * 0x1p-53; };
  Index differing = 0;
  for (const T value : llas::randn<T>({100003}, ours)) {
    const double radius = std::sqrt(-2 * std::log(1 - unit()));
    differing += value != static_cast<T>(radius * std::cos(6.283185307179586 * unit()));
  }
  CHECK(differing == 0);
  CHECK(ours() == stream());
}

/// Requires each count to lie within five standard deviations of its expectation.
void require_shares(const Tensor<Index>& draws, const Tensor<double>& shares) {
  const Tensor<double> expected = shares * draws.size();
  const Tensor<Index> counts = llas::bincount(draws.flatten(), shares.size());
  REQUIRE_MESSAGE(llas::all(llas::abs(counts - expected) <= 5 * llas::sqrt(expected)), counts);
}

TEST_CASE("draws have the right frequencies") {
  Generator generator(7);
  const auto thirds = llas::full({3}, 1.0 / 3);
  require_shares(llas::randint(-1, 2, {30000}, generator) + 1, thirds);
  constexpr Index huge = Index{3} << 61;
  require_shares(llas::randint(0, huge, {30000}, generator) % 3, thirds);
  require_shares(llas::randint(0, huge, {30000}, generator) >> 61, thirds);
  require_shares(llas::bernoulli(0.25, {30000}, generator).astype<Index>(), {0.75, 0.25});
  require_shares(llas::bernoulli(llas::full({30000}, 0.25F), generator).astype<Index>(),
                 {0.75, 0.25});
  require_shares(llas::choice(4, {100, 300}, generator, {1, 0, 3, 0}), {0.25, 0, 0.75, 0});
  const Tensor<Index> rows =
      llas::categorical(Tensor<float>{{0, 1, 1}, {9, 1, 0}}, 20000, generator);
  require_shares(rows[0], {0, 0.5, 0.5});
  require_shares(rows[1], {0.9, 0.1, 0});
  require_values(llas::choice(Tensor<float>{{4, 2}}, {2}, generator), {{4, 2}, {4, 2}});
}

TEST_CASE("draws without replacement are distinct, and every order is as likely as it should be") {
  Generator generator(8);
  Tensor<Index> orders(3000);
  Tensor<Index> seconds(3000);
  for (Index i = 0; i < orders.size(); ++i) {
    const Tensor<Index> order = llas::permutation(3, generator);
    orders(i) = 2 * order(0) + (order(1) > order(2) ? 1 : 0);
    seconds(i) = llas::choice(3, {2}, generator, {1, 0, 3}, Replacement::without)(1);
  }
  require_shares(orders, llas::full({6}, 1.0 / 6));
  require_shares(seconds, {0.75, 0, 0.25});
  CHECK(llas::array_equal(llas::sort(llas::permutation(1000, generator)), llas::arange(1000)));
  for (const Index n : {Index{1000}, Index{5000}, Index{40000}, Index{1} << 50}) {
    const Tensor<Index> drawn = llas::choice(n, {1000}, generator, Replacement::without);
    CHECK(llas::unique(drawn).size() == 1000);
    require_shares(llas::floor_divide(drawn.slice(0, 0, 500), n / 2), {0.5, 0.5});
  }
}

TEST_CASE("impossible draws are refused") {
  Generator generator(9);
  CHECK_THROWS_WITH(llas::randint(3, 3, {1}, generator),
                    "randint: there is no number from 3 up to 3");
  CHECK_THROWS_AS(llas::randint<std::uint8_t>(0, 257, {1}, generator), llas::Error);
  CHECK_THROWS_WITH(llas::choice(2, {3}, generator, Replacement::without),
                    "choice: cannot draw 3 from 2 without replacement");
  CHECK_THROWS_AS(llas::choice(3, {3}, generator, {1, 0, 1}, Replacement::without), llas::Error);
  CHECK_THROWS_WITH(llas::categorical({0.5, -0.1}, generator),
                    "categorical: a probability is negative or NaN");
  CHECK_THROWS_AS(llas::bernoulli(Tensor<float>{NAN}, generator), llas::Error);
}

}  // namespace
}  // namespace testing
