/// @file
/// Products of tensors, on the BLAS routines.
#pragma once

#include "llas/blas/gemm.hpp"
#include "llas/blas/level1_updates.hpp"
#include "llas/tensor/arithmetic.hpp"

namespace llas {

/// The options of gemm() on tensors.
struct GemmOptions {
  double alpha = 1;      ///< Scales the product.
  double beta = 1;       ///< Scales C.
  bool trans_a = false;  ///< Whether op(A) is Aᵀ.
  bool trans_b = false;  ///< Whether op(B) is Bᵀ.
};

namespace detail {

/// How gemm reads the last two axes of a tensor in place.
struct MatrixForm {
  bool trans;
  Index ld;
};

inline std::optional<MatrixForm> matrix_form(const Shape& shape, const Strides& strides) {
  for (const bool trans : {false, true}) {
    const int along = trans ? -2 : -1;
    const int across = trans ? -1 : -2;
    const Index ld = shape[across] > 1 ? strides[across] : shape[along];
    if ((shape[along] <= 1 || strides[along] == 1) && ld >= shape[along])
      return MatrixForm{trans, ld};
  }
  return std::nullopt;
}

/// Where matrix `index`, in row-major order, lies in a stack that broadcasts to `batch`.
inline Index matrix_offset(const Shape& shape, const Strides& strides, const Shape& batch,
                           Index index) {
  Index offset = 0;
  for (int axis = -1; axis >= 2 - shape.rank(); --axis) {
    if (shape[axis - 2] > 1) offset += index % batch[axis] * strides[axis - 2];
    index /= batch[axis];
  }
  return offset;
}

/// Matrices that gemm can read: a view where that is possible, and otherwise a copy.
template <Element T>
struct Matrices {
  Tensor<T> tensor;
  MatrixForm form{};

  explicit Matrices(Tensor<T> x) : tensor(std::move(x)) {
    if (!matrix_form(tensor.shape(), tensor.strides())) tensor = tensor.clone();
    form = matrix_form(tensor.shape(), tensor.strides()).value_or(form);
  }

  [[nodiscard]] const T* at(const Shape& batch, Index index) const {
    return tensor.data() + matrix_offset(tensor.shape(), tensor.strides(), batch, index);
  }
};

inline Shape batch_shape(Shape shape) {
  shape.erase(shape.rank() - 1);
  shape.erase(shape.rank() - 1);
  return shape;
}

/// The product of two stacks of matrices whose inner extents agree.
template <Element T>
Tensor<T> multiply_stacks(Tensor<T> a, Tensor<T> b, Shape batch) {
  Index m = a.shape()[-2];
  const Index n = b.shape()[-1];
  const Index k = a.shape()[-1];
  Shape shape = batch;
  shape.push_back(m);
  shape.push_back(n);
  if (k == 0) return Tensor<T>(shape);
  Tensor<T> result = empty<T>(shape);
  if (result.empty()) return result;
  if (a.rank() > 2 && b.size() == k * n) {  // one B for all: the batch becomes more rows of A
    m = a.size() / k;
    a = a.reshape({m, k});
    b = b.reshape({k, n});
    batch = Shape();
  }
  const Matrices<T> left(std::move(a));
  const Matrices<T> right(std::move(b));
  for_each_product<T>(batch.numel(), m, n, k, [&](Index i) {
    gemm<T>(left.form.trans, right.form.trans, m, n, k, 1, left.at(batch, i), left.form.ld,
            right.at(batch, i), right.form.ld, 0, result.data() + i * m * n, n);
  });
  return result;
}

}  // namespace detail

/// The matrix product, by NumPy's rules: the axes before the last two broadcast, and a vector
/// counts as a row on the left and as a column on the right.
template <Element A, Element B>
Tensor<detail::Promoted<Tensor<A>, Tensor<B>>> matmul(const Tensor<A>& a, const Tensor<B>& b) {
  using T = detail::Promoted<Tensor<A>, Tensor<B>>;
  const auto refuse = [&](const char* reason) {
    detail::fail("matmul: shapes ", a.shape(), " and ", b.shape(), reason);
  };
  if (a.rank() == 0 || b.rank() == 0 || a.shape(-1) != b.shape(b.rank() == 1 ? 0 : -2)) {
    refuse(" do not align");
  }
  Tensor<T> left = detail::as_type<T>(a);
  Tensor<T> right = detail::as_type<T>(b);
  if (a.rank() == 1) left = left.unsqueeze(0);
  if (b.rank() == 1) right = right.unsqueeze(1);
  const auto batch =
      detail::try_broadcast(detail::batch_shape(left.shape()), detail::batch_shape(right.shape()));
  if (!batch) refuse(" do not broadcast");
  Tensor<T> result =
      detail::multiply_stacks(std::move(left), std::move(right), batch.value_or(Shape()));
  if (a.rank() == 1) result = result.squeeze(-2);
  if (b.rank() == 1) result = result.squeeze(-1);
  return result;
}

/// alpha·op(A)·op(B) + beta·C as a new matrix. C broadcasts, and is not read if beta is 0.
template <Real T>
Tensor<T> gemm(const Tensor<T>& a, const Tensor<T>& b, const Tensor<T>& c,
               const GemmOptions& options = {}) {
  if (a.rank() != 2 || b.rank() != 2 ||
      a.shape(options.trans_a ? 0 : 1) != b.shape(options.trans_b ? 1 : 0)) {
    detail::fail("gemm: shapes ", a.shape(), options.trans_a ? " transposed" : "", " and ",
                 b.shape(), options.trans_b ? " transposed" : "", " do not align");
  }
  const detail::Matrices<T> left(options.trans_a ? a.transpose() : a);
  const detail::Matrices<T> right(options.trans_b ? b.transpose() : b);
  const Index m = left.tensor.shape(0);
  const Index n = right.tensor.shape(1);
  Tensor<T> result = empty<T>({m, n});
  detail::check_assignable("gemm", *detail::loop_operand(result).layout, c.shape());
  if (options.beta != 0) result.copy_(c);
  gemm(left.form.trans, right.form.trans, m, n, left.tensor.shape(1), static_cast<T>(options.alpha),
       left.tensor.data(), left.form.ld, right.tensor.data(), right.form.ld,
       static_cast<T>(options.beta), result.data(), n);
  return result;
}

/// alpha·op(A)·op(B) as a new matrix.
template <Real T, std::same_as<GemmOptions> Options = GemmOptions>
Tensor<T> gemm(const Tensor<T>& a, const Tensor<T>& b, Options options = {}) {
  options.beta = 0;
  return gemm(a, b, Tensor<T>(Shape()), options);
}

/// y += alpha·x, where x broadcasts to y.
template <Number T>
Tensor<T> axpy(Coefficient<T> alpha, const Tensor<T>& x, Tensor<T> y) {
  const detail::LoopOperand target = detail::loop_operand(y);
  detail::check_assignable("axpy", *target.layout, x.shape());
  if (x.shape() == y.shape() && x.is_contiguous() && y.is_contiguous() &&
      !detail::may_overlap(detail::loop_operand(x), target)) {
    axpy(x.size(), alpha, x.data(), 1, y.data(), 1);
  } else if (alpha != 0) {
    y.add_(alpha * x);
  }
  return y;
}

/// The sum of the products of two vectors' elements.
template <Element A, Element B>
auto dot(const Tensor<A>& a, const Tensor<B>& b) {
  using T = detail::Promoted<Tensor<A>, Tensor<B>>;
  if (a.rank() != 1 || a.shape() != b.shape()) {
    detail::fail("dot: shapes ", a.shape(), " and ", b.shape(),
                 " are not vectors of one length; use matmul, or flatten them");
  }
  const Tensor<T>& x = detail::as_type<T>(a);
  const Tensor<T>& y = detail::as_type<T>(b);
  return static_cast<T>(detail::sum_vector<detail::Term::product>(x.size(), x.data(), x.stride(0),
                                                                  y.data(), y.stride(0)));
}

/// The matrix of a[i]·b[j] for the flattened tensors.
template <Element A, Element B>
auto outer(const Tensor<A>& a, const Tensor<B>& b) {
  return a.flatten().unsqueeze(1) * b.flatten();
}

}  // namespace llas
