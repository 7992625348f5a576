#include "support/tensors.hpp"

namespace testing {
namespace {

Shape stacked(Shape batch, Index rows, Index cols) {
  batch.push_back(rows);
  batch.push_back(cols);
  return batch;
}

TEST_CASE_TEMPLATE("matmul broadcasts batches of any views", T, float, int) {
  Random random(1);
  for (int round = 0; round < 200; ++round) {
    Shape batch;
    for (Index axes = random.between(0, 2); axes > 0; --axes) batch.push_back(random.between(1, 3));
    const Index m = random.between(0, 9);
    const Index n = random.between(0, 20);
    const Index k = random.between(0, 20);
    const Shape a_batch = any_broadcast_source(batch, random);
    const Shape b_batch = any_broadcast_source(batch, random);
    const auto a = any_view<T>(stacked(a_batch, m, k), random);
    const auto b = any_view<T>(stacked(b_batch, k, n), random);
    const Shape shape = stacked(llas::detail::broadcast_shapes("", a_batch, b_batch), m, n);
    const auto expected = [&](const Shape& index) {
      Shape in_a = index;
      Shape in_b = index;
      double sum = 0;
      for (Index p = 0; p < k; ++p) {
        in_a[-1] = in_b[-2] = p;
        sum += static_cast<double>(element(a, in_a)) * element(b, in_b);
      }
      return sum;
    };
    require_elements(llas::matmul(a, b), shape, expected, 1e-5);
    require_elements(llas::einsum("...ij,...jk->...ik", a, b), shape, expected, 1e-5);
  }
}

TEST_CASE("matmul follows NumPy's rules") {
  const auto product = llas::matmul(Tensor<float>{1, 2}.reshape({2, 1, 1, 1}),
                                    Tensor<float>{10, 20, 30}.reshape({1, 3, 1, 1}));
  require_values(product.flatten(), {10, 20, 30, 20, 40, 60});
  const Tensor<float> v{1, 2};
  require_values(llas::matmul(v, v), llas::full(Shape(), 5.0));
  require_values(llas::matmul(v, llas::arange<float>(4).reshape({2, 2, 1})), {{2}, {8}});
  require_values(llas::matmul(v.expand({3, 2}), v), {5, 5, 5});
  require_values(llas::matmul(Tensor<float>(2, 0), Tensor<float>(0, 3)), Tensor<double>(2, 3));
  CHECK_THROWS_WITH(llas::matmul(Tensor<float>(2, 3), Tensor<float>(4, 5)),
                    "matmul: shapes (2, 3) and (4, 5) do not align");
  CHECK_THROWS_WITH(llas::matmul(Tensor<float>(2, 1, 1), Tensor<float>(3, 1, 1)),
                    "matmul: shapes (2, 1, 1) and (3, 1, 1) do not broadcast");
}

TEST_CASE("gemm reads transposed and sliced views in place") {
  const Tensor<float> x(8, 9);
  for (const auto& view : {x.transpose(), x.slice(1, 2, 5), x.slice(0, 0, 8, 2).transpose()}) {
    CHECK(llas::detail::Matrices<float>(view).data == view.data());
  }
}

TEST_CASE("BLAS routines take tensors") {
  const Tensor<double> a{{1, 2, 3}, {4, 5, 6}};
  require_values(llas::gemm(a, a, {.alpha = 2, .trans_b = true}), {{28, 64}, {64, 154}});
  require_values(llas::gemm(a, a, Tensor<double>{{10}, {20}}, {.beta = 0.5, .trans_b = true}),
                 {{19, 37}, {42, 87}});
  CHECK_THROWS_WITH(llas::gemm(a, a), "gemm: shapes (2, 3) and (2, 3) do not align");
  CHECK(llas::dot(a.select(1, 0), a.select(1, 2).flip(0)) == 18);
  require_values(llas::outer(a.select(1, 0), a.select(0, 0)), {{1, 2, 3}, {4, 8, 12}});
  require_values(llas::axpy(2, a, a.clone()), 3 * a);
  llas::axpy(-1, a.select(0, 0), a);
  require_values(a, {{0, 0, 0}, {3, 3, 3}});
}

TEST_CASE("einsum follows NumPy") {
  const Tensor<int> a{{1, 2}, {3, 4}};
  const Tensor<int> v{10, 1};
  require_values(llas::einsum("ij,j", a, v), {12, 34});
  require_values(llas::einsum("kj,ji", a, a), {{7, 15}, {10, 22}});
  require_values(llas::einsum("ii, i -> i", a, v), {10, 4});
  require_values(llas::einsum("ij,k->kj", a, v), {{40, 60}, {4, 6}});
  require_values(llas::einsum("ij,ij->", a, a), llas::full(Shape(), 30.0));
  require_values(llas::einsum("ij,ij->j", a, v.unsqueeze(0)), {40, 6});
  for (const char* bad : {"ij", "i,j", "ij,j->k", "ij,j->ii", "i1,1", "ij,j,j"}) {
    CHECK_THROWS_AS(llas::einsum(bad, a, v), llas::Error);
  }
  CHECK_THROWS_WITH(llas::einsum("ij,j", a, Tensor<int>(3)),
                    R"(einsum: "ij,j" with shapes (2, 2) and (3,): the extents do not align)");
}

TEST_CASE("products of integers wrap around") {
  const Tensor<int> x{100000, 100000};
  const auto wrapped = static_cast<int>(20'000'000'000 % (Index{1} << 32));
  CHECK(llas::dot(x, x) == wrapped);
  CHECK(llas::matmul(x, x).item() == wrapped);
  CHECK(llas::axpy(199999, x, x.clone())(0) == wrapped);
}

}  // namespace
}  // namespace testing
