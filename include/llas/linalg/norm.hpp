/// @file
/// Norms of vectors and matrices, and condition numbers.
#pragma once

#include <string_view>

#include "llas/factor/lu.hpp"
#include "llas/linalg/orthogonal.hpp"
#include "llas/ops/elementwise/compare.hpp"
#include "llas/ops/reduce/reduce.hpp"

namespace llas {
namespace linalg {

/// NumPy's `ord`: a number, which may be ±INFINITY, or "fro" or "nuc". `{}` is the Euclidean norm
/// of a vector and Frobenius's norm of a matrix.
struct Ord {
  /// The norms that no number names.
  enum class Kind { euclidean, frobenius, nuclear, power };

  Kind kind = Kind::euclidean;  ///< Which norm it is.
  double power = 2;             ///< The number, if it has one.

  Ord() = default;
  /// The p-norm.
  template <Number Power>
  Ord(Power p) : kind(Kind::power), power(static_cast<double>(p)) {
    if (p != p) detail::fail("norm: ord is NaN");
  }
  /// "fro" or "nuc".
  template <std::size_t Size>
  Ord(const char (&name)[Size])
      : kind(std::string_view(name) == "nuc" ? Kind::nuclear : Kind::frobenius) {
    if (kind == Kind::frobenius && std::string_view(name) != "fro")
      detail::fail("norm: ord is \"", name, R"("; it must be "fro", "nuc" or a number)");
  }
};

}  // namespace linalg

namespace detail {

/// The largest of sizes, or the least if `sign` is negative. The largest of none is 0.
template <Real R>
Tensor<R> extreme_size(const Tensor<R>& sizes, double sign, Index axis) {
  if (sign < 0) return min(sizes, axis);
  return sizes.shape(axis) == 0 ? sum(sizes, axis) : max(sizes, axis);
}

/// Along the last axis.
template <Vectorized T>
Tensor<RealOf<T>> vector_norms(const Tensor<T>& x, linalg::Ord ord) {
  using R = RealOf<T>;
  using Kind = linalg::Ord::Kind;
  if (ord.kind == Kind::frobenius || ord.kind == Kind::nuclear)
    fail(R"(norm: "fro" and "nuc" are norms of matrices)");
  const double p = ord.power;
  if (p == 2) return llas::norm(x, -1);
  if (p == 1) return asum(x, -1);
  if (p == 0) return sum(x != 0, -1).template astype<R>();
  const Tensor<R> sizes = abs(x);
  Tensor<R> extremes = extreme_size(sizes, p, -1);
  if (__builtin_isinf(p)) return extremes;
  // Relative to the size that dominates the sum, no power overflows.
  const Tensor<R> scales =
      map(extremes, [](R size) { return size > 0 && __builtin_isfinite(size) ? size : 1; });
  return scales * pow(sum(pow(sizes / scales.unsqueeze(-1), p), -1), 1 / p);
}

/// Over the last two axes.
template <Vectorized T>
Tensor<RealOf<T>> matrix_norms(const char* operation, const Tensor<T>& x, linalg::Ord ord) {
  using Kind = linalg::Ord::Kind;
  if (ord.kind == Kind::euclidean || ord.kind == Kind::frobenius) return llas::norm(x, {-2, -1});
  const double size = magnitude(ord.power);
  if (size == 1 || __builtin_isinf(size))
    return extreme_size(asum(x, size == 1 ? -2 : -1), ord.power, -1);
  if (size != 2) fail(operation, ": a matrix has no norm with ord ", ord.power);
  const Tensor<RealOf<T>> values = decompose_each<T>(operation, {operation, x}, {}).s;
  return ord.kind == Kind::nuclear ? sum(values, -1) : extreme_size(values, ord.power, -1);
}

}  // namespace detail

namespace linalg {

/// Norms of the vectors along one axis, or of the matrices over two, as in NumPy.
template <Element A, class T = detail::Working<A>>
Tensor<RealOf<T>> norm(const Tensor<A>& x, Ord ord, const Axes& axes, bool keepdims = false) {
  if (axes.rank() != 1 && axes.rank() != 2) detail::fail("norm: ", axes, " is not one axis or two");
  Shape kept = x.shape();
  Axes reduced;
  for (const Index axis : axes) reduced.push_back(detail::checked_axis("norm", axis, x.rank()));
  if (reduced.rank() == 2 && reduced[0] == reduced[1])
    detail::fail("norm: ", axes, " names one axis twice");
  Axes order;
  for (Index axis = 0; axis < x.rank(); ++axis) {
    if (axis != reduced[0] && axis != reduced[-1]) order.push_back(axis);
  }
  for (const Index axis : reduced) {
    order.push_back(axis);
    kept[axis] = 1;
  }
  const Tensor<T> arranged = detail::as_type<T>(x).permute(order);
  const auto norms = axes.rank() == 1 ? detail::vector_norms(arranged, ord)
                                      : detail::matrix_norms("norm", arranged, ord);
  return keepdims ? norms.reshape(kept) : norms;
}

/// The norm of one vector or one matrix. Without an `ord`, a tensor of any shape counts as a
/// vector.
template <Element A, class T = detail::Working<A>>
RealOf<T> norm(const Tensor<A>& x, Ord ord = {}) {
  if (ord.kind == Ord::Kind::euclidean) return llas::norm(x);
  if (x.rank() != 1 && x.rank() != 2)
    detail::fail("norm: shape ", x.shape(), " is neither a vector nor a matrix; name the axes");
  return linalg::norm(x, ord, detail::all_axes(x.rank())).item();
}

/// ‖a‖·‖a⁻¹‖, with the shape of the batch. It is infinite for a singular matrix. With an `ord` of
/// ±2, a need not be square.
template <Element A, class T = detail::Working<A>>
Tensor<RealOf<T>> cond(const Tensor<A>& a, Ord ord = 2) {
  using R = RealOf<T>;
  constexpr R infinite = std::numeric_limits<R>::infinity();
  const detail::Stack<T> matrices("cond", a);
  if (matrices.rows() == 0 || matrices.cols() == 0)
    detail::fail("cond: shape ", a.shape(), " holds empty matrices");
  if (ord.kind == Ord::Kind::euclidean ||
      (ord.kind == Ord::Kind::power && detail::magnitude(ord.power) == 2)) {
    const Tensor<R> values = detail::decompose_each<T>("cond", matrices, {}).s;
    return map(values.select(-1, 0), values.select(-1, -1), [&](R largest, R least) {
      return largest == 0 ? infinite : ord.power > 0 ? largest / least : least / largest;
    });
  }
  matrices.require_square("cond");
  Tensor<T> inverses(a.shape());
  detail::for_each_matrix("cond", matrices.batch(), matrices.work(), [&](Index i) {
    const detail::LuFactors<T> lu(matrices.at(i));
    if (lu.verdict() != detail::Verdict::ok && lu.verdict() != detail::Verdict::singular)
      return lu.verdict();
    const detail::MatrixRef<T> inverse = detail::matrix_of(inverses, i);
    for (Index j = 0; j < inverse.rows; ++j) inverse(j, j) = 1;
    lu.template apply<detail::TriangularOp::solve>(inverse);
    if (!detail::is_finite(inverse)) detail::scale_matrix(inverse, T{0});
    return detail::Verdict::ok;
  });
  return map(detail::matrix_norms("cond", detail::as_type<T>(a), ord),
             detail::matrix_norms("cond", inverses, ord), [&](R size, R inverse_size) {
               return inverse_size == 0 ? infinite : size * inverse_size;
             });
}

}  // namespace linalg
}  // namespace llas
