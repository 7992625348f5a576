#include "support/tensors.hpp"

namespace testing {
namespace {

TEST_CASE_TEMPLATE("arithmetic broadcasts over any views", T, float, double, std::int16_t) {
  Random random(1);
  for (int round = 0; round < 200; ++round) {
    const Shape shape = round == 0 ? Shape{200, 190} : any_shape(random);
    Tensor<T> a = any_view<T>(shape, random);
    const Tensor<T> b = any_view<T>(any_broadcast_source(shape, random), random);
    const Tensor<T> old = a.clone();
    const auto expect = [&](const auto& result, const auto& function) {
      require_elements(result, shape,
                       [&](const Shape& i) { return function(element(old, i), element(b, i)); });
    };
    expect(a + b, [](T x, T y) { return x + y; });
    expect(b - a, [](T x, T y) { return y - x; });
    expect(3 * a, [](T x, T /*y*/) { return 3 * x; });
    expect(a / (b + 7),
           [](T x, T y) { return x / std::conditional_t<llas::Real<T>, T, double>(y + 7); });
    expect(llas::minimum(a, b), [](T x, T y) { return std::min(x, y); });
    expect(a >= b, [](T x, T y) { return x >= y; });
    expect(llas::where(a < b, b, 2), [](T x, T y) { return x < y ? y : T{2}; });
    expect(llas::map(a, b, [](T x, T y) { return x > 0 && y > 0; }),
           [](T x, T y) { return x > 0 && y > 0; });
    expect(a *= b, [](T x, T y) { return x * y; });
  }
}

TEST_CASE("shapes that do not broadcast are named") {
  CHECK_THROWS_WITH_AS(Tensor<float>(2, 3) + Tensor<float>(3, 2),
                       "add: shapes (2, 3) and (3, 2) do not broadcast", llas::Error);
  CHECK((Tensor<float>(0, 3) + Tensor<float>(1, 3)).shape() == Shape{0, 3});
  CHECK_THROWS_AS(Tensor<float>(0, 3) + Tensor<float>(2, 3), llas::Error);
  CHECK_THROWS_WITH(Tensor<float>(3).add_(Tensor<float>(2, 3)),
                    "add_: shape (2, 3) does not broadcast to (3,)");
}

TEST_CASE("mixed types are promoted") {
  const Tensor<std::uint8_t> bytes{200, 100};
  const Tensor<float> floats{0.5, 2};
  static_assert(std::same_as<decltype(floats / 8.0), Tensor<float>>);
  static_assert(std::same_as<decltype(bytes * floats), Tensor<float>>);
  static_assert(std::same_as<decltype(bytes + Tensor<std::int8_t>()), Tensor<std::int16_t>>);
  require_values(bytes * 0.25, {50, 25});
  require_values(bytes + 100, {44, 200});
  require_values(floats.astype<llas::Float16>() * (bytes > 150), {0.5, 0});
  require_values(floats.astype<llas::BFloat16>().add_(1), {1.5, 3});
  require_values((bytes > -1) & ~(bytes == 456), {1, 1});
  CHECK_THROWS_WITH(bytes + 300, "add: 300 does not fit the tensor's element type");
}

TEST_CASE("division follows NumPy") {
  const Tensor<std::uint8_t> bytes{0, 128, 255};
  require_values(bytes / 255, {0, 128.0 / 255, 1});
  require_values(1 / bytes, {INFINITY, 1.0 / 128, 1.0 / 255});
  static_assert(std::same_as<decltype(bytes / 255.F), Tensor<float>>);
  static_assert(std::same_as<decltype(bytes * 0.5), Tensor<double>>);
  const Tensor<int> a{7, -7, 7, -7, 6};
  const Tensor<int> b{2, 2, -2, -2, -3};
  require_values(llas::floor_divide(a, b), {3, -4, -4, 3, -2});
  require_values(llas::trunc_divide(a, b), {3, -3, -3, 3, -2});
  require_values(a % b, {1, 1, -1, -1, 0});
  const Tensor<double> x{1, -5.5, 5.5, 1, -1, INFINITY};
  const Tensor<double> y{0.1, 2, -2, 0, INFINITY, 2};
  require_values(llas::floor_divide(x, y), {9, -3, -3, INFINITY, -1, NAN});
  require_values(x % y, {0.09999999999999995, 0.5, -0.5, NAN, INFINITY, NAN});
}

TEST_CASE("a bound beyond an integer type's range binds nothing") {
  const Tensor<std::uint8_t> bytes{0, 9, 255};
  require_values(llas::clamp(bytes, 5, 4000), {5, 9, 255});
  require_values(llas::clamp(bytes, -1, 10), {0, 9, 10});
  require_values(llas::minimum(Index{1} << 40, bytes), {0, 9, 255});
  CHECK_THROWS_WITH(llas::clamp(bytes, 300, 400),
                    "clamp: 300 does not fit the tensor's element type");
}

TEST_CASE("integers are compared with floats exactly") {
  const Tensor<int> x{16777216, 16777217};
  require_values(x > 16777216.F, {0, 1});
  require_values(x == Tensor<float>{16777216}, {1, 0});
}

TEST_CASE("integers never trap") {
  Tensor<int> x{std::numeric_limits<int>::min(), -7};
  CHECK_THROWS_WITH_AS(x % 0, "remainder: integer division by zero", llas::Error);
  require_values(llas::floor_divide(x, Tensor<int>{-1, 2}), {-2147483648.0, -4});
  require_values(llas::trunc_divide(x, Tensor<int>{-1, 2}), {-2147483648.0, -3});
  require_values(llas::abs(x), {-2147483648.0, 7});
  require_values(llas::pow(Tensor<int>{2, -3}, 3), {8, -27});
  CHECK_THROWS_AS(llas::pow(x, -1), llas::Error);
  require_values(Tensor<float>{1e10, NAN, -1.9}.astype<int>(), {2147483647, 0, -1});
}

TEST_CASE("special values follow NumPy") {
  const Tensor<double> x{-2.5, -0.5, 1.5, NAN};
  require_values(llas::round(x), {-2, 0, 2, NAN});
  require_values(llas::floor(x), {-3, -1, 1, NAN});
  require_values(llas::ceil(x), {-2, 0, 2, NAN});
  require_values(llas::sign(-x), {1, 1, -1, NAN});
  require_values(llas::clamp(x, -1, 1), {-1, -0.5, 1, NAN});
  require_values(llas::maximum(0, x), {0, 0, 1.5, NAN});
  require_values(llas::isnan(x) | (x <= -1), {1, 0, 0, 1});
  require_values(llas::pow(2, x.slice(0, 2, 3)), {std::sqrt(8.0)}, 1e-15);
}

TEST_CASE("functions work in place on views") {
  const Tensor<float> x{{4, 0}, {9, 0}};
  x.select(1, 0).sqrt_();
  x.select(1, 1).exp_().scal_(5);
  require_values(x, {{2, 5}, {3, 5}});
}

TEST_CASE("a temporary outlives its in-place methods") {
  const Tensor<float> x{4, 9};
  const auto& kept = x.clone().sqrt_().add_(1).set_name("kept");
  require_values(kept, {3, 4});
  static_assert(std::same_as<decltype(x.clone().zero_()), Tensor<float>>);
  static_assert(std::same_as<decltype(x.clone() += 1), Tensor<float>>);
  static_assert(std::same_as<decltype(x.clone().shape()), Shape>);
  constexpr auto span_of = [](auto&& y) -> decltype(std::forward<decltype(y)>(y).span()) {
    return y.span();
  };
  static_assert(std::invocable<decltype(span_of), Tensor<float>&>);
  static_assert(!std::invocable<decltype(span_of), Tensor<float>>);
}

TEST_CASE("single values are rounded once, and never wrap around") {
  const Tensor<double> above_a_tie{1 + 0x1p-11 + 0x1p-30};
  CHECK(above_a_tie.astype<llas::Float16>().item() == 1 + 0x1p-10F);
  CHECK_THROWS_WITH((Tensor<std::uint8_t>{1, 300}),
                    "Tensor: 300 does not fit the tensor's element type");
  CHECK_THROWS_AS(Tensor<std::uint8_t>(2).fill_(-1), llas::Error);
  CHECK_THROWS_AS(llas::pad(Tensor<std::int8_t>(2), {{1, 1}}, 128), llas::Error);
}

}  // namespace
}  // namespace testing
