#include <complex>

#include "numpy/cases.hpp"

namespace numpy_cases {
namespace {

template <class T>
void functions(Random& random) {
  const Shape shape = any_array_shape(random);
  const auto x = let("x", any_tensor<T>(shape, random));
  const auto y = let("y", any_tensor<T>(any_broadcast_source(shape, random), random));
  const auto k = static_cast<int>(let("k", random.between(-2, 4)));
  CLOSE("np.exp2(wide(x))", exp2(x));
  CLOSE("np.expm1(wide(x))", expm1(x));
  CLOSE("np.log2(wide(x))", log2(x));
  CLOSE("np.log10(wide(x))", log10(x));
  CLOSE("np.log1p(wide(x))", log1p(x));
  CLOSE("np.tan(wide(x))", tan(x));
  CLOSE("np.asin(wide(x))", asin(x));
  CLOSE("np.acos(wide(x))", acos(x));
  CLOSE("np.atan(wide(x))", atan(x));
  CLOSE("np.sinh(wide(x))", sinh(x));
  CLOSE("np.cosh(wide(x))", cosh(x));
  CLOSE("np.asinh(wide(x))", asinh(x));
  CLOSE("np.acosh(wide(x))", acosh(x));
  CLOSE("np.atanh(wide(x))", atanh(x));
  CLOSE("np.cbrt(wide(x))", cbrt(x));
  CLOSE("np.deg2rad(wide(x))", deg2rad(x));
  CLOSE("np.rad2deg(wide(x))", rad2deg(x));
  SAME("np.floor(x)", floor(x));
  SAME("np.ceil(x)", ceil(x));
  SAME("np.trunc(x)", trunc(x));
  SAME("np.round(x)", round(x));
  SAME("np.sign(x)", sign(x));
  SAME("np.square(x)", square(x));
  SAME("np.reciprocal(x)", reciprocal(x));
  SAME("np.isnan(x)", isnan(x));
  SAME("np.isinf(x)", isinf(x));
  SAME("np.isfinite(x)", isfinite(x));
  SAME("np.signbit(x)", signbit(x));
  SAME("np.nan_to_num(x)", nan_to_num(x));
  CLOSE("np.atan2(wide(x), y)", atan2(x, y));
  CLOSE("np.hypot(wide(x), y)", hypot(x, y));
  CLOSE("np.logaddexp(wide(x), y)", logaddexp(x, y));
  CLOSE("np.pow(wide(x), y)", pow(x, y));
  SAME("np.copysign(x, y)", copysign(x, y));
  SAME("np.nextafter(x, y)", nextafter(x, y));
  SAME("np.fmin(x, y)", fmin(x, y));
  SAME("np.fmax(x, y)", fmax(x, y));
  SAME("np.fmod(x, y)", fmod(x, y));
  SAME("np.isclose(x, y)", isclose(x, y));
  CLOSE("wide(x) ** k", pow(x, k));
  CLOSE("1 / (1 + np.exp(-wide(x)))", sigmoid(x));
  SAME("np.round(x, k)", round(x, k));
  SAME("np.clip(x, y, 2)", clamp(x, y, 2));
  SAME("np.where(x > y, x, k)", where(x > y, x, k));
  SAME("(x + y) * 0.5 - x * y", (x + y) * 0.5 - x * y);
}

template <class T, class Other>
void integers(Random& random) {
  const Shape shape = any_array_shape(random);
  const auto x = let("x", any_tensor<T>(shape, random));
  const auto y = let("y", any_tensor<Other>(any_broadcast_source(shape, random), random));
  const auto k = static_cast<int>(let("k", random.between(0, 40)));
  SAME("x & y", x & y);
  SAME("x | k", x | k);
  SAME("x ^ y", x ^ y);
  SAME("~x", ~x);
  SAME("x << y", x << y);
  SAME("x >> y", x >> y);
  SAME("x << k", x << k);
  SAME("x >> k", x >> k);
  SAME("x * y - x", x * y - x);
  SAME("x <= y", x <= y);
  SAME("x == k - 20", x == k - 20);
  SAME("k - 20 < x", k - 20 < x);
  SAME("(x > 1) & (y != 0)", (x > 1) & (y != 0));
  SAME("(x > 1) ^ ~(y > 0)", (x > 1) ^ ~(y > 0));
  SAME("np.logical_or(x, y)", logical_or(x, y));
  SAME("abs(x)", abs(x));
  SAME("np.sign(x)", sign(x));
  SAME("np.fmod(x, y | 1)", fmod(x, y | 1));
  const auto z = let("z", x * Tensor<Index>{random.coin() ? 1001 : Index{1} << 58} + y);
  const Index d = let("d", random.pick<Index>({1, -1, 2, 7, -7, 1001}));
  SAME("z // d", floor_divide(z, d));
  SAME("z % d", z % d);
  SAME("np.fmod(z, d)", fmod(z, d));
  SAME("x // (k + 1)", floor_divide(x, k + 1));
  SAME("np.round(x * 7, -1)", round(x * 7, -1));
  SAME("x / np.float64(3)", x / 3.0);
}

void complex_functions(Random& random) {
  const auto x = let("x", any_tensor<std::complex<double>>(any_shape(random), random));
  CLOSE("np.exp2(x)", exp2(x));
  CLOSE("np.expm1(x)", expm1(x));
  CLOSE("np.log2(x)", log2(x));
  CLOSE("np.log10(x)", log10(x));
  CLOSE("np.log1p(x)", log1p(x));
  CLOSE("np.tan(x)", tan(x));
  CLOSE("np.asin(x)", asin(x));
  CLOSE("np.acos(x)", acos(x));
  CLOSE("np.atan(x)", atan(x));
  CLOSE("np.sinh(x)", sinh(x));
  CLOSE("np.cosh(x)", cosh(x));
  CLOSE("np.asinh(x)", asinh(x));
  CLOSE("np.acosh(x)", acosh(x));
  CLOSE("np.atanh(x)", atanh(x));
  CLOSE("np.sign(x)", sign(x));
  CLOSE("np.square(x)", square(x));
  CLOSE("np.angle(x)", angle(x));
  CLOSE("np.isfinite(x)", isfinite(x));
}

}  // namespace

void elementwise(Random& random) {
  functions<float>(random);
  functions<double>(random);
  integers<std::int32_t, std::uint8_t>(random);
  integers<std::uint8_t, std::uint8_t>(random);
  complex_functions(random);
}

}  // namespace numpy_cases
