#include <functional>

#include "blas/matrix.hpp"

namespace testing {
namespace {

struct Case {
  Index m;
  Index n;
  Index k;
  bool trans_a;
  bool trans_b;
  bool packed = false;
};

template <class T>
void check_gemm(const Case& shape, Random& random) {
  const auto [m, n, k, trans_a, trans_b, packed] = shape;
  INFO(shape.m, "x", shape.n, "x", shape.k, " trans ", shape.trans_a, " ", shape.trans_b);
  const auto a = Matrix<T>::for_op(trans_a, m, k, random);
  const auto b = Matrix<T>::for_op(trans_b, k, n, random);
  const Matrix<T> c(m, n, random);
  const T alpha = random.pick({T{1}, random.value<T>()});
  const T beta = random.pick({T{0}, T{1}, random.value<T>()});
  if (beta == T{0}) std::ranges::fill(c.memory.span(), nan<T>);
  const std::vector<T> old = c.snapshot();
  if (packed) {
    const llas::PackedMatrix<T> weights(trans_b, k, n, b.data(), b.ld);
    llas::gemm(trans_a, m, alpha, a.data(), a.ld, weights, beta, c.data(), c.ld);
  } else {
    llas::gemm(trans_a, trans_b, m, n, k, alpha, a.data(), a.ld, b.data(), b.ld, beta, c.data(),
               c.ld);
  }
  REQUIRE(count_wrong(c, old, k, alpha, a.op(trans_a), b.op(trans_b), beta, everywhere) == 0);
}

template <class T>
void check_every_form(Index m, Index n, Index k, Random& random) {
  for (const bool trans_a : {false, true}) {
    for (const bool trans_b : {false, true}) check_gemm<T>({m, n, k, trans_a, trans_b}, random);
  }
  check_gemm<T>({m, n, k, random.coin(), random.coin(), true}, random);
}

TEST_CASE_TEMPLATE("gemm is right around every tile boundary", T, float, double) {
  Random random(1);
  const auto& kernel = llas::detail::plain_kernel<T>();
  for (Index m = 1; m <= 33; ++m) {
    for (Index n = 1; n <= std::max<Index>(33, 2 * kernel.nr + 1); ++n) {
      const bool packed = random.between(0, 3) == 0;
      check_gemm<T>({m, n, random.between(1, 19), random.coin(), random.coin(), packed}, random);
    }
  }
}

TEST_CASE_TEMPLATE("gemm is right around every block boundary", T, float, double) {
  Random random(2);
  const auto& kernel = llas::detail::plain_kernel<T>();
  const Index deepest = llas::detail::most_block_depth(kernel);
  const Index widest = llas::detail::block_width(kernel, 34, deepest);
  for (const Index step : {-1, 0, 1}) {
    check_every_form<T>(35, 19, deepest + step, random);
    check_gemm<T>({34, widest + step, deepest, false, step == 0, step == 1}, random);
    check_gemm<T>({1020 + step, 17, 40, true, false}, random);
  }
}

TEST_CASE_TEMPLATE("gemm is right on skinny shapes", T, float, double) {
  Random random(3);
  for (const Index few : {1, 2, 3, 5, 8, 13}) {
    check_every_form<T>(few, 150, 411, random);
    check_every_form<T>(150, few, 411, random);
    check_every_form<T>(150, 211, few, random);
  }
  check_every_form<T>(70, 97, 100, random);
  check_every_form<T>(70, 17, 500, random);
  check_every_form<T>(2, 3, 20011, random);
  check_every_form<T>(2, 20011, 3, random);
}

TEST_CASE_TEMPLATE("gemm is right on random shapes", T, float, double) {
  Random random(11);
  const auto extent = [&] {
    return static_cast<Index>(std::pow(1000, std::abs(random.value<double>())));
  };
  for (int round = 0; round < 300; ++round) {
    const Case shape{extent(), extent(), extent(), random.coin(), random.coin()};
    if (shape.m * shape.n * shape.k < 300000) check_gemm<T>(shape, random);
  }
}

TEST_CASE_TEMPLATE("gemm is right with a few columns beyond whole vectors", T, float, double,
                   std::complex<float>) {
  Random random(8);
  const Index lanes = llas::detail::plain_kernel<T>().lanes();
  for (Index few = 1; few <= 5; ++few) {
    for (const Index vectors : {1, 2, 4}) {
      check_every_form<T>(random.between(40, 47), vectors * lanes + few, 8 * lanes - few, random);
    }
  }
}

TEST_CASE_TEMPLATE("gemm is right for each strip of dot products", T, float, double) {
  Random random(10);
  for (Index few = 1; few <= 17; ++few) {
    for (const Index k : {Index{96}, random.between(97, 127)}) {
      check_gemm<T>({few, random.between(64, 71), k, random.coin(), true}, random);
      check_gemm<T>({random.between(64, 71), few, k, false, random.coin()}, random);
    }
  }
}

TEST_CASE_TEMPLATE("an infinity spoils only its own row and column", T, float, double) {
  constexpr Index n = 37;
  constexpr Index k = 101;
  for (Index m = 1; m <= 9; ++m) {
    std::vector<T> a(m * k, 1);
    std::vector<T> b(n * k, 1);
    std::vector<T> c(m * n);
    a[m / 2 * k] = a[m / 2 * k + k - 1] = b[5 * k] = b[6 * k - 1] =
        std::numeric_limits<T>::infinity();
    llas::gemm(false, true, m, n, k, 1, a.data(), k, b.data(), k, 0, c.data(), n);
    for (Index i = 0; i < m * n; ++i)
      REQUIRE(c[i] == (i / n == m / 2 || i % n == 5 ? std::numeric_limits<T>::infinity() : T{k}));
  }
}

TEST_CASE_TEMPLATE("gemm serves types without vectors", T, std::int32_t, long double,
                   std::complex<long double>) {
  Random random(4);
  for (int round = 0; round < 12; ++round) {
    check_every_form<T>(random.between(0, 20), random.between(0, 20), random.between(0, 50),
                        random);
  }
  check_every_form<T>(35, 9, 1000, random);
}

TEST_CASE("gemm reads only what its coefficients call for") {
  const std::vector<float> poison(4, nan<float>);
  std::vector<float> c{1, 2, 3, 4};
  const auto multiply = [&](Index m, Index n, Index k, float alpha, float beta) {
    llas::gemm(false, false, m, n, k, alpha, poison.data(), 2, poison.data(), 2, beta, c.data(), 2);
    return c;
  };
  CHECK(multiply(2, 2, 2, 0, 3) == std::vector<float>{3, 6, 9, 12});
  CHECK(multiply(2, 2, 0, 1, 2) == std::vector<float>{6, 12, 18, 24});
  CHECK(multiply(0, 2, 2, 1, 0) == std::vector<float>{6, 12, 18, 24});
  CHECK(multiply(2, 0, 2, 1, 0) == std::vector<float>{6, 12, 18, 24});
}

TEST_CASE("an all-NaN product leaves no trace in the next") {
  const Index size = 130;
  const std::vector<float> poison(size * size, nan<float>);
  std::vector<float> c(size * size);
  llas::gemm(true, true, size, size, size, 1, poison.data(), size, poison.data(), size, 0, c.data(),
             size);
  Random random(5);
  check_every_form<float>(3, 5, 7, random);
  check_every_form<float>(67, 99, 101, random);
}

TEST_CASE("offsets past 2^31 reach the right elements") {
  const Index ld = (Index{1} << 31) + 3;
  const Guarded<float> wide(ld + 2);
  wide[0] = 1, wide[1] = 2, wide[ld] = 3, wide[ld + 1] = 4;
  std::vector<float> c(4);
  llas::gemm(false, true, 2, 2, 2, 1, wide.data(), ld, wide.data(), ld, 0, c.data(), 2);
  CHECK(c == std::vector<float>{5, 11, 11, 25});
  llas::gemm(true, false, 2, 2, 2, 1, c.data(), 2, c.data(), 2, 0, wide.data(), ld);
  CHECK(wide[ld + 1] == 746);
  CHECK(llas::asum(2, wide.data(), ld) == 146 + 330);
}

TEST_CASE("gemm names a bad argument") {
  std::vector<float> x(64);
  float* p = x.data();
  CHECK_THROWS_WITH_AS(llas::gemm(false, false, 2, 3, 4, 1, p, 3, p, 3, 0, p, 3),
                       "gemm: lda is 3, less than the 4 elements of a row", llas::Error);
  CHECK_THROWS_AS(llas::gemm(false, true, 2, 3, 4, 1, p, 4, p, 3, 0, p, 3), llas::Error);
  CHECK_THROWS_AS(llas::gemm(false, false, 2, 3, 4, 1, p, 4, p, 3, 0, p, 2), llas::Error);
  CHECK_THROWS_WITH(llas::gemm(false, false, -1, 3, 4, 1, p, 4, p, 3, 0, p, 3),
                    "gemm: m is negative (-1)");
  CHECK_THROWS_AS(llas::gemm<float>(false, false, 2, 3, 4, 1, nullptr, 4, p, 3, 0, p, 3),
                  llas::Error);
}

TEST_CASE_TEMPLATE("the epilogue adds bias and residual, and then activates", T, float, double) {
  Random random(6);
  for (int round = 0; round < 24; ++round) {
    const auto m = random.pick<Index>({1, 7, 50});
    const auto n = random.pick<Index>({1, 33, 200});
    const auto k = random.pick<Index>({0, 9, 800});
    const bool trans_b = random.coin();
    const Matrix<T> a(m, k, random);
    const auto b = Matrix<T>::for_op(trans_b, k, n, random);
    const Matrix<T> c(m, n, random);
    const Matrix<T> residual = random.coin() ? c : Matrix<T>(m, n, random);
    const std::vector<T> old_residual = residual.snapshot();
    const std::vector<T> bias = random.values<T>(n);
    const llas::Epilogue<T> epilogue{bias.data(), residual.data(), residual.ld,
                                     llas::Activation::relu};
    if (random.coin()) {
      llas::gemm(false, m, 2, a.data(), a.ld, llas::PackedMatrix<T>(trans_b, k, n, b.data(), b.ld),
                 0, c.data(), c.ld, epilogue);
    } else {
      llas::gemm(false, trans_b, m, n, k, 2, a.data(), a.ld, b.data(), b.ld, 0, c.data(), c.ld,
                 epilogue);
    }
    c.for_each([&](Index i, Index j) {
      ExactSum<T> exact = exact_dot(i, j, k, T{2}, a.op(false), b.op(trans_b));
      exact.add(1, bias[j]);
      exact.add(1, old_residual[i * residual.ld + j]);
      if (exact.sum < 0) exact.sum = 0;
      REQUIRE(exact.matches(c(i, j)));
    });
  }
}

TEST_CASE("a strided batch equals its products one by one") {
  Random random(7);
  const Index batch = 5;
  const Index m = 40;
  const Index n = 70;
  const Index k = 90;
  const auto a = random.values<float>(batch * m * k);
  const auto b = random.values<float>(k * n);
  auto together = random.values<float>(batch * m * n);
  auto apart = together;
  llas::gemm_strided_batched(false, true, m, n, k, 2, a.data(), k, m * k, b.data(), k, 0, 3,
                             together.data(), n, m * n, batch);
  for (Index i = 0; i < batch; ++i) {
    llas::gemm(false, true, m, n, k, 2, &a[i * m * k], k, b.data(), k, 3, &apart[i * m * n], n);
  }
  CHECK(together == apart);
}

}  // namespace
}  // namespace testing
