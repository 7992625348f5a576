// What NumPy's results, in tests/numpy, cannot show: refusals, aliasing and C++'s own types.
#include <array>

#include "support/tensors.hpp"

namespace testing {
namespace {

using llas::Slice;

template <class X, class Mask>
constexpr bool changes_a_copy =
    requires(X x, Mask m) { x[m] += 1; } || requires(X x, Mask m) { x[m] = 1; } ||
    requires(X x, Mask m) { x[m] = x; } || requires(X x, Mask m) { x[m].fill_(1); } ||
    requires(X x, Mask m) { x[m] |= 1; } || requires(X x, Mask m) { x[m](0) = 1; } ||
    requires(X x, Mask m) { x.index(Slice{}, m) *= 2; };
static_assert(!changes_a_copy<Tensor<int>, Tensor<bool>>);
static_assert(!changes_a_copy<Tensor<int>, Tensor<Index>>);
static_assert(!changes_a_copy<Tensor<int>, std::vector<int>>);
static_assert(changes_a_copy<Tensor<int>, Slice>, "a view can be written to");
static_assert(!std::is_assignable_v<Tensor<float>, Tensor<float>>);
static_assert(!std::constructible_from<Tensor<int>, std::vector<int>>);

TEST_CASE("views from subscripts can be written to") {
  Tensor<int> x(2, 3);
  x[1] += 4;
  x.index(llas::ellipsis, Slice{1}) |= 1;
  x[0] %= 1;
  llas::diagonal(x, 1).fill_(9);
  require_values(x, {{0, 9, 0}, {4, 5, 9}});
}

TEST_CASE("standard containers serve as shapes, axes and indices") {
  const std::vector<std::size_t> extents{2, 3};
  const Tensor<float> x = llas::arange<float>(6).reshape(extents);
  const auto [rows, cols] = x.shape<2>();
  CHECK(Tensor<float>(extents).shape() == Shape{rows, cols});
  CHECK_THROWS_WITH(static_cast<void>(x.shape<3>()), "shape: (2, 3) does not have 3 axes");
  require_values(llas::sum(x, std::vector{1}), {3, 12});
  require_values(x[std::vector{1, -2}], {{3, 4, 5}, {0, 1, 2}});
  require_values(x[{1}], {{3, 4, 5}});
  require_values(x[std::vector{false, true}], {{3, 4, 5}});
  require_values(x[{false, true}], {{3, 4, 5}});
  require_values(llas::drop(x, {true, false, true}, 1), {{1}, {4}});
  require_values(llas::take(x, std::array{2}, 1), {{2}, {5}});
  const auto [down, across] = llas::nonzero<2>(x > 3);
  require_values(x.index(down, across), {4, 5});
  CHECK(x.at(llas::unravel_index(llas::argmax(x), x.shape())) == 5);
}

TEST_CASE("constant memory can be wrapped, and is not written to") {
  static constexpr float values[] = {1, 2, 3, 4};
  Tensor<float> x = llas::wrap(values, {2, 2});
  require_values(llas::exp(llas::wrap(values, {2}) * 0), {1, 1});
  CHECK_THROWS_WITH(x.transpose()[0].add_(1),
                    "add_: cannot write to a view of constant memory; clone it first");
  CHECK_THROWS_AS(x.put_(x > 1, 0), llas::Error);
  CHECK_THROWS_AS(x.exp_(), llas::Error);
  require_values(x.clone().zero_(), {{0, 0}, {0, 0}});
}

TEST_CASE("bad subscripts are named, and a write that throws changes nothing") {
  Tensor<float> x{{1, 2, 3}, {4, 5, 6}};
  const Tensor<Index> beyond{0, 2};
  CHECK_THROWS_WITH(x.put_(beyond, 0), "put_: index 2 is out of range for axis 0 of shape (2, 3)");
  CHECK_THROWS_WITH(static_cast<void>(x[beyond]),
                    "index: index 2 is out of range for axis 0 of shape (2, 3)");
  CHECK_THROWS_WITH(static_cast<void>(x[x[0] > 1]),
                    "index: a mask of shape (3,) does not match shape (2, 3) from axis 0");
  CHECK_THROWS_WITH(static_cast<void>(x.index(0, 0, 0)),
                    "index: subscripts for 3 axes are too many for shape (2, 3)");
  CHECK_THROWS_WITH(x.put_(x > 4, x[0]),
                    "put_: values of shape (3,) do not broadcast to the selected (2,)");
  CHECK_THROWS_AS(llas::put_along_axis(x, Tensor<int>{{0}, {3}}, 0, 1), llas::Error);
  CHECK_THROWS_AS(static_cast<void>(x[Tensor<std::uint64_t>{~std::uint64_t{0}}]), llas::Error);
  CHECK_THROWS_AS(static_cast<void>(x.slice(0, 0, 0)[{0}]), llas::Error);
  CHECK_THROWS_AS(llas::take_along_axis(x.slice(1, 0, 0), Tensor<int>{{0}}, 1), llas::Error);
  CHECK_THROWS_AS(llas::sliding_window_view(x, 2, 1).fill_(0), llas::Error);
  require_values(x, {{1, 2, 3}, {4, 5, 6}});
}

TEST_CASE("indices and values that overlap the target are read as if copied first") {
  Tensor<Index> x{1, 2, 0};
  require_values(x.put_(x, x * 100), {0, 100, 200});
  require_values(x.put_(std::vector{2, 1, 0}, x), {200, 100, 0});
  x = {{1, 2, 0}};
  llas::put_along_axis(x, x, x * 100, 1);
  require_values(x, {{0, 100, 200}});
  Tensor<bool> mask{true, false, false};
  require_values(mask.put_(mask.flip(0), true), {1, 0, 1});
}

TEST_CASE("einsum multiplies in the cheapest order") {
  const auto order = [](const char* text, const std::vector<Shape>& shapes) {
    return llas::detail::ContractionOrder(llas::detail::Equation(text, shapes)).pairs;
  };
  using Pairs = std::vector<std::pair<int, int>>;
  CHECK(order("ij,jk,k", {{50, 50}, {50, 50}, {50}}) == Pairs{{1, 2}, {0, 1}});
  // The cheapest first product, of the middle two, leads to more work in all.
  CHECK(order("ab,bc,cd,de", {{100, 20}, {20, 10}, {10, 20}, {20, 100}}) ==
        Pairs{{0, 1}, {2, 3}, {0, 2}});
}

}  // namespace
}  // namespace testing
