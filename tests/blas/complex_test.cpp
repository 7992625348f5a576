// Conjugation and column-major order in levels 1 and 3.
#include <functional>

#include "blas/matrix.hpp"

namespace testing {
namespace {

using Complex = std::complex<float>;
using llas::Order;
using llas::Side;
using llas::Trans;

/// The storage of an op(X), for a call in the given order.
struct Operand {
  bool column_major;
  Trans trans;
  Matrix<Complex> stored;

  Operand(Order order, Trans form, Index rows, Index cols, Random& random)
      : column_major(order == Order::column_major),
        trans(form),
        stored(Matrix<Complex>::for_op(column_major != trans.transposes, rows, cols, random)) {}

  Complex operator()(Index i, Index j) const {
    return conjugated(stored.op(column_major != trans.transposes)(i, j), trans.conjugates);
  }
};

/// count_wrong() for a C in either order.
Index count_wrong_in(const Operand& c, const std::vector<Complex>& old, Index k, Complex alpha,
                     const std::function<Complex(Index, Index)>& a,
                     const std::function<Complex(Index, Index)>& b, Complex beta,
                     const std::function<bool(Index, Index)>& wanted = everywhere) {
  if (!c.column_major) return count_wrong(c.stored, old, k, alpha, a, b, beta, wanted);
  return count_wrong(c.stored, old, k, alpha, op(true, b), op(true, a), beta,
                     [&](Index i, Index j) { return wanted(j, i); });
}

Index any_extent(Random& random) { return random.between(1, random.pick<Index>({3, 20, 70})); }

TEST_CASE("gemm and gemmtr conjugate and transpose in either order") {
  Random random(1);
  for (int round = 0; round < 200; ++round) {
    const bool triangle = round % 4 == 3;
    const Order order = any_layout(random);
    const llas::Uplo uplo = any_uplo(random);
    const Index m = any_extent(random);
    const Index n = triangle ? m : any_extent(random);
    const Index k = m * n < 100 && random.coin() ? 3000 : any_extent(random);
    const Operand a(order, {random.coin(), random.coin()}, m, k, random);
    const Operand b(order, {random.coin(), random.coin()}, k, n, random);
    const Operand c(order, false, m, n, random);
    const auto alpha = random.value<Complex>();
    const auto beta = random.pick({Complex{0}, Complex{1}, random.value<Complex>()});
    const std::vector<Complex> old = c.stored.snapshot();
    if (triangle) {
      llas::gemmtr(uplo, a.trans, b.trans, n, k, alpha, a.stored.data(), a.stored.ld,
                   b.stored.data(), b.stored.ld, beta, c.stored.data(), c.stored.ld, order);
    } else {
      llas::gemm(a.trans, b.trans, m, n, k, alpha, a.stored.data(), a.stored.ld, b.stored.data(),
                 b.stored.ld, beta, c.stored.data(), c.stored.ld, order);
    }
    INFO("round ", round);
    const auto wanted = [&](Index i, Index j) { return !triangle || in_triangle(uplo, i, j); };
    REQUIRE(count_wrong_in(c, old, k, alpha, std::cref(a), std::cref(b), beta, wanted) == 0);
  }
}

TEST_CASE("hemm and trmm take a conjugated triangle from either side, in either order") {
  Random random(2);
  for (int round = 0; round < 100; ++round) {
    const bool hermitian = round % 2 == 0;
    const Order order = any_layout(random);
    const llas::Uplo uplo = any_uplo(random);
    const Side side = random.pick({Side::left, Side::right});
    const Trans trans(random.coin(), random.coin());
    const Index m = any_extent(random);
    const Index n = any_extent(random);
    const Index k = side == Side::left ? m : n;
    const Operand a(order, false, k, k, random);
    const Operand b(order, false, m, n, random);
    const Operand c(order, false, m, n, random);
    c.stored.for_each([&](Index i, Index j) { c.stored(i, j) = b.stored(i, j); });
    const auto alpha = random.value<Complex>();
    const std::vector<Complex> old = c.stored.snapshot();
    std::function<Complex(Index, Index)> left = std::cref(b);
    std::function<Complex(Index, Index)> right;
    if (hermitian) {
      llas::hemm(side, uplo, m, n, alpha, a.stored.data(), a.stored.ld, b.stored.data(),
                 b.stored.ld, 0, c.stored.data(), c.stored.ld, order);
      right = [&](Index i, Index j) {
        return i == j ? a(i, i).real() : in_triangle(uplo, i, j) ? a(i, j) : conj(a(j, i));
      };
    } else {
      llas::trmm(side, uplo, trans, llas::Diag::non_unit, m, n, alpha, a.stored.data(), a.stored.ld,
                 c.stored.data(), c.stored.ld, order);
      right = op(trans, [&](Index i, Index j) { return in_triangle(uplo, i, j) ? a(i, j) : 0; });
    }
    if (side == Side::left) std::swap(left, right);
    INFO("round ", round);
    REQUIRE(count_wrong_in(c, old, k, alpha, left, right, 0) == 0);
  }
}

TEST_CASE("herk and her2k leave a real diagonal") {
  Random random(3);
  for (int round = 0; round < 80; ++round) {
    const bool twice = round % 2 == 1;
    const Order order = any_layout(random);
    const llas::Uplo uplo = any_uplo(random);
    const Trans trans = random.pick({Trans::none, Trans::conjugate_transpose});
    const Index n = any_extent(random);
    const Index k = any_extent(random);
    const Operand a(order, trans, n, k, random);
    const Operand b(order, trans, n, k, random);
    const Operand c(order, false, n, n, random);
    const auto alpha = twice ? random.value<Complex>() : Complex{3};
    const std::vector<Complex> old = [&] {
      std::vector<Complex> values = c.stored.snapshot();
      for (Index i = 0; i < n; ++i) values[i * c.stored.ld + i].imag(0);
      return values;
    }();
    if (twice) {
      llas::her2k(uplo, trans, n, k, alpha, a.stored.data(), a.stored.ld, b.stored.data(),
                  b.stored.ld, 2, c.stored.data(), c.stored.ld, order);
    } else {
      llas::herk(uplo, trans, n, k, alpha.real(), a.stored.data(), a.stored.ld, 2, c.stored.data(),
                 c.stored.ld, order);
    }
    const auto left = [&](Index i, Index p) {
      return p < k ? alpha * a(i, p) : conj(alpha) * b(i, p - k);
    };
    const auto right = [&](Index p, Index j) { return conj((twice && p < k ? b : a)(j, p % k)); };
    const auto wanted = [&](Index i, Index j) { return in_triangle(uplo, i, j); };
    INFO("round ", round);
    REQUIRE(count_wrong_in(c, old, twice ? 2 * k : k, 1, left, right, 2, wanted) == 0);
    for (Index i = 0; i < n; ++i) REQUIRE(c(i, i).imag() == 0);
  }
  Complex z;
  const Complex one = 1;
  CHECK_THROWS_WITH(llas::herk(llas::Uplo::upper, true, 1, 1, 1, &one, 1, 0, &z, 1),
                    doctest::Contains("Trans::conjugate_transpose"));
}

static_assert(std::convertible_to<int, Trans> && !std::convertible_to<char, Trans>);

TEST_CASE("a packed matrix and its partner may be conjugated") {
  const Complex a{1, 2};
  const llas::PackedMatrix<Complex> b(Trans::conjugate_transpose, 1, 1, &a, 1);
  Complex c;
  llas::gemm(Trans::conjugate, 1, 1, &a, 1, b, 0, &c, 1);
  CHECK(c == Complex{-3, -4});
}

TEST_CASE("with beta = 1, an infinite part of C leaves the other alone") {
  const std::vector<Complex> ones(400, 1);
  for (Index shape = 0; shape < 400; ++shape) {
    const Index m = shape / 20 + 1;
    const Index n = shape % 20 + 1;
    std::vector<Complex> c(m * n, {INFINITY, 2});
    llas::gemm(shape % 3 == 0, shape % 7 < 3, m, n, 19, 1, ones.data(), 20, ones.data(), 20, 1,
               c.data(), n);
    REQUIRE(c == std::vector<Complex>(m * n, {INFINITY, 2}));
  }
}

TEST_CASE("level 1 takes complex vectors") {
  Random random(4);
  for (const Index n : {1, 7, 100, 5000}) {
    const std::vector<Complex> x = random.values<Complex>(n);
    const std::vector<Complex> y = random.values<Complex>(n);
    ExactSum<Complex> plain;
    ExactSum<Complex> conjugate;
    ExactSum<float> sizes;
    double squares = 0;
    for (Index i = 0; i < n; ++i) {
      plain.add(x[i], y[i]);
      conjugate.add(conj(x[i]), y[i]);
      sizes.add(std::abs(x[i].real()) + std::abs(x[i].imag()), 1);
      squares += std::norm(x[i]);
    }
    CHECK(plain.matches(llas::dot(n, x.data(), 1, y.data(), 1)));
    CHECK(plain.matches(llas::dot(n, x.data(), -1, y.data(), -1)));
    CHECK(conjugate.matches(llas::dotc(n, x.data(), 1, y.data(), 1)));
    CHECK(sizes.matches(llas::asum(n, x.data(), 1)));
    CHECK(llas::nrm2(n, x.data(), 1) == doctest::Approx(std::sqrt(squares)));

    std::vector<Complex> z = y;
    llas::axpy(n, {0, 2}, x.data(), 1, z.data(), 1);
    llas::scal(n, 0.5, z.data(), 1);
    for (Index i = 0; i < n; ++i) REQUIRE(z[i] == (y[i] + Complex{0, 2} * x[i]) / 2.F);
  }
  const Complex extremes[] = {{3e30F, 4e30F}, {0, 6e30F}};
  CHECK(llas::nrm2(1, extremes, 1) == doctest::Approx(5e30));
  CHECK(llas::iamax(2, extremes, 1) == 0);  // by |re| + |im|
}

}  // namespace
}  // namespace testing
