// The elementary functions against libm in long double, with the errors that the manual states.
#include <cstdlib>

#include "support/tensors.hpp"

namespace testing {
namespace {

/// The special values, and then others of every size and near to 1.
template <class T>
Tensor<T> arguments(std::uint64_t seed) {
  using Limits = std::numeric_limits<T>;
  const T special[] = {0,
                       1,
                       2,
                       3,
                       0.5,
                       Limits::infinity(),
                       Limits::quiet_NaN(),
                       Limits::max(),
                       Limits::min(),
                       Limits::denorm_min(),
                       std::log(Limits::max()) + T{0.5}};
  constexpr Index both_signs = 2 * std::size(special);
  Random random(seed);
  Tensor<T> values(std::getenv("LLAS_TEST_LARGE") != nullptr ? 2'000'000 : 2000);
  for (Index i = 0; i < values.size(); ++i) {
    const T unit = random.value<T>();
    const auto scaled = [&](Index low, Index high) {
      return std::ldexp(unit, static_cast<int>(random.between(low, high)));
    };
    const Index pick = seed % 2 == 0 ? i % both_signs : i / both_signs;  // so that every pair meets
    values(i) = i < both_signs * both_signs
                    ? special[pick / 2] * (pick % 2 == 0 ? 1 : -1)
                    : random.pick({unit, scaled(0, 3), scaled(-12, 12),
                                   scaled(Limits::min_exponent - 20, Limits::max_exponent),
                                   1 + scaled(-20, 0)});
  }
  return values;
}

/// The error in units in the last place. A wrong sign or kind of number is infinitely wrong.
template <class T>
double ulps_from(long double exact, T value) {
  using Limits = std::numeric_limits<T>;
  if (std::isnan(exact) || std::isnan(value))
    return std::isnan(exact) && std::isnan(value) ? 0 : INFINITY;
  if (std::signbit(exact) != std::signbit(value)) return INFINITY;
  if (value == static_cast<T>(exact)) return 0;
  const int exponent = std::max(std::ilogb(static_cast<T>(exact)), Limits::min_exponent - 1);
  return static_cast<double>(std::abs(value - exact) /
                             std::ldexp(static_cast<long double>(Limits::epsilon()), exponent));
}

template <class T>
void check_errors(const std::string& name, const Tensor<T>& results, double most_ulps,
                  llas::detail::FunctionRef<long double(long double, long double)> reference) {
  static const Tensor<T> x = arguments<T>(2);
  static const Tensor<T> y = arguments<T>(3);
  double worst = 0;
  Index at = 0;
  for (Index i = 0; i < x.size(); ++i) {
    const double error = ulps_from(reference(x(i), y(i)), results(i));
    if (!(error <= worst)) std::tie(worst, at) = std::pair(error, i);
  }
  CHECK_MESSAGE(worst <= most_ulps, name, " of ", x(at), " and ", y(at), " is ", results(at));
}

#define UNARY(name, ulps)                     \
  check_errors<T>(#name, llas::name(x), ulps, \
                  [](long double a, long double) { return std::name(a); })
#define BINARY(name, ulps)                       \
  check_errors<T>(#name, llas::name(x, y), ulps, \
                  [](long double a, long double b) { return std::name(a, b); })

TEST_CASE_TEMPLATE("the functions are within their stated errors", T, float, double) {
  const Tensor<T> x = arguments<T>(2);
  const Tensor<T> y = arguments<T>(3);
  UNARY(floor, 0);
  UNARY(ceil, 0);
  UNARY(trunc, 0);
  UNARY(sqrt, 0.51);
  UNARY(cbrt, 2);
  UNARY(exp, 2);
  UNARY(exp2, 2);
  UNARY(expm1, 3);
  UNARY(log, 2);
  UNARY(log2, 2);
  UNARY(log10, 2);
  UNARY(log1p, 2);
  UNARY(erf, 2);
  UNARY(sin, 3);
  UNARY(cos, 3);
  UNARY(tan, 5);
  UNARY(asin, 3);
  UNARY(acos, 2);
  UNARY(atan, 3);
  UNARY(sinh, 2);
  UNARY(cosh, 2);
  UNARY(tanh, 3);
  UNARY(asinh, 3);
  UNARY(acosh, 3);
  UNARY(atanh, 3);
  BINARY(pow, 2);
  check_errors<T>(
      "pow", llas::pow(llas::abs(x), llas::fmod(y, 300)), 2,
      [](long double a, long double b) { return std::pow(std::abs(a), std::fmod(b, 300)); });
  BINARY(hypot, 2);
  BINARY(atan2, 3);
  check_errors<T>("sigmoid", llas::sigmoid(x), 3,
                  [](long double a, long double) { return 1 / (1 + std::exp(-a)); });
  check_errors<T>("softplus", llas::logaddexp(x, 0), 3, [](long double a, long double) {
    return std::fmax(a, 0) + std::log1p(std::exp(-std::abs(a)));
  });
}

TEST_CASE_TEMPLATE("results that a type can hold are exact", T, float, double) {
  using Limits = std::numeric_limits<T>;
  const auto exponents =
      llas::arange<T>(Limits::min_exponent - Limits::digits, Limits::max_exponent);
  const auto powers =
      llas::map(exponents, [](T n) { return std::ldexp(T{1}, static_cast<int>(n)); });
  CHECK(llas::array_equal(llas::exp2(exponents), powers));
  CHECK(llas::array_equal(llas::pow(2, exponents), powers));
  CHECK(llas::array_equal(llas::log2(powers), exponents));
  for (Index base = 3; base < 300; ++base) {
    std::vector<T> exact{1};
    while (exact.back() * static_cast<T>(base) < 1 / Limits::epsilon())
      exact.push_back(exact.back() * static_cast<T>(base));
    const auto counts = llas::arange<T>(exact.size());
    REQUIRE(llas::array_equal(llas::pow(base, counts), llas::from_range(exact)));
    if (base == 10) CHECK(llas::array_equal(llas::log10(llas::from_range(exact)), counts));
  }
  require_values(llas::hypot(Tensor<T>{3, 5}, Tensor<T>{4, 12}), {5, 13});
  CHECK(llas::array_equal(llas::cbrt(llas::pow(llas::arange<T>(-250, 250), 3)),
                          llas::arange<T>(-250, 250)));
  CHECK(llas::atan(Tensor<T>{1}).item() == std::atan(T{1}));
}

TEST_CASE("logarithms of sums of exponentials neither overflow nor vanish") {
  const Tensor<float> x{{1000, 1000}, {-1000, -1200}, {-INFINITY, -INFINITY}, {INFINITY, 0}};
  require_values(llas::logsumexp(x, 1), {1000 + std::log(2), -1000, -INFINITY, INFINITY}, 1e-7);
  require_values(llas::log_softmax(x.slice(0, 0, 2)), {{-std::log(2), -std::log(2)}, {0, -200}},
                 1e-7);
}

}  // namespace
}  // namespace testing
