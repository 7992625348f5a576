#include "support/tensors.hpp"

namespace testing {
namespace {

TEST_CASE_TEMPLATE("reals go to the nearest level and back", T, std::int8_t, std::uint8_t) {
  constexpr double low = std::numeric_limits<T>::min();
  const auto x = llas::arange<float>(-1201, 1202) / 8;  // every fourth is a half
  for (const int zero : {0, 3, 127}) {
    const auto levels = llas::nn::quantize_linear<T>(x, {0.5, zero});
    require_values(levels, llas::clamp(llas::round(x.astype<double>() * 2) + zero, low, low + 255));
    require_values(llas::nn::dequantize_linear(levels, {0.25, zero}),
                   (levels.template astype<double>() - zero) / 4);
  }
  require_values(llas::nn::quantize_linear<T>({1e10, INFINITY, -1e10, NAN}, {1, 5}),
                 {low + 255, low + 255, low, low});
  CHECK_THROWS_WITH(llas::nn::quantize_linear<T>(x, {1, 256}),
                    "quantize_linear: the output's zero point 256 does not fit its type");
}

TEST_CASE_TEMPLATE("every two levels add up to the nearest", T, std::int8_t, std::uint8_t) {
  constexpr double low = std::numeric_limits<T>::min();
  const auto reals = llas::arange<double>(256) + low;
  const auto bytes = reals.astype<T>();
  const auto sums = (reals.unsqueeze(1) - 100) * 0.5 + (reals - 7) * 0.25;
  require_values(
      llas::nn::add_quantized(bytes.unsqueeze(1), {0.5, 100}, bytes, {0.25, 7}, {0.5, 3}),
      llas::clamp(llas::round(sums / 0.5) + 3, low, low + 255));
  require_values(llas::nn::add_quantized(bytes, {1, 0}, bytes, {3, 0}, {8, 0}),
                 llas::round(reals / 2));
  require_values(bytes, reals);
  CHECK_THROWS_WITH(llas::nn::add_quantized(bytes, {1, 0}, bytes, {1, 0}, {0, 0}),
                    doctest::Contains("out of range"));
}

TEST_CASE("sums are requantised with halves to even") {
  require_values(llas::nn::requantize<std::int8_t>({5, 7, -1000, 1000}, 0.5, 1), {3, 5, -128, 127});
}

TEST_CASE_TEMPLATE("bytes are pooled as floats are", T, std::int8_t, std::uint8_t) {
  Random random(1);
  const llas::nn::PoolOptions options{.kernel = {3}, .stride = {2}, .padding = 1};
  for (const Index channels : {1, 3, 6, 19, 64, 77}) {
    const auto x = (any_view<float>({2, channels, 5, 8}, random) * 255).astype<T>();
    require_values(llas::nn::max_pool2d(x, options),
                   llas::nn::max_pool2d(x.template astype<double>(), options));
  }
}

}  // namespace
}  // namespace testing
