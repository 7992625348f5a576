/// @file
/// Products of tensors, on the BLAS routines.
#pragma once

#include "llas/blas/gemm.hpp"
#include "llas/blas/level1_updates.hpp"
#include "llas/ops/elementwise/arithmetic.hpp"
#include "llas/ops/elementwise/complex.hpp"
#include "llas/tensor/detail/fold.hpp"

namespace llas {

/// The options of gemm() on tensors.
struct GemmOptions {
  double alpha = 1;      ///< Scales the product.
  double beta = 1;       ///< Scales C.
  bool trans_a = false;  ///< Whether op(A) is Aᵀ.
  bool trans_b = false;  ///< Whether op(B) is Bᵀ.
};

namespace detail {

/// A type with T's bits whose products wrap around, as element-wise ones do. Types narrower than
/// int are computed as int, which holds the product of two signed ones.
template <class T>
struct WrappingOf {
  using Type = T;
};
template <Integer T>
struct WrappingOf<T> {
  using Type =
      std::conditional_t<(sizeof(T) < sizeof(int)), std::make_signed_t<T>, std::make_unsigned_t<T>>;
};
template <class T>
using Wrapping = typename WrappingOf<T>::Type;

template <class T>
const Wrapping<T>* wrapping(const T* data) {
  return reinterpret_cast<const Wrapping<T>*>(data);
}
template <class T>
Wrapping<T>* wrapping(T* data) {
  return reinterpret_cast<Wrapping<T>*>(data);
}

/// How gemm reads the last two axes of a tensor in place.
struct MatrixForm {
  bool trans;
  Index ld;
};

inline std::optional<MatrixForm> matrix_form(const Layout& layout) {
  const auto& [shape, strides] = layout;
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

/// Matrices that gemm can read: a tensor's own where that is possible, and otherwise a copy.
template <Element T>
struct Matrices {
  const T* data;
  Layout layout;
  MatrixForm form{};
  Storage copy{};

  /// `view` shows the elements of `x`, which must outlive this object, with at least two axes.
  [[gnu::noinline]] Matrices(const Tensor<T>& x, const Layout& view)
      : data(x.data()), layout(view) {
    if (!matrix_form(layout)) {
      copy = allocate_storage(view.shape, sizeof(T));
      layout.strides = row_major_strides(view.shape);
      copy_elements<T, T>({copy.data, &layout, sizeof(T)}, {data, &view, sizeof(T)});
      data = static_cast<const T*>(copy.data);
    }
    form = matrix_form(layout).value_or(form);
  }

  explicit Matrices(const Tensor<T>& x) : Matrices(x, *loop_operand(x).layout) {}

  [[nodiscard]] const T* at(const Shape& batch, Index index) const {
    return data + matrix_offset(layout.shape, layout.strides, batch, index);
  }
};

inline Shape batch_shape(Shape shape) {
  shape.erase(shape.rank() - 1);
  shape.erase(shape.rank() - 1);
  return shape;
}

/// The operands of matmul as stacks of matrices.
struct MatmulPlan {
  Layout a;
  Layout b;
  Shape batch{};
  Shape result{};

  [[gnu::noinline]] MatmulPlan(const Layout& left, const Layout& right) : a(left), b(right) {
    if (a.rank() == 1) a = {{1, a.shape[0]}, {0, a.strides[0]}};
    if (b.rank() == 1) b.push_back(1, 0);
    if (a.rank() == 0 || b.rank() == 0 || a.shape[-1] != b.shape[-2]) {
      fail("matmul: shapes ", left.shape, " and ", right.shape, " do not align");
    }
    const std::optional<Shape> both = try_broadcast(batch_shape(a.shape), batch_shape(b.shape));
    if (!both) fail("matmul: shapes ", left.shape, " and ", right.shape, " do not broadcast");
    result = batch = *both;
    if (left.rank() > 1) result.push_back(a.shape[-2]);
    if (right.rank() > 1) result.push_back(b.shape[-1]);

    // With one B for all, the batch becomes more rows of A, if they are evenly spaced.
    const Index size = a.shape.numel();
    if (batch.empty() || size == 0 || batch_shape(b.shape).numel() != 1) return;
    const Shape rows{size / a.shape[-1], a.shape[-1]};
    if (const std::optional<Strides> strides = reshaped_strides(a, rows)) {
      a = {rows, *strides};
      b = {{b.shape[-2], b.shape[-1]}, {b.strides[-2], b.strides[-1]}};
      batch = Shape();
    }
  }
};

template <Element T>
Tensor<T> multiply_stacks(const Tensor<T>& a, const Tensor<T>& b) {
  const MatmulPlan plan(*loop_operand(a).layout, *loop_operand(b).layout);
  Tensor<T> result = empty<T>(plan.result);
  if (result.empty()) return result;
  const Matrices<T> left(a, plan.a);
  const Matrices<T> right(b, plan.b);
  const Index m = plan.a.shape[-2];
  const Index n = plan.b.shape[-1];
  const Index k = plan.a.shape[-1];
  for_each_product<T>(result.size() / (m * n), m, n, k, [&](Index i) {
    gemm<Wrapping<T>>(left.form.trans, right.form.trans, m, n, k, 1,
                      k == 0 ? nullptr : wrapping(left.at(plan.batch, i)), left.form.ld,
                      k == 0 ? nullptr : wrapping(right.at(plan.batch, i)), right.form.ld, 0,
                      wrapping(result.data()) + i * m * n, n);
  });
  return result;
}

}  // namespace detail

/// The matrix product, by NumPy's rules: the axes before the last two broadcast, and a vector
/// counts as a row on the left and as a column on the right.
template <Element A, Element B>
Tensor<detail::Promoted<Tensor<A>, Tensor<B>>> matmul(const Tensor<A>& a, const Tensor<B>& b) {
  using T = detail::Promoted<Tensor<A>, Tensor<B>>;
  if constexpr (std::same_as<T, bool>) {  // whether any pair of true elements meets
    return matmul(a.template astype<float>(), b.template astype<float>()).template astype<bool>();
  } else {
    return detail::multiply_stacks<T>(detail::as_type<T>(a), detail::as_type<T>(b));
  }
}

/// alpha·op(A)·op(B) + beta·C as a new matrix. C broadcasts, and is not read if beta is 0.
template <detail::Vectorized T>
Tensor<T> gemm(const Tensor<T>& a, const Tensor<T>& b, const Tensor<T>& c,
               const GemmOptions& options = {}) {
  if (a.rank() != 2 || b.rank() != 2 ||
      a.shape(options.trans_a ? 0 : 1) != b.shape(options.trans_b ? 1 : 0)) {
    detail::fail("gemm: shapes ", a.shape(), options.trans_a ? " transposed" : "", " and ",
                 b.shape(), options.trans_b ? " transposed" : "", " do not align");
  }
  const auto matrix = [](const Tensor<T>& x, bool trans) {
    const detail::Layout& layout = *detail::loop_operand(x).layout;
    return detail::Matrices<T>(x, trans ? detail::transposed(layout) : layout);
  };
  const detail::Matrices<T> left = matrix(a, options.trans_a);
  const detail::Matrices<T> right = matrix(b, options.trans_b);
  const Index m = left.layout.shape[0];
  const Index n = right.layout.shape[1];
  Tensor<T> result = empty<T>({m, n});
  detail::check_assignable("gemm", detail::loop_operand(result), c.shape());
  if (options.beta != 0) result.copy_(c);
  gemm(left.form.trans, right.form.trans, m, n, left.layout.shape[1],
       static_cast<RealOf<T>>(options.alpha), left.data, left.form.ld, right.data, right.form.ld,
       static_cast<RealOf<T>>(options.beta), result.data(), n);
  return result;
}

/// alpha·op(A)·op(B) as a new matrix.
template <detail::Vectorized T, std::same_as<GemmOptions> Options = GemmOptions>
Tensor<T> gemm(const Tensor<T>& a, const Tensor<T>& b, Options options = {}) {
  options.beta = 0;
  return gemm(a, b, Tensor<T>(Shape()), options);
}

/// y += alpha·x, where x broadcasts to y. As with mul_(), integers take no fraction.
template <Scalar T, Element Factor>
  requires OperandFor<Factor, T>
Tensor<T> axpy(Factor alpha, const Tensor<T>& x, Tensor<T> y) {
  const T factor = detail::checked_element<T>("axpy", alpha);
  const detail::LoopOperand target = detail::loop_operand(y);
  detail::check_assignable("axpy", target, x.shape());
  if (x.shape() == y.shape() && x.is_contiguous() && y.is_contiguous() &&
      !detail::may_overlap(detail::loop_operand(x), target)) {
    axpy(x.size(), static_cast<detail::Wrapping<T>>(factor), detail::wrapping(x.data()), 1,
         detail::wrapping(y.data()), 1);
  } else if (factor != T{0}) {
    y.add_(factor * x);
  }
  return y;
}

/// The sum of the products of two vectors' elements, of which none is conjugated.
template <Element A, Element B>
auto dot(const Tensor<A>& a, const Tensor<B>& b) {
  using T = detail::Promoted<Tensor<A>, Tensor<B>>;
  if (a.rank() != 1 || a.shape() != b.shape()) {
    detail::fail("dot: shapes ", a.shape(), " and ", b.shape(),
                 " are not vectors of one length; use matmul, or flatten them");
  }
  if constexpr (std::same_as<A, T> && std::same_as<B, T>) {
    return static_cast<T>(
        detail::sum_vector<detail::Term::product>(a.size(), detail::wrapping(a.data()), a.stride(0),
                                                  detail::wrapping(b.data()), b.stride(0)));
  } else {
    const auto product = [](T x, T y) {
      return detail::portable::combine<detail::BinaryOp::multiply>(x, y);
    };
    return detail::reduce_pairs<T, T>("dot", a, b, product, detail::SumReducer<T>{});
  }
}

/// The sum of conj(a[i])·b[i] for the flattened tensors.
template <Element A, Element B>
auto vdot(const Tensor<A>& a, const Tensor<B>& b) {
  if (a.size() != b.size())
    detail::fail("vdot: shapes ", a.shape(), " and ", b.shape(), " differ in size");
  return dot((Complex<A> ? conj(a) : a).flatten(), b.flatten());
}

/// The matrix of a[i]·b[j] for the flattened tensors.
template <Element A, Element B>
auto outer(const Tensor<A>& a, const Tensor<B>& b) {
  return a.flatten().unsqueeze(1) * b.flatten();
}

}  // namespace llas
