// Inputs on which other libraries have hung or been wrong.
#include <functional>

#include "linalg/matrices.hpp"

namespace testing {
namespace {

using Doubles = Tensor<double>;

void check_svd(const Doubles& a) {
  const auto [u, s, vh] = la::svd(a);
  REQUIRE(error(llas::matmul(u * s, vh), a) < threshold);
  REQUIRE(orthogonality_error(u) < threshold);
  REQUIRE(orthogonality_error(adjoint(vh)) < threshold);
}

void check_eigh(const Doubles& a) {
  const auto [values, vectors] = la::eigh(a);
  REQUIRE(error(llas::matmul(vectors * values, adjoint(vectors)), a) < threshold);
  REQUIRE(orthogonality_error(vectors) < threshold);
}

/// Gives the values.
Tensor<std::complex<double>> check_eig(const Doubles& a) {
  const auto [values, vectors] = la::eig(a);
  REQUIRE(error(llas::matmul(a, vectors), vectors * values, size_of(a) * size_of(vectors)) <
          threshold);
  return values;
}

Doubles tabulate(Index m, Index n, const std::function<double(Index, Index)>& element) {
  Doubles a(m, n);
  for (Index i = 0; i < m * n; ++i) a.data()[i] = element(i / n, i % n);
  return a;
}

TEST_CASE("NaN and infinity are refused by name") {
  const Doubles eye = llas::eye<double>(3);
  for (const double bad : {double{INFINITY}, double{NAN}}) {
    Doubles a = llas::ones<double>({3, 3}) + eye;
    a(2, 1) = bad;
    const std::function<void()> calls[] = {[&] { la::solve(a, eye); },
                                           [&] { la::solve(eye, a); },
                                           [&] { la::inv(a); },
                                           [&] { la::det(a); },
                                           [&] { la::matrix_power(a, 2); },
                                           [&] { la::cholesky(a); },
                                           [&] { la::qr(a); },
                                           [&] { la::eigh(a); },
                                           [&] { la::eigh(a, eye); },
                                           [&] { la::eigh(eye, a); },
                                           [&] { la::eig(a); },
                                           [&] { la::svd(a); },
                                           [&] { la::lstsq(a, eye); },
                                           [&] { la::lstsq(eye, a); },
                                           [&] { la::pinv(a); },
                                           [&] { la::matrix_rank(a); },
                                           [&] { la::cond(a, 1); },
                                           [&] { la::expm(a); },
                                           [&] { la::cho_solve(a, eye); },
                                           [&] { (void)la::LDLT(a).solve(eye); },
                                           [&] { (void)la::QR(a).solve(eye); },
                                           [&] { (void)la::QR(eye).solve(a); }};
    for (const auto& call : calls) CHECK_ERROR(call(), "NaN or an infinity");
    CHECK_FALSE(la::LU(a).ok());
    CHECK_NOTHROW(la::eigh(a.transpose()));  // the upper triangle is not read
    CHECK_NOTHROW(la::cholesky(a.transpose()));
    CHECK_NOTHROW(la::solve_triangular(a, eye, llas::Uplo::upper));
  }
}

TEST_CASE("cholesky reads one triangle, and finds a fault in any of its panels") {
  Random random(2);
  for (const Index n : {15, 16, 129, 300}) {
    const Doubles root = random_matrix<double>({n, n}, random);
    const Doubles whole = llas::matmul(root, root.transpose()) + llas::eye<double>(n);
    Doubles a = whole.clone();
    for (Index i = 0; i + 1 < n; ++i) a.slice(0, i, i + 1).slice(1, i + 1, n).fill_(NAN);
    const Doubles lower = la::cholesky(a);
    CHECK(error(llas::matmul(lower, lower.transpose()), whole) < threshold);
    a(n - 1, n - 1) = 0;
    CHECK_ERROR(la::cholesky(a), "not positive definite");
    a(n - 1, n - 1) = INFINITY;
    CHECK_ERROR(la::cholesky(a), "NaN or an infinity");
  }
}

TEST_CASE("a matrix of ones has one singular value") {
  for (Index shape = 0; shape < Index{29} * 29; ++shape) {
    const Doubles ones = llas::ones<double>({shape / 29 + 2, shape % 29 + 2});
    INFO(ones.shape());
    check_svd(ones);
    const Doubles s = la::svd(ones).s;
    REQUIRE(s(0) == doctest::Approx(std::sqrt(ones.size())).epsilon(1e-14));
    REQUIRE(s(1) < 1e-13);
  }
  const Doubles s = la::svdvals(Doubles{{1, 2, 2}, {2, -1, -1}, {2, 1, -1}});
  CHECK(llas::sum(s * s) == doctest::Approx(21).epsilon(1e-14));
}

TEST_CASE("a diagonal keeps its values, each with its vector") {
  for (const Index n : {2, 16, 17, 33, 65}) {
    const Doubles diagonal = llas::pow(1e-3, llas::arange<double>(n));
    const auto [values, vectors] = la::eigh(llas::eye<double>(n) * llas::arange<double>(n, 0, -1));
    CHECK(llas::array_equal(values, llas::arange(1, n + 1)));
    CHECK(llas::array_equal(llas::abs(vectors), llas::eye(n).flip(0)));
    CHECK(llas::array_equal(la::svd(llas::eye<double>(n) * diagonal).s, diagonal));
  }
}

TEST_CASE("eig converges where plain shifts stagnate") {
  const auto hadamard =
      tabulate(8, 8, [](Index i, Index j) { return __builtin_parityll(i & j) == 0 ? 1 : -1; });
  const Doubles signs{-1, -1, -1, -1, 1, 1, 1, 1};
  CHECK(llas::allclose(llas::sort(llas::real(check_eig(hadamard))), std::sqrt(8) * signs, 1e-14));
  for (const Index n : {3, 4, 10, 79, 100, 200}) {
    INFO(n);
    const Doubles cycle =
        tabulate(n, n, [&](Index i, Index j) { return i == (j + 1) % n ? 1 : 0; });
    CHECK(llas::allclose(llas::abs(check_eig(cycle)), 1, 1e-12));
    const Doubles jordan = tabulate(n, n, [&](Index i, Index j) {
      return i == j ? 2 : i == j + 1 ? 1 : 0;
    });
    CHECK(llas::all(check_eig(jordan) == 2));
    check_eig(llas::ones<double>({n, n}));
    check_eig(tabulate(n, n, [](Index i, Index j) {
      return i == j + 1 ? 1 : j == i + 1 ? -1 : 0;
    }));
    for (const double eta : {1e-3, 1e-7, 1e-12}) {  // exchanges that are weakly joined in a ring
      check_eig(tabulate(n, n, [&](Index i, Index j) {
        return (i ^ 1) == j ? 1 : i % 2 == 0 && i == (j + 1) % n ? eta : 0;
      }));
    }
  }
}

TEST_CASE("eig converges on the rounding errors that a matrix of low rank leaves") {
  for (Index n = 2; n < 60; ++n) {
    INFO(n);
    check_eig(tabulate(n, n, [](Index i, Index j) { return (i + j) % 2 == 1 ? 1 : 0; }));
    check_eig(tabulate(n, n, [&](Index i, Index j) { return (i < n / 2) != (j < n / 2) ? 1 : 0; }));
  }
}

TEST_CASE("spectra that fall steeply or cluster give orthogonal vectors") {
  for (const Index n : {7, 21, 63, 210}) {
    INFO(n);
    const auto band = [&](const std::function<double(Index)>& d,
                          const std::function<double(Index)>& e) {
      const Doubles upper = tabulate(n, n, [&](Index i, Index j) {
        return i == j ? d(i) : j == i + 1 ? e(i) : 0;
      });
      for (const Doubles& a : {upper, upper.flip({0, 1}).transpose()}) {
        check_svd(a);
        check_eigh(a + a.transpose());
      }
    };
    const auto wilkinson = [](Index i) { return static_cast<double>(std::abs(i % 21 - 10)) / 2; };
    for (const double glue : {1e-14, 1e-8})
      band(wilkinson, [&](Index i) { return i % 21 == 20 ? glue : 1; });
    for (const double ratio : {0.5, 1e-2, 1e-15})
      band([&](Index i) { return std::pow(ratio, i); },
           [&](Index i) { return std::pow(ratio, static_cast<double>(i) + 0.5); });
    band([](Index) { return 1; }, [](Index) { return 3e-16; });
    band([](Index) { return 0; }, [](Index) { return 1; });
    band([](Index i) { return i % 3; }, [](Index) { return 1; });
    const Doubles hilbert =
        tabulate(n, n, [](Index i, Index j) { return 1 / static_cast<double>(i + j + 1); });
    check_svd(hilbert);
    check_eigh(hilbert);
    check_eig(hilbert);
  }
}

TEST_CASE("lstsq gives the least norm, and the rank") {
  Doubles a = llas::eye<double>(5);
  a(0, 0) = 0;
  const auto fit = la::lstsq(a, llas::ones<double>({5}));
  CHECK(fit.rank.item() == 4);
  CHECK(llas::allclose(fit.solution, Doubles{0, 1, 1, 1, 1}));
  CHECK(fit.residuals.item() == doctest::Approx(1));
  const Doubles counted = llas::arange<double>(1, 10).reshape({3, 3});
  CHECK(llas::allclose(la::lstsq(counted, counted).solution.select(0, 0), Doubles{5, 2, -1} / 6));
}

TEST_CASE("a singular system is refused, though rounding leaves it a pivot") {
  const Doubles a{{9, 1, -9}, {-13, 8, 33}, {29, 7, -21}};
  CHECK_ERROR(la::solve(a, Doubles{1, 2, 3}), "singular");
  CHECK_ERROR(la::cholesky(Doubles{{1, 2}, {2, 1}}), "not positive definite");
  CHECK(std::abs(la::det(a).item()) < 1e-11);
  Random random(1);
  for (int round = 0; round < 300; ++round) {
    const Index n = random.between(2, round < 280 ? 12 : 100);
    const Doubles thin = llas::round(20 * random_matrix<double>({n, n - 1}, random));
    const Doubles wide = llas::round(20 * random_matrix<double>({n - 1, n}, random));
    INFO("round ", round, " order ", n);
    REQUIRE_FALSE(la::LU(llas::matmul(thin, wide)).ok());
    REQUIRE_FALSE(la::LDLT(llas::matmul(thin * wide.select(1, 0), thin.transpose())).ok());
    REQUIRE_FALSE(la::Cholesky(llas::matmul(thin, thin.transpose())).ok());
  }
}

TEST_CASE("a system that is short of singular is solved") {
  Random random(5);
  for (const Index n : {8, 40, 200}) {
    const auto [u, s, vh] = la::svd(random_matrix<double>({n, n}, random));
    Doubles values = s.clone();
    values(n - 1) = s(0) * 5 * std::numeric_limits<double>::epsilon();
    INFO(n);
    CHECK(la::LU(llas::matmul(u * values, vh)).ok());
  }
}

TEST_CASE("scale alone is no reason to refuse") {
  Random random(2);
  for (int round = 0; round < 120; ++round) {
    const Index n = random.between(2, 40);
    const Doubles a = random_matrix<double>({n, n}, random) + llas::eye<double>(n).flip(0) * n;
    const Doubles x = random_matrix<double>({n, 1}, random);
    const auto scales = [&](bool wanted) {
      return llas::pow(round < 90 ? 1e25 : 1e140,
                       llas::round(random_matrix<double>({n, 1}, random)) * (wanted ? 1 : 0));
    };
    const Doubles rows = scales(round % 3 != 0);
    const Doubles cols = scales(round % 3 != 1);
    INFO("round ", round);
    REQUIRE(llas::allclose(la::solve(rows * a * cols.transpose(), rows * llas::matmul(a, x)) * cols,
                           x, 0, 1e-12));
    const Doubles symmetric = a + a.transpose();
    const la::LDLT ldlt(rows * symmetric * rows.transpose());
    REQUIRE(llas::allclose(ldlt.solve(rows * llas::matmul(symmetric, x)) * rows, x, 0, 1e-10));
  }
  CHECK(llas::allclose(la::solve(Doubles{{1e300, 1e-300}, {1e300, 2e-300}}, Doubles{2, 3}),
                       Doubles{1e-300, 1e300}, 1e-14, 0));
}

TEST_CASE("the units of a sparse system do not mislead the pivoting") {
  Random random(3);
  for (int round = 0; round < 90; ++round) {
    const Index n = random.between(3, round % 2 == 0 ? 8 : 50);
    const Doubles a = tabulate(n, n, [](Index i, Index j) {
      return i == j ? 4 : std::abs(i - j) == 1 ? 1 : 0;
    });
    const Doubles b = llas::sum(a, 1, true);
    const double spread = random.pick({1e4, 1e8, 1e12});
    const Doubles scales = llas::pow(spread, random_matrix<double>({n, 1}, random));
    const Shape batch{4, n, n};
    INFO("round ", round);
    const Doubles by_columns = a * scales.transpose();
    REQUIRE(llas::allclose(la::solve(by_columns, b) * scales, 1, 0, 1e-12));
    REQUIRE(llas::allclose(la::solve(by_columns.expand(batch), b) * scales, 1, 0, 1e-12));
    REQUIRE(llas::allclose(la::solve((scales * a).expand(batch), scales * b), 1, 0, 1e-12));
  }
}

TEST_CASE("Wilkinson's matrix is solved, though partial pivoting doubles it at each step") {
  Random random(4);
  for (const Index n : {12, 20, 40, 60, 100, 200}) {
    const Doubles a = tabulate(n, n, [&](Index i, Index j) {
      return i == j || j == n - 1 ? 1 : i > j ? -1 : 0;
    });
    const Doubles x = random_matrix<double>({n}, random);
    INFO(n);
    CHECK(llas::allclose(la::solve(a, llas::matmul(a, x)), x, 0, 1e-11));
    CHECK(la::slogdet(a).logabsdet.item() ==
          doctest::Approx(std::log(2) * static_cast<double>(n - 1)));
  }
}

TEST_CASE("expm keeps the slow part of a stiff triangular matrix") {
  for (const double fast : {1e4, 1e12, 1e17}) {
    const Doubles a{{-fast, 3, 0}, {0, 1, 2}, {0, 0, -1}};
    const double e = std::exp(1);
    const Doubles slow{{e, e - 1 / e}, {0, 1 / e}};
    CHECK(llas::allclose(la::expm(a).slice(0, 1, 3).slice(1, 1, 3), slow, 1e-13, 0));
    CHECK(llas::array_equal(la::expm(a.transpose()), la::expm(a).transpose()));
  }
}

TEST_CASE("the ends of the range neither overflow nor underflow") {
  const Doubles a{{4, 1}, {1, 3}};
  for (const double scale : {1e-305, 1e305}) {
    const auto same = [](const auto& x, const auto& y) { return llas::allclose(x, y, 1e-13, 0); };
    CHECK(same(la::inv(a * scale) * scale, la::inv(a)));
    CHECK(same(la::svdvals(a * scale) / scale, la::svdvals(a)));
    CHECK(same(la::eigvalsh(a * scale) / scale, la::eigvalsh(a)));
    CHECK(same(la::eigvals(a * scale) / scale, la::eigvals(a)));
    CHECK(same(la::pinv(a * scale) * scale, la::inv(a)));
    CHECK(same(la::slogdet(a * scale).logabsdet, std::log(11) + 2 * std::log(scale)));
  }
  CHECK(la::det(llas::eye<double>(4) * Doubles{1e300, 1e300, 1e-300, -1e-300}).item() ==
        doctest::Approx(-1));
  CHECK_ERROR(la::solve(a * 1e-300, Doubles{1e300, 1e300}), "too large");
  CHECK_ERROR(la::expm(a * 1e3), "too large");
  CHECK_ERROR(la::matrix_power(a, 2000), "too large");
  CHECK(llas::allclose(la::expm(a * -1e300), 0));
}

TEST_CASE("empty matrices give NumPy's shapes") {
  const Doubles none(0, 0);
  const Doubles flat(0, 3);
  CHECK(la::solve(none, flat).shape() == Shape{0, 3});
  CHECK(la::det(none).item() == 1);
  CHECK(la::cholesky(none).shape() == Shape{0, 0});
  CHECK(la::eigh(none).values.shape() == Shape{0});
  CHECK(la::eig(none).vectors.shape() == Shape{0, 0});
  CHECK(la::expm(none).shape() == Shape{0, 0});
  CHECK(la::qr(flat).r.shape() == Shape{0, 3});
  CHECK(llas::array_equal(la::qr(flat.transpose(), la::Basis::full).q, llas::eye(3)));
  CHECK(la::svd(flat).vh.shape() == Shape{0, 3});
  CHECK(llas::array_equal(la::svd(flat, la::Basis::full).vh, llas::eye(3)));
  CHECK(la::pinv(flat).shape() == Shape{3, 0});
  CHECK(llas::array_equal(la::lstsq(flat, Doubles(0)).solution, Doubles(3)));
  CHECK(la::matrix_rank(flat).item() == 0);
  CHECK(la::inv(Doubles(0, 2, 2)).shape() == Shape{0, 2, 2});
  CHECK(la::LDLT(none).ok());
  CHECK(la::QR(flat).rank() == 0);
}

TEST_CASE("a wrong shape is named") {
  CHECK_ERROR(la::inv(Doubles(2, 3)), "inv: shape (2, 3) does not end in a square matrix");
  CHECK_ERROR(la::svd(Doubles(2)), "fewer than two axes");
  CHECK_ERROR(la::solve(Doubles(2, 2), Doubles(3)), "has 2 rows");
  CHECK_ERROR(la::solve(Doubles(4, 2, 2), Doubles(3, 2, 1)), "do not broadcast");
  CHECK_ERROR(la::LU(Doubles(4, 2, 2)), "one matrix");
  CHECK_ERROR(la::norm(Doubles(2, 2), 3), "no norm with ord 3");
  CHECK_ERROR(la::norm(Doubles(2, 2), "frob"), "frob");
}

}  // namespace
}  // namespace testing
