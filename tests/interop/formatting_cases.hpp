// The cases for both formatting libraries. The file that includes this names one as `library`.
#pragma once

#include <complex>
#include <sstream>

#include "llas/ops/print.hpp"
#include "support.hpp"

TEST_CASE("without a specification, the text is that of a stream") {
  auto x = counting({40, 50});
  x(0, 0) = 1.0F / 3;
  x.set_name("x");
  for (const auto& view : {x, x.select(0, 1), x.slice(0, 0, 0), x.index(0, 0)}) {
    std::ostringstream stream;
    stream << view;
    CHECK(library::format("{}", view) == stream.str());
  }
}

TEST_CASE("a specification applies to each element") {
  const llas::Tensor<float> x{{0.5, -12.25}, {3, 100}};
  CHECK(library::format("{:.3f}", x) == "[[  0.500, -12.250],\n [  3.000, 100.000]]");
  CHECK(library::format("{1:+.1e} {0}", 7, x.select(1, 0)) == "[+5.0e-01, +3.0e+00] 7");
  CHECK(library::format("{:*<5}", x.select(1, 0)) == "[0.5**, 3****]");
  CHECK(library::format("{:>99}", x.select(1, 0)).size() == 2 * 99 + 5);
  CHECK(library::format("{:#04x}", llas::Tensor<std::uint8_t>{10, 255}) == "[0x0a, 0xff]");
  CHECK(library::format("{:3}", llas::Tensor<char>{65}) == "[ 65]");
  CHECK(library::format("{0:d} {0:s}", llas::Tensor<bool>{true}) == "[1] [true]");

  llas::Float16 half(1.5F);
  CHECK(library::format("{:.2f}", llas::wrap(&half, {1})) == "[1.50]");
  std::complex<double> numbers[]{{1, -2}, {-10, 0.5}};
  CHECK(library::format("{:6.1f}", llas::wrap(numbers, {2})) == "[   1.0-2.0i,  -10.0+0.5i]");
  CHECK(library::format("{:+.1f}", llas::wrap(numbers, {2})) == "[ +1.0-2.0i, -10.0+0.5i]");
}

TEST_CASE("shapes are tuples, and tensors can be elements of a range") {
  const auto x = counting({2});
  CHECK(library::format("{} {:>6}", x.shape(), x.strides()) == "(2,)   (1,)");
  CHECK(library::format("{::.1f}", std::vector{x, x}) == "[[0.0, 1.0], [0.0, 1.0]]");
}

TEST_CASE("a specification that cannot apply is refused") {
  const auto x = counting({2});
  const int digits = 3;
  const auto text = [&](const char* pattern) {
    return library::vformat(pattern, library::make_format_args(x, digits));
  };
  CHECK_THROWS_AS(text("{:d}"), library::format_error);
  CHECK_THROWS_WITH_AS(text("{:.{}f}"), doctest::Contains("from an argument"),
                       library::format_error);
}
