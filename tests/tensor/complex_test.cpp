#include <complex>

#include "support/tensors.hpp"

namespace testing {
namespace {

using Single = std::complex<float>;
using Double = std::complex<double>;
using namespace std::complex_literals;

template <class T>
void require_complex(const Tensor<T>& x, const Shape& shape, const auto& expected) {
  REQUIRE(x.shape() == shape);
  for_each_index(shape, [&](const Shape& index) {
    const Double actual = element(x, index);
    const Double wanted = expected(index);
    if (!(std::abs(actual - wanted) <= 2e-6 * std::max(1.0, std::abs(wanted))))
      FAIL("at ", index, " of ", shape, ": ", actual, " is not ", wanted);
  });
}

template <class A, class B, class Result>
constexpr bool gives = std::same_as<decltype(A{} * B{}), Tensor<Result>>;
static_assert(gives<Tensor<Single>, Double, Single> && gives<double, Tensor<Single>, Single>);
static_assert(gives<Tensor<float>, Double, Single> && gives<Tensor<int>, Double, Double>);
static_assert(gives<Tensor<Single>, Tensor<double>, Double>);
static_assert(gives<Tensor<Single>, Tensor<Index>, Single>);

template <class X>
concept Ordered = requires(X x) { x < x; } || requires(X x) { llas::max(x); } ||
                  requires(X x) { llas::sort(x); } || requires(X x) { llas::floor(x); };
static_assert(Ordered<Tensor<float>> && !Ordered<Tensor<Single>>);
static_assert(!llas::OperandFor<Single, float>);

TEST_CASE("complex arithmetic and functions follow std::complex, on any strides") {
  Random random(1);
  for (int round = 0; round < 60; ++round) {
    const Shape shape = any_shape(random);
    const auto a = any_view<Single>(shape, random);
    const auto b = any_view<Single>(any_broadcast_source(shape, random), random);
    const auto check = [&](const auto& result, Double (*expected)(Double, Double)) {
      require_complex(result, shape,
                      [&](const Shape& i) { return expected(element(a, i), element(b, i)); });
    };
    check(a * b - a, [](Double x, Double y) { return x * y - x; });
    check(a / b, [](Double x, Double y) { return x / y; });
    check(a.clone().add_(llas::real(b)).mul_(2i),
          [](Double x, Double y) { return (x + y.real()) * 2i; });
    check(llas::exp(-llas::conj(a)), [](Double x, Double) { return exp(-conj(x)); });
    check(llas::sqrt(a), [](Double x, Double) { return sqrt(x); });
    check(llas::pow(a, 3), [](Double x, Double) { return x * x * x; });
    check(llas::abs(a), [](Double x, Double) { return Double{abs(x)}; });
    check(llas::angle(a), [](Double x, Double) { return Double{arg(x)}; });
    check(llas::imag(a), [](Double x, Double) { return Double{x.imag()}; });
  }
}

TEST_CASE("complex reductions and products follow their definitions") {
  Random random(2);
  for (int round = 0; round < 40; ++round) {
    const Index m = random.between(1, 40);
    const Index n = random.between(1, 12);
    const auto a = any_view<Single>({m, n}, random);
    const auto b = any_view<Single>({n, 5}, random);
    const auto total = [](Index count, const auto& term) {
      Double sum;
      for (Index i = 0; i < count; ++i) sum += Double{term(i)};
      return sum;
    };
    require_complex(llas::sum(a, 1), {m}, [&](const Shape& at) {
      return total(n, [&](Index j) { return a(at[0], j); });
    });
    require_complex(llas::mean(a, 0), {n}, [&](const Shape& at) {
      return total(m, [&](Index i) { return a(i, at[0]); }) / static_cast<double>(m);
    });
    require_complex(llas::cumsum(a, 1), {m, n}, [&](const Shape& at) {
      return total(at[1] + 1, [&](Index j) { return a(at[0], j); });
    });
    require_complex(llas::norm(a, 1), {m}, [&](const Shape& at) {
      return sqrt(total(n, [&](Index j) { return std::norm(a(at[0], j)); }));
    });
    require_complex(llas::matmul(a, b), {m, 5}, [&](const Shape& at) {
      return total(n, [&](Index j) { return a(at[0], j) * b(j, at[1]); });
    });
    CHECK(
        llas::allclose(llas::einsum("ij,jk->i", a, b), llas::sum(llas::matmul(a, b), 1), 0, 1e-4));
  }
  const Tensor<Single> x{1. + 2i, 3. - 1i};
  CHECK(llas::dot(x, x) == Single{5, -2});
  CHECK(llas::vdot(x, x) == Single{15, 0});
  CHECK(llas::var(x) == 3.25F);
  CHECK(llas::sum(Tensor<Single>{3e38i, 3e38i, -3e38i, 1}) == Single{1, 3e38F});
}

TEST_CASE("real and imag are views that keep their storage") {
  Tensor<Single> z(2);
  llas::real(z).copy_(Tensor<float>{1, 2});
  llas::imag(z.flip(0)).copy_(llas::real(z));
  CHECK(llas::array_equal(z, Tensor<Single>{1. + 2i, 2. + 1i}));
  CHECK_FALSE(llas::allclose(z, llas::conj(z)));
  const Tensor<float> parts = llas::imag(z * 2);
  require_values(parts, {4, 2});
  require_values(llas::angle(Tensor<float>{1, -1}), {0, 3.14159265}, 1e-6);
}

TEST_CASE("complex magnitudes and quotients hold near the ends of the range") {
  for (const double scale : {1e-300, 1e300}) {
    const Tensor<Double> z{scale * (3. + 4i)};
    CHECK(llas::abs(z).item() / scale == doctest::Approx(5));
    CHECK(llas::allclose(z / llas::conj(z), -0.28 + 0.96i));
  }
}

TEST_CASE("a whole power makes no NaN of an infinite part") {
  CHECK(llas::pow(Tensor<Double>{1e200i}, 2).item() == Double{-INFINITY, 0});
  CHECK(llas::pow(Tensor<Double>{Double{0, INFINITY}}, 1).item() == Double{0, INFINITY});
  CHECK(llas::pow(Tensor<Double>{1. + 1i}, -6).item() == 0.125i);
}

TEST_CASE("complex numbers print, and random ones have unit variance") {
  CHECK(llas::to_string(Tensor<Single>{1.5 + 2i, 0. - 1i}) == "[1.5+2i,   0-1i]");
  llas::Generator generator(3);
  const auto z = llas::randn<Single>({20000}, generator);
  CHECK(llas::var(llas::imag(z)) == doctest::Approx(0.5).epsilon(0.03));
  CHECK(llas::var(z) == doctest::Approx(1).epsilon(0.03));
}

}  // namespace
}  // namespace testing
