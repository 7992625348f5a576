// Every factorisation on LAPACK's kinds of matrix, across the sizes at which the algorithms change.
#include <cstdlib>
#include <functional>

#include "linalg/matrices.hpp"

namespace testing {
namespace {

/// Small orders take every kind, and the others take turns. LLAS_TEST_LARGE adds those up to 1000.
template <class T>
void for_each_specimen(Form form, bool is_square,
                       const std::function<void(const Specimen<T>&, Random&)>& check) {
  const bool is_large = std::getenv("LLAS_TEST_LARGE") != nullptr;
  std::vector<Index> orders{1, 2, 3, 5, 8, 9, 16, 17, 25, 33, 49, 65, 83, 130, 210};
  if (is_large) orders = {64, 79, 128, 161, 256, 300, 513, 790, 1000};
  Random random(sizeof(T));
  for (const Index n : orders) {
    for (int kind = 0; kind < Specimen<T>::kinds; ++kind) {
      if (!is_large && n > 33 && (kind + n) % (n > 100 ? 7 : 3) != 0) continue;
      const Index other = is_square ? n : random.pick({n, random.between(1, n), n / 3 + 1});
      const bool is_wide = random.coin();
      INFO("kind ", kind, " of ", is_wide ? other : n, " x ", is_wide ? n : other);
      check(Specimen<T>(kind, is_wide ? other : n, is_wide ? n : other, form, random), random);
    }
  }
}

/// Solves with an object, and holds its rcond against the inverse.
template <class T>
void check_solver(const auto& factors, const Specimen<T>& specimen, Random& random) {
  const Tensor<T>& a = specimen.a;
  const Index n = a.shape(0);
  REQUIRE(factors.ok() != specimen.is_singular);
  if (specimen.is_singular) {
    CHECK(factors.rcond() == 0);
    CHECK_THROWS_AS((void)factors.solve(a), llas::Error);
    return;
  }
  const Tensor<T> b = random_matrix<T>({n, random.pick<Index>({1, 3, 20})}, random);
  CHECK(residual(a, factors.solve(b * specimen.scale), b) < threshold);
  const double estimate = 1 / factors.rcond();
  const double condition = size_of(a) * size_of(factors.solve(llas::eye<T>(n) * specimen.scale));
  CHECK(estimate < 1.5 * condition);
  CHECK(estimate > condition / 10);
}

TEST_CASE_TEMPLATE("LU", T, LINALG_TYPES) {
  for_each_specimen<T>(Form::general, true, [](const Specimen<T>& specimen, Random& random) {
    const la::LU lu(specimen.given());
    const Tensor<T> product = llas::matmul(lu.lower(), lu.upper() / specimen.scale);
    CHECK(error(product, llas::take(specimen.a, lu.permutation(), 0)) < threshold);
    check_solver(lu, specimen, random);
  });
}

TEST_CASE_TEMPLATE("Cholesky", T, LINALG_TYPES) {
  for_each_specimen<T>(Form::definite, true, [](const Specimen<T>& specimen, Random& random) {
    const la::Cholesky cholesky(specimen.given());
    check_solver(cholesky, specimen, random);
    if (!cholesky.ok()) return;
    const Tensor<T> lower = la::cholesky(specimen.given());
    CHECK(llas::array_equal(lower, cholesky.lower()));
    CHECK(error(llas::matmul(lower / specimen.scale, adjoint(lower)), specimen.a) < threshold);
    CHECK(residual(specimen.a, la::cho_solve(lower, specimen.given()), specimen.a) < threshold);
  });
}

TEST_CASE_TEMPLATE("LDLT", T, LINALG_TYPES) {
  for_each_specimen<T>(Form::hermitian, true, [](const Specimen<T>& specimen, Random& random) {
    check_solver(la::LDLT(specimen.given()), specimen, random);
  });
}

TEST_CASE_TEMPLATE("QR", T, LINALG_TYPES) {
  for_each_specimen<T>(Form::general, false, [](const Specimen<T>& specimen, Random& random) {
    const auto [q, r] = la::qr(specimen.given(), random.pick({la::Basis::thin, la::Basis::full}));
    CHECK(error(llas::matmul(q, r / specimen.scale), specimen.a) < threshold);
    CHECK(orthogonality_error(q) < threshold);
    for (Index i = 1; i < r.shape(0); ++i) REQUIRE_FALSE(llas::any(r.select(0, i).slice(0, 0, i)));

    const la::QR pivoted(specimen.given());
    const Tensor<T> upper = pivoted.r() / specimen.scale;
    CHECK(error(llas::matmul(pivoted.q(), upper),
                llas::take(specimen.a, pivoted.permutation(), 1)) < threshold);
    CHECK(orthogonality_error(pivoted.q()) < threshold);
    for (Index i = 1; i < upper.shape(0); ++i)
      REQUIRE(std::abs(upper(i, i)) <= 1.01 * std::abs(upper(i - 1, i - 1)));
    if (specimen.is_singular) CHECK_FALSE(pivoted.ok());
    if (!pivoted.ok()) return;
    const Tensor<T> b = llas::matmul(specimen.a, random_matrix<T>({r.shape(1), 2}, random));
    CHECK(residual(specimen.a, pivoted.solve(b * specimen.scale), b) <
          threshold * static_cast<double>(r.shape(1)));
  });
}

template <class T>
void check_values(const Tensor<RealOf<T>>& sizes, const Specimen<T>& specimen) {
  if (specimen.values.empty()) return;
  const auto n = static_cast<double>(std::max(specimen.a.shape(0), specimen.a.shape(1)));
  const Tensor<double> descending = llas::sort(sizes.template astype<double>(), 0, true);
  CHECK(llas::max(llas::abs(descending / specimen.scale - specimen.values)) <
        threshold * n * unit<T>);
}

TEST_CASE_TEMPLATE("eigh", T, LINALG_TYPES) {
  for_each_specimen<T>(Form::hermitian, true, [](const Specimen<T>& specimen, Random& /*random*/) {
    const auto [values, vectors] = la::eigh(specimen.given());
    CHECK(error(llas::matmul(vectors * (values / specimen.scale), adjoint(vectors)), specimen.a) <
          threshold);
    CHECK(orthogonality_error(vectors) < threshold);
    CHECK(std::ranges::is_sorted(values.span()));
    check_values(llas::abs(la::eigvalsh(specimen.given())), specimen);
  });
}

TEST_CASE_TEMPLATE("SVD and least squares", T, LINALG_TYPES) {
  for_each_specimen<T>(Form::general, false, [](const Specimen<T>& specimen, Random& random) {
    const Tensor<T>& a = specimen.a;
    const auto [u, s, vh] =
        la::svd(specimen.given(), random.pick({la::Basis::thin, la::Basis::full}));
    const Index k = s.size();
    CHECK(error(llas::matmul(u.slice(1, 0, k) * (s / specimen.scale), vh.slice(0, 0, k)), a) <
          threshold);
    CHECK(orthogonality_error(u) < threshold);
    CHECK(orthogonality_error(adjoint(vh)) < threshold);
    CHECK(std::ranges::is_sorted(s.span(), std::greater()));
    CHECK(s(k - 1) >= 0);
    check_values(la::svdvals(specimen.given()), specimen);

    // The residual is orthogonal to the columns.
    const Tensor<T> b = random_matrix<T>({a.shape(0), 2}, random);
    const Tensor<T> x = la::lstsq(specimen.given(), b * specimen.scale).solution;
    const Tensor<T> gradient = llas::matmul(adjoint(a), llas::matmul(a, x) - b);
    const auto most = static_cast<double>(std::max(a.shape(0), a.shape(1)));
    CHECK(size_of(gradient) <= threshold * most * unit<T> * size_of(adjoint(a)) *
                                   (size_of(a) * size_of(x) + size_of(b)));
  });
}

TEST_CASE_TEMPLATE("eig", T, LINALG_TYPES) {
  using Complex = std::complex<RealOf<T>>;
  for_each_specimen<T>(Form::general, true, [](const Specimen<T>& specimen, Random& /*random*/) {
    const auto [values, vectors] = la::eig(specimen.given());
    const Tensor<Complex> a = specimen.a.template astype<Complex>();
    const auto n = static_cast<double>(a.shape(0));
    CHECK(error<Complex>(llas::matmul(a, vectors), vectors * (values / specimen.scale),
                         size_of(a) * size_of(vectors)) < threshold);
    CHECK(llas::allclose(llas::norm(vectors, 0), 1, threshold * unit<T>, 0));
    // The traces of the matrix and of its square show a value that is missing or repeated.
    const Tensor<Complex> alone = la::eigvals(specimen.given()) / specimen.scale;
    const double tolerance = threshold * n * unit<T> * size_of(a);
    for (const Tensor<Complex>& found : {alone, values / specimen.scale}) {
      CHECK(std::abs(llas::sum(found) - llas::sum(a * llas::eye<Complex>(a.shape(0)))) <=
            tolerance);
      CHECK(std::abs(llas::sum(found * found) - llas::sum(a * a.transpose())) <=
            tolerance * size_of(a));
    }
  });
}

}  // namespace
}  // namespace testing
