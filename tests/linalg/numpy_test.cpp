// Agreement with NumPy and SciPy, whose results fixtures/generate.py wrote.
#include "linalg/matrices.hpp"
#include "llas/io/npy.hpp"

namespace testing {
namespace {

TEST_CASE_TEMPLATE("results agree with NumPy's and SciPy's", T, LINALG_TYPES) {
  using Wide = std::complex<double>;
  // The inputs, and then the results, lie one after another in the order of this test.
  const auto stored =
      llas::load_npy<Wide>(llas::Complex<T> ? FIXTURES "/complex.npy" : FIXTURES "/real.npy");
  Index position = 0;
  const auto next = [&](const Shape& shape) {
    position += shape.numel();
    return stored.slice(0, position - shape.numel(), position).reshape(shape);
  };
  const auto input = [&](const Shape& shape) {
    if constexpr (llas::Complex<T>) {
      return next(shape).template astype<T>();
    } else {
      return llas::real(next(shape)).template astype<T>();
    }
  };
  const auto agrees = [&](const auto& actual) {
    const Tensor<Wide> expected = next(actual.shape());
    return llas::allclose(actual.template astype<Wide>(), expected, 0,
                          1000 * unit<T> * llas::max(llas::abs(expected)));
  };
  const Tensor<T> a = input({2, 4, 4});
  const Tensor<T> definite = input({4, 4});
  const Tensor<T> tall = input({6, 4});
  const Tensor<T> b = input({4, 2});
  const Tensor<T> y = input({6});

  CHECK(agrees(la::solve(a, b)));
  CHECK(agrees(la::solve(a, b.select(1, 0))));
  CHECK(agrees(la::solve(definite, a)));
  CHECK(agrees(la::inv(a)));
  CHECK(agrees(la::det(a)));
  CHECK(agrees(la::slogdet(a).sign));
  CHECK(agrees(la::slogdet(a).logabsdet));
  CHECK(agrees(la::cholesky(definite)));
  CHECK(agrees(la::qr(tall).q));
  CHECK(agrees(la::qr(tall).r));
  CHECK(agrees(la::eigvalsh(a)));
  CHECK(agrees(llas::abs(la::eigh(a).vectors)));
  CHECK(agrees(la::eigh(a, definite).values));
  CHECK(agrees(llas::abs(la::eigh(a, definite).vectors)));
  CHECK(agrees(llas::sort(llas::real(la::eigvals(a)))));
  CHECK(agrees(llas::sort(llas::imag(la::eigvals(a)))));
  CHECK(agrees(la::svdvals(tall)));
  CHECK(agrees(la::lstsq(tall, y).solution));
  CHECK(agrees(la::lstsq(tall, y).residuals));
  CHECK(agrees(la::QR(tall).solve(y)));
  CHECK(agrees(la::lstsq(tall.transpose(), b).solution));
  CHECK(agrees(la::pinv(tall, 0.5)));
  CHECK(agrees(la::matrix_rank(tall, 0.5)));
  for (const Index exponent : {0, 5, -3}) CHECK(agrees(la::matrix_power(a, exponent)));
  for (const double factor : {0.01, 1., 7.}) CHECK(agrees(la::expm(a * factor)));
  CHECK(agrees(la::expm(Tensor<T>{{1, 1e8}, {0, -1}})));
  CHECK(agrees(la::solve_triangular(a, b, llas::Uplo::upper)));
  CHECK(agrees(
      la::solve_triangular(a, b, llas::Uplo::lower, {llas::Trans::conjugate_transpose, true})));
  for (const la::Ord ord :
       {la::Ord("fro"), {"nuc"}, {1}, {-1}, {2}, {-2}, {INFINITY}, {-INFINITY}}) {
    CHECK(agrees(la::norm(a, ord, {2, 1})));
    CHECK(agrees(la::cond(a, ord)));
  }
  for (const la::Ord ord : {la::Ord(), {0}, {1}, {3}, {-0.5}, {INFINITY}, {-INFINITY}})
    CHECK(agrees(la::norm(a, ord, 1)));
  CHECK(position == stored.size());
}

TEST_CASE("integers are solved in double, and keep their type in a power") {
  const Tensor<int> a{{1, 1}, {1, 0}};
  const Tensor<double> x = la::solve(a, Tensor<int>{3, 2});
  CHECK(llas::array_equal(x, Tensor<int>{2, 1}));
  CHECK(la::matrix_power(a, 30)(0, 1) == 832040);
  CHECK(la::norm(a, 1) == 2);
  CHECK(la::cond(Tensor<int>{{1, 1}, {1, 1}}, 1).item() == INFINITY);
}

}  // namespace
}  // namespace testing
