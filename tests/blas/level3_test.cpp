#include "blas/matrix.hpp"

namespace testing {
namespace {

using llas::Diag;
using llas::Side;
using llas::Uplo;

/// Most rounds are small; the first few cross the block boundaries.
Index any_order(int round, Random& random) {
  return round < 8 ? random.between(257, 300) : random.between(0, 70);
}

/// Makes any use of the triangle that is not stored show in the result.
template <class T>
void poison_other_triangle(const Matrix<T>& a, Uplo uplo) {
  a.for_each([&](Index i, Index j) {
    if (!in_triangle(uplo, i, j)) a(i, j) = nan<T>;
  });
}

template <class T>
T any_beta(const Matrix<T>& c, Random& random) {
  const T beta = random.pick({T{0}, T{1}, T{-2}});
  if (beta == T{0}) std::ranges::fill(c.memory.span(), nan<T>);
  return beta;
}

TEST_CASE_TEMPLATE("symm follows its definition", T, float, double) {
  Random random(1);
  for (int round = 0; round < 60; ++round) {
    const bool left = round % 2 == 0;
    const Uplo uplo = round / 2 % 2 == 0 ? Uplo::lower : Uplo::upper;
    const Index order = round < 2 ? 790 : any_order(round, random);
    const Index other = random.between(0, round < 2 ? 5 : 70);
    const Matrix<T> a(order, order, random);
    poison_other_triangle(a, uplo);
    const auto b = Matrix<T>::for_op(!left, order, other, random);
    const Matrix<T> c(b.rows, b.cols, random);
    const T alpha = random.pick({T{1}, T{3}, T{0}});
    const T beta = any_beta(c, random);
    const std::vector<T> old = c.snapshot();
    llas::symm(left ? Side::left : Side::right, uplo, c.rows, c.cols, alpha, a.data(), a.ld,
               b.data(), b.ld, beta, c.data(), c.ld);
    const auto full = [&](Index i, Index j) { return in_triangle(uplo, i, j) ? a(i, j) : a(j, i); };
    INFO("round ", round);
    REQUIRE((left ? count_wrong(c, old, order, alpha, full, b.op(false), beta, everywhere)
                  : count_wrong(c, old, order, alpha, b.op(false), full, beta, everywhere)) == 0);
  }
}

TEST_CASE_TEMPLATE("syrk and syr2k update one triangle", T, float, double) {
  Random random(2);
  for (int round = 0; round < 80; ++round) {
    const Uplo uplo = round % 2 == 0 ? Uplo::lower : Uplo::upper;
    const bool trans = round / 2 % 2 == 1;
    const bool rank_2k = round / 4 % 2 == 1;
    const Index n = round == 2 || round == 3 ? 1030 : any_order(round, random);
    const Index k = round < 2 ? 800 : random.between(0, n > 1000 ? 3 : 40);
    const auto a = Matrix<T>::for_op(trans, n, k, random);
    const auto b = Matrix<T>::for_op(trans, n, k, random);
    const Matrix<T> c(n, n, random);
    const T alpha = round < 8 ? 3 : random.pick({T{1}, T{3}, T{0}});
    const T beta = any_beta(c, random);
    const std::vector<T> old = c.snapshot();
    const auto stored = [&](Index i, Index j) { return in_triangle(uplo, i, j); };
    INFO("round ", round, " n ", n, " k ", k);
    if (rank_2k) {
      llas::syr2k(uplo, trans, n, k, alpha, a.data(), a.ld, b.data(), b.ld, beta, c.data(), c.ld);
      const auto a_b = [&](Index i, Index p) { return (p < k ? a : b).op(trans)(i, p % k); };
      const auto b_a = [&](Index p, Index j) { return (p < k ? b : a).op(trans)(j, p % k); };
      REQUIRE(count_wrong(c, old, 2 * k, alpha, a_b, b_a, beta, stored) == 0);
    } else {
      llas::syrk(uplo, trans, n, k, alpha, a.data(), a.ld, beta, c.data(), c.ld);
      REQUIRE(count_wrong(c, old, k, alpha, a.op(trans), a.op(!trans), beta, stored) == 0);
    }
  }
}

TEST_CASE_TEMPLATE("trmm multiplies, and trsm leaves a small residual", T, float, double,
                   std::complex<float>) {
  Random random(3);
  for (int round = 0; round < (llas::Real<T> ? 96 : 24); ++round) {
    const bool left = round % 2 == 0;
    const Uplo uplo = round / 2 % 2 == 0 ? Uplo::lower : Uplo::upper;
    const bool trans = round / 4 % 2 == 1;
    const Diag diag = random.pick({Diag::unit, Diag::non_unit});
    const Index order = any_order(round, random);
    const Matrix<T> a(order, order, random);
    a.for_each([&](Index i, Index j) { a(i, j) = i == j ? a(i, j) + T{2} : a(i, j) / T{8}; });
    poison_other_triangle(a, uplo);
    for (Index i = 0; i < order && diag == Diag::unit; ++i) a(i, i) = nan<T>;
    const auto op_a = [&](Index i, Index j) {
      if (trans) std::swap(i, j);
      if (i == j && diag == Diag::unit) return T{1};
      return in_triangle(uplo, i, j) ? a(i, j) : T{0};
    };
    const auto b =
        Matrix<T>::for_op(!left, order, random.between(0, llas::Real<T> ? 70 : 5), random);
    const Side side = left ? Side::left : Side::right;
    const T alpha = random.pick({T{1}, T{-2}});
    // Whether `b` holds factor·op(A)·X, from the side under test.
    const auto holds_product = [&](T factor, const std::vector<T>& x) {
      const auto x_at = [&](Index i, Index j) { return x[i * b.ld + j]; };
      return (left ? count_wrong(b, x, order, factor, op_a, x_at, T{0}, everywhere)
                   : count_wrong(b, x, order, factor, x_at, op_a, T{0}, everywhere)) == 0;
    };
    INFO("round ", round, " order ", order);

    const std::vector<T> original = b.snapshot();
    llas::trsm(side, uplo, trans, diag, b.rows, b.cols, alpha, a.data(), a.ld, b.data(), b.ld);
    const std::vector<T> solution = b.snapshot();
    std::ranges::copy(original, b.data());
    REQUIRE(holds_product(T{1} / alpha, solution));

    llas::trmm(side, uplo, trans, diag, b.rows, b.cols, alpha, a.data(), a.ld, b.data(), b.ld);
    REQUIRE(holds_product(alpha, original));
  }
}

TEST_CASE("with alpha = 0, trmm and trsm read nothing") {
  for (const auto routine : {llas::trmm<float>, llas::trsm<float>}) {
    std::vector<float> b(4, nan<float>);
    routine(Side::left, Uplo::lower, false, Diag::non_unit, 2, 2, 0, nullptr, 2, b.data(), 2,
            llas::Order::row_major);
    CHECK(b == std::vector<float>(4, 0));
    CHECK_THROWS_AS(routine(Side::right, Uplo::lower, false, Diag::unit, 1, 2, 1, b.data(), 1,
                            b.data(), 2, llas::Order::row_major),
                    llas::Error);
  }
}

}  // namespace
}  // namespace testing
