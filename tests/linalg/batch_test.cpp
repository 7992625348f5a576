// Batches, strides and threads.
#include "linalg/matrices.hpp"

namespace testing {
namespace {

TEST_CASE_TEMPLATE("each matrix of a batch is right, whatever its neighbours are", T,
                   LINALG_TYPES) {
  Random random(1);
  for (int round = 0; round < 40; ++round) {
    const Index n = round % 10 + 1;
    const Index m = round < 20 ? n : random.between(1, 9);
    std::vector<Tensor<T>> general;
    std::vector<Tensor<T>> hermitian;
    std::vector<Tensor<T>> regular;
    std::vector<RealOf<T>> scales;
    for (int i = 0; i < 21; ++i) {
      const auto kind = static_cast<int>(random.between(0, Specimen<T>::kinds - 1));
      const Specimen<T> specimen(kind, m, n, Form::general, random);
      general.push_back(specimen.given());
      scales.push_back(specimen.scale);
      hermitian.push_back(Specimen<T>(kind, n, n, Form::hermitian, random).given());
      regular.push_back(specimen.is_singular
                            ? llas::eye<T>(n)
                            : Specimen<T>(kind, n, n, Form::general, random).given());
    }
    const Tensor<T> b = random_matrix<T>({n, 2}, random);
    const Tensor<T> x = la::solve(llas::stack(regular), llas::from_range(scales, {-1, 1, 1}) * b);
    const auto [u, s, vh] = la::svd(llas::stack(general, 2).permute({2, 0, 1}));
    const Tensor<RealOf<T>> s_alone = la::svdvals(llas::stack(general));
    const auto [values, vectors] = la::eigh(llas::stack(hermitian));
    const Tensor<RealOf<T>> values_alone = la::eigvalsh(llas::stack(hermitian));
    for (Index i = 0; i < 21; ++i) {
      INFO("round ", round, " place ", i);
      const auto own = [&](const auto& stack) { return stack.select(0, i); };
      REQUIRE(residual<T>(regular[i] / scales[i], own(x), b) < threshold);
      REQUIRE(error<T>(llas::matmul(own(u) * (own(s) / scales[i]), own(vh)),
                       general[i] / scales[i]) < threshold);
      REQUIRE(orthogonality_error(own(u)) < threshold);
      REQUIRE(orthogonality_error(adjoint(own(vh))) < threshold);
      REQUIRE(
          error<T>(llas::matmul(own(vectors) * (own(values) / scales[i]), adjoint(own(vectors))),
                   hermitian[i] / scales[i]) < threshold);
      REQUIRE(orthogonality_error(own(vectors)) < threshold);
      for (const auto& found : {s, s_alone})
        REQUIRE(llas::allclose(own(found), la::svdvals(general[i]), 0,
                               threshold * unit<T> * llas::max(own(s))));
      for (const auto& found : {values, values_alone})
        REQUIRE(llas::allclose(own(found), la::eigvalsh(hermitian[i]), 0,
                               threshold * unit<T> * size_of(hermitian[i])));
    }
  }
}

TEST_CASE("an error names the first bad place in the batch") {
  for (const Index n : {1, 3, 12}) {
    Tensor<double> a = llas::eye<double>(n).expand({30, 100, n, n}).clone();
    a.select(0, 29).fill_(0);
    a(17, 41, 0, 0) = 0;
    CHECK_ERROR(la::inv(a), "inv: the matrix at (17, 41) of the batch is singular");
    CHECK_ERROR(la::cholesky(a), "at (17, 41) of the batch is not positive definite");
    for (const double bad : {double{NAN}, double{INFINITY}}) {
      for (const Index row : {Index{0}, n - 1}) {
        Tensor<double> spoiled = a.clone();
        spoiled(2, 5, row, 0) = bad;
        CHECK_ERROR(la::eigh(spoiled), "at (2, 5) of the batch holds NaN");
        CHECK_ERROR(la::svd(spoiled), "at (2, 5) of the batch holds NaN");
        CHECK_ERROR(la::inv(spoiled), "at (2, 5) of the batch holds NaN");
      }
    }
  }
}

TEST_CASE_TEMPLATE("the bits do not depend on the thread count", T, LINALG_TYPES) {
  Random random(2);
  for (const Shape& shape : {Shape{170, 170}, Shape{1001, 4, 4}, Shape{5, 20, 20}}) {
    const Tensor<T> a = random_matrix<T>(shape, random);
    const Tensor<T> definite = llas::matmul(a, adjoint(a)) + llas::eye<T>(shape[-1]);
    const auto results = [&](int threads) {
      llas::set_num_threads(threads);
      return std::tuple(llas::stack({la::inv(a), la::cholesky(definite), la::qr(a).q,
                                     la::eigh(a).vectors, la::svd(a).u}),
                        la::eig(a).vectors);
    };
    const auto [serial, serial_eig] = results(1);
    const auto [parallel, parallel_eig] = results(3);
    llas::set_num_threads(0);
    CHECK(llas::array_equal(serial, parallel));
    CHECK(llas::array_equal(serial_eig, parallel_eig));
  }
}

}  // namespace
}  // namespace testing
