#include "llas/interop/eigen.hpp"

#include "support.hpp"

namespace {

using Eigen::MatrixXf;
using RowMajorMatrix = Eigen::Matrix<float, Eigen::Dynamic, Eigen::Dynamic, Eigen::RowMajor>;

template <class Argument>
concept Mappable = requires { llas::to_eigen<MatrixXf>(std::declval<Argument>()); };
static_assert(Mappable<llas::Tensor<float>&> && !Mappable<llas::Tensor<float>>);
static_assert(!llas::EigenInMemory<decltype(MatrixXf() + MatrixXf())>);

template <class Plain>
void check_map(const llas::Tensor<float>& x) {
  const auto map = llas::to_eigen<Plain>(x);
  REQUIRE(llas::Shape{map.rows(), map.cols()} == x.shape());
  for (llas::Index i = 0; i < map.rows(); ++i) {
    for (llas::Index j = 0; j < map.cols(); ++j) CHECK(&map.coeffRef(i, j) == &x(i, j));
  }
}

}  // namespace

TEST_CASE("a map has the elements of any view") {
  const auto x = counting({3, 4});
  for (const auto& view :
       {x, x.transpose(), x.flip({0, 1}), x.slice(1, 1, 4, 2), x.slice(0, 0, 0)}) {
    check_map<MatrixXf>(view);
    check_map<RowMajorMatrix>(view);
  }
  const auto repeated = x.select(0, 1).expand({2, 4});
  CHECK(llas::to_eigen<const MatrixXf>(repeated).sum() == 44);
  CHECK_REFUSED(llas::to_eigen<MatrixXf>(repeated), "may repeat");
}

TEST_CASE("Eigen computes with maps") {
  const auto a = counting({2, 3}).flip(0);
  const auto column = counting({3, 2}).select(1, 1);
  const auto product = counting({2});
  llas::to_eigen<Eigen::VectorXf>(product) =
      llas::to_eigen<const MatrixXf>(a).lazyProduct(llas::to_eigen<const Eigen::Vector3f>(column));
  CHECK(values_of(product) == Values{40, 13});
  CHECK(llas::to_eigen<Eigen::RowVectorXf>(column)(0, 2) == 5);
}

TEST_CASE("a map refuses a tensor that does not fit its type") {
  const auto x = counting({3, 4});
  const auto block = x.slice(1, 1, 3);
  CHECK(llas::to_eigen<RowMajorMatrix, Eigen::OuterStride<>>(block)(2, 1) == 10);
  CHECK(llas::to_eigen<RowMajorMatrix, Eigen::Stride<0, 0>>(x)(2, 1) == 9);
  CHECK_REFUSED((llas::to_eigen<RowMajorMatrix, Eigen::Stride<0, 0>>(block)), "strides (4, 1)");
  CHECK_REFUSED((llas::to_eigen<MatrixXf, Eigen::OuterStride<>>(x)), "column-major map");
  CHECK_REFUSED(llas::to_eigen<Eigen::VectorXf>(x), "does not have rank 1");
  CHECK_REFUSED(llas::to_eigen<Eigen::Matrix3f>(x), "fixed size");
  const auto constant = llas::wrap(x.data(), {3, 4});
  CHECK_REFUSED(llas::to_eigen<MatrixXf>(constant), "constant memory");
  CHECK(llas::to_eigen<const MatrixXf>(constant)(1, 2) == 6);
}

TEST_CASE("a tensor views Eigen's matrices and their parts") {
  MatrixXf matrix{{0, 1, 2}, {3, 4, 5}};
  CHECK(llas::from_eigen(matrix).shape() == llas::Shape{2, 3});
  CHECK(values_of(llas::from_eigen(matrix)) == Values{0, 1, 2, 3, 4, 5});
  CHECK(values_of(llas::from_eigen(matrix.transpose())) == Values{0, 3, 1, 4, 2, 5});
  CHECK(values_of(llas::from_eigen(matrix.rightCols(2).array())) == Values{1, 2, 4, 5});
  CHECK(llas::from_eigen(matrix.row(1)).shape() == llas::Shape{3});
  CHECK(values_of(llas::from_eigen(matrix.row(1))) == Values{3, 4, 5});
  CHECK(values_of(llas::from_eigen(matrix.diagonal())) == Values{0, 4});
  llas::from_eigen(matrix.col(2)).fill_(9.0F);
  CHECK((matrix(1, 2) == 9 && matrix(1, 1) == 4));
  CHECK_REFUSED(llas::from_eigen(std::as_const(matrix)).fill_(0.0F), "constant memory");
  CHECK_REFUSED(llas::from_eigen(std::as_const(matrix).col(0)).fill_(0.0F), "constant memory");
}

TEST_CASE("a tensor keeps a moved matrix or an owner alive") {
  MatrixXf matrix{{0, 1}, {2, 3}};
  const float* const elements = matrix.data();
  const auto x = llas::from_eigen(std::move(matrix));
  CHECK(x.data() == elements);
  CHECK(values_of(x) == Values{0, 1, 2, 3});

  const auto owner = std::make_shared<MatrixXf>(2, 2);
  const auto column = llas::from_eigen(owner->col(0), owner);
  CHECK(owner.use_count() == 2);
}
