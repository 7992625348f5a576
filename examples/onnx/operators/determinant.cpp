// Det, which passes NaN on where llas::linalg::det would throw.
#include "onnx/operators/all.hpp"

namespace llas_onnx {
namespace {

/// By Gaussian elimination, which overwrites the matrix.
double eliminated_determinant(Tensor<double> a) {
  const Index n = a.shape(0);
  double product = 1;
  for (Index k = 0; k < n; ++k) {
    Index pivot = k;
    for (Index i = k + 1; i < n; ++i) {
      if (!(std::abs(a(i, k)) <= std::abs(a(pivot, k)))) pivot = i;
    }
    for (Index j = k; j < n; ++j) std::swap(a(k, j), a(pivot, j));
    product *= pivot == k ? a(k, k) : -a(k, k);
    for (Index i = k + 1; a(k, k) != 0 && i < n; ++i) {
      const double factor = a(i, k) / a(k, k);
      for (Index j = k + 1; j < n; ++j) a(i, j) -= factor * a(k, j);
    }
  }
  return product;
}

Value determinants(Call& call) {
  const Value x = call.input(0);
  require(x.rank() >= 2 && x.shape()[-1] == x.shape()[-2], "the matrices are not square");
  Shape stack;
  for (int axis = 0; axis + 2 < x.rank(); ++axis) stack.push_back(x.shape()[axis]);
  Tensor<double> y(Shape{stack.numel()});
  const auto matrices = x.as<double>().clone().reshape({y.size(), x.shape()[-1], x.shape()[-1]});
  for (Index i = 0; i < y.size(); ++i) y(i) = eliminated_determinant(matrices[i]);
  return cast(Value(y.reshape(stack)), x.type());
}

}  // namespace

std::vector<Operator> determinant_operators() { return {{"Det", always(determinants)}}; }

}  // namespace llas_onnx
