#include <sstream>

#include "support/tensors.hpp"

namespace testing {
namespace {

static_assert(!std::convertible_to<const Shape&, llas::Axes>);
static_assert(!std::convertible_to<Shape, llas::Strides>);
static_assert(!std::convertible_to<llas::Strides, Shape>);
static_assert(!std::convertible_to<llas::Strides, llas::Axes>);
static_assert(!std::convertible_to<llas::Axes, Shape>);

TEST_CASE("in-place methods chain, on named tensors and on temporaries") {
  Tensor<float> x{1, 2};
  x.add_(1).mul_(2);
  require_values(x, {4, 6});
  const auto& kept = x.clone().sub_(1);
  require_values(kept, {3, 5});
}

TEST_CASE("axes may be spelled as a temporary shape") {
  CHECK(Tensor<float>(2, 3).permute(Shape{1, 0}).shape() == Shape{3, 2});
}

TEST_CASE("tensors are made as NumPy makes them") {
  require_values(Tensor<float>(2, 1), {{0}, {0}});
  require_values(llas::ones<int>({3}), {1, 1, 1});
  require_values(llas::full_like(llas::eye(1, 2), 7), {{7, 7}});
  require_values(llas::eye(2, 3), {{1, 0, 0}, {0, 1, 0}});
  require_values(llas::arange(3), {0, 1, 2});
  require_values(llas::arange<int>(5, -2, -3), {5, 2, -1});
  require_values(llas::arange<double>(0, 1, 0.4), {0, 0.4, 0.8});
  require_values(llas::linspace(0, 1, 5), {0, 0.25, 0.5, 0.75, 1});
  CHECK(llas::arange(2, 1).shape() == Shape{0});
  const Index large = (Index{1} << 53) + 1;
  CHECK(llas::arange<Index>(large, large + 2)(0) == large);
  CHECK_THROWS_AS((Tensor<float>{{1, 2}, {3}}), llas::Error);
  CHECK_THROWS_AS(Tensor<float>(Index{1} << 40, Index{1} << 40), llas::Error);
  CHECK_THROWS_AS(Tensor<float>(-1), llas::Error);
}

TEST_CASE("ranges have NumPy's lengths, types and roundings") {
  static_assert(std::same_as<decltype(llas::arange(3)), Tensor<Index>>);
  static_assert(std::same_as<decltype(llas::arange(0, 1, 0.5)), Tensor<float>>);
  CHECK(llas::arange(0.F, 1.F, 0.01F).size() == 100);
  CHECK(llas::arange(0.0, 1.0, 0.01F).size() == 100);
  CHECK(llas::arange(0, 0.3F, 0.1F).size() == 3);
  require_values(llas::arange<double>(1, 1.3, 0.1),
                 {1, 1.1, 1.2000000000000002, 1.3000000000000003});
  require_values(llas::arange(2.0, 3.0, INFINITY), {2});
  require_values(llas::arange(3U, -3, -2), {3, 1, -1});
  CHECK(llas::arange(16777216, 16777218)(1) == 16777217);
  require_values(llas::linspace<int>(-3, 3, 5), {-3, -2, 0, 1, 3});
  CHECK_THROWS_WITH(llas::arange<std::uint8_t>(300),
                    "arange: 256 does not fit the tensor's element type");
  CHECK_THROWS_AS(llas::linspace<std::uint8_t>(0, 256, 3), llas::Error);
}

TEST_CASE("copies of the object share data, and clones do not") {
  std::vector<float> memory{1, 2, 3, 4};
  Tensor<float> shared = llas::wrap(memory.data(), {2, 2});
  const Tensor<float> copied = llas::from_data(memory.data(), {2, 2});
  Tensor<float> clone = shared.clone();
  shared.at(-1, 0) = 9;
  CHECK(memory[2] == 9);
  CHECK(copied(1, 0) == 3);
  CHECK(clone.span()[2] == 3);
  require_values(clone.resize({5}), {1, 2, 3, 4, 0});
  CHECK_THROWS_WITH(shared.at(2, 0), "at: index 2 is out of range for axis 0 of shape (2, 2)");
  CHECK_THROWS_AS(static_cast<void>(shared.item()), llas::Error);
  CHECK_THROWS_AS(static_cast<void>(shared.transpose_().span()), llas::Error);
}

TEST_CASE("slices follow Python") {
  const auto x = llas::arange<int>(6);
  require_values(x.slice(0, -2), {4, 5});
  require_values(x.slice(0, 1, 100, 2), {1, 3, 5});
  require_values(x.slice(0, 4, 0, -2), {4, 2});
  require_values(x.slice(0, {}, {}, -4), {5, 1});
  CHECK(x.slice(0, 4, 2).empty());
  require_values(x.reshape({2, -1}).rot180(), {{5, 4, 3}, {2, 1, 0}});
  require_values(x.reshape({2, 3}).select(1, -1).unsqueeze(0), {{2, 5}});
  require_values(x.reshape({2, 3}).transpose(0, 1).flatten(), {0, 3, 1, 4, 2, 5});
  CHECK_THROWS_WITH(static_cast<void>(x.reshape({4, -1})),
                    "reshape: shape (6,) does not fit (4, -1)");
}

TEST_CASE("reshaping, iterating and converting keep a view's order") {
  Random random(1);
  for (int round = 0; round < 300; ++round) {
    const auto x = any_view<float>(any_shape(random), random);
    std::vector<float> in_order;
    for_each_index(x.shape(), [&](const Shape& index) { in_order.push_back(element(x, index)); });
    REQUIRE(std::vector<float>(x.begin(), x.end()) == in_order);
    Shape other = x.shape();
    std::reverse(other.begin(), other.end());
    const auto reshaped = x.reshape(other);
    REQUIRE(std::vector<float>(reshaped.begin(), reshaped.end()) == in_order);
    require_values(x.clone(), x.astype<double>());
    require_elements(x.clone(), x.shape(), [&](const Shape& index) { return element(x, index); });
  }
  const auto large = any_view<float>({300, 150}, random).transpose();
  require_elements(large.clone(), {150, 300}, [&](const Shape& i) { return large(i[0], i[1]); });
}

TEST_CASE("an overlapping source is read as if copied first") {
  Tensor<int> a{{1, 2}, {3, 4}};
  require_values(a.copy_(a.transpose(0, 1)), {{1, 3}, {2, 4}});
  require_values(a.add_(a.transpose()), {{2, 5}, {5, 8}});
  require_values(a.sub_(a.select(0, 0)), {{0, 0}, {3, 3}});
  const auto x = llas::arange(5);
  x.slice(0, 1).copy_(x.slice(0, 0, -1));
  require_values(x, {0, 0, 1, 2, 3});
  CHECK_THROWS_AS(x.expand({2, 5}).fill_(1), llas::Error);
  CHECK_THROWS_AS(llas::wrap(a.data(), {3, 2}, {1, 1}).add_(1), llas::Error);
}

TEST_CASE("tensors are joined, cut, picked from, padded and tiled") {
  const Tensor<int> a{{1, 2}, {3, 4}};
  require_values(llas::concat({a, a.slice(1, 1)}, -1), {{1, 2, 2}, {3, 4, 4}});
  require_values(llas::stack({a.select(0, 1), a.select(1, 0)}, 1), {{3, 1}, {4, 3}});
  require_values(llas::split(a, 2, 1)[1], {{2}, {4}});
  require_values(llas::split(a.flatten(), {1, 3})[1], {2, 3});
  require_values(llas::take(a, {-1, 0, 0}, 1), {{2, 1, 1}, {4, 3, 3}});
  require_values(llas::take(a, Tensor<int>{{3}, {1}}), {{4}, {2}});
  require_values(llas::pad(a, {{0, 1}, {1, 0}}, 9), {{9, 1, 2}, {9, 3, 4}, {9, 9, 9}});
  require_values(llas::tile(a.select(0, 0), {2, 3}), {{1, 2, 1, 2, 1, 2}, {1, 2, 1, 2, 1, 2}});
  CHECK_THROWS_WITH(llas::concat({a, a.slice(1, 1)}),
                    "concat: shapes (2, 2) and (2, 1) do not join along axis 0");
  CHECK_THROWS_AS(llas::stack({a, a.flatten()}), llas::Error);
  CHECK_THROWS_AS(llas::split(a, 3), llas::Error);
  CHECK_THROWS_AS(llas::take(a, {2}, 0), llas::Error);
  CHECK_THROWS_AS(llas::pad(a, {{-1, 0}}), llas::Error);
  CHECK_THROWS_AS(llas::tile(a, {-1}), llas::Error);
}

TEST_CASE("tensors print aligned, and large ones with gaps") {
  Tensor<float> x{{1, -2.5}, {30, 0.125}};
  std::ostringstream stream;
  stream << x.set_name("x");
  CHECK(stream.str() == "x =\n[[    1,  -2.5],\n [   30, 0.125]]");
  CHECK(to_string(llas::arange<std::int8_t>(2).reshape({2, 1, 1})) == "[[[0]],\n\n [[1]]]");
  CHECK(to_string(llas::arange<int>(2000)) == "[   0,    1,    2, ..., 1997, 1998, 1999]");
  CHECK(to_string(llas::full(Shape(), true)) == "true");
  CHECK(to_string(Tensor<float>(0, 3)) == "[] of shape (0, 3)");
}

TEST_CASE("random tensors depend on the seed alone") {
  const auto draw = [](int threads, std::uint64_t seed) {
    llas::set_num_threads(threads);
    llas::Generator generator(seed);
    const auto uniform = llas::empty({50000}).uniform_(generator, -1, 3);
    const auto normal = llas::empty({250, 200}).transpose().normal_(generator, 2, 3).flatten();
    llas::set_num_threads(0);
    return llas::stack({uniform, normal});
  };
  const auto x = draw(1, 7);
  CHECK(llas::array_equal(x, draw(3, 7)));
  CHECK(!llas::array_equal(x, draw(1, 8)));
  require_values(llas::mean(x, 1), {1, 2}, 0.02);
  require_values(llas::var(x, 1), {16.0 / 12, 9}, 0.02);
  llas::Generator generator;
  CHECK(generator() == 0xe220a8397b1dcdaf);  // SplitMix64's published first value for state 0
  CHECK(llas::max(llas::rand<llas::BFloat16>({5000}, generator)) < 1);
}

}  // namespace
}  // namespace testing
