/// @file
/// Eigenvalues and eigenvectors.
#pragma once

#include "llas/factor/cholesky.hpp"
#include "llas/factor/eig.hpp"
#include "llas/factor/eigh.hpp"
#include "llas/linalg/detail/tiny_batch.hpp"

namespace llas {
namespace linalg {

/// Column i of `vectors` belongs to element i of `values`.
template <Element Value, Element T>
struct Eigensystem {
  Tensor<Value> values;  ///< The eigenvalues.
  Tensor<T> vectors;     ///< The eigenvectors.
};

}  // namespace linalg

namespace detail {

/// `vectors` is empty unless they are `wanted`.
template <Element Value, Element T>
linalg::Eigensystem<Value, T> empty_eigensystem(const Shape& batch, Index n, bool wanted) {
  return {empty_stack<Value>(batch, n), empty_stack<T>(batch, wanted ? n : 0, n)};
}

template <class T>
linalg::Eigensystem<RealOf<T>, T> solve_each_hermitian(const char* operation, const Stack<T>& a,
                                                       bool wants_vectors) {
  a.require_square(operation);
  const Index n = a.rows();
  auto result = empty_eigensystem<RealOf<T>, T>(a.batch(), n, wants_vectors);
  const auto solve = [&](Index i) {
    return solve_hermitian<T>(a.at(i), result.values.data() + i * n, matrix_of(result.vectors, i));
  };
  if constexpr (Real<T>) {
    if (const TinyShape shape{n, n, wants_vectors ? n : 0}; shape.suits(a.batch())) {
      for_each_tiny_matrix<T>(
          operation, a.batch(), shape,
          [&](Lanes<T> lanes) {
            lanes.put(0, [&](Index i) { return a.at(i); });
            lanes.mirror_lower();
          },
          [](Interleaved<T>& group) { LLAS_DISPATCH(diagonalize_lanes<T>)(group); },
          [&](Lanes<T> lanes) {
            lanes.get(n, [&](Index i) { return matrix_of(result.vectors, i); });
            lanes.get_values(result.values.data());
          },
          solve);
      return result;
    }
  }
  for_each_matrix(operation, a.batch(), 4 * a.work(), solve);
  return result;
}

/// With B = L·Lᴴ, the eigenvectors are L⁻ᴴ times those of L⁻¹·A·L⁻ᴴ.
template <class T>
Verdict solve_hermitian_pair(const ConstMatrix<T>& a, const ConstMatrix<T>& b, RealOf<T>* values,
                             const MatrixRef<T>& vectors) {
  const CholeskyFactors<T> factors(b);
  if (factors.verdict() != Verdict::ok) return factors.verdict();
  const Dense<T> c(a.rows, a.rows);
  load_lower(a, c);
  if (!is_finite(c)) return Verdict::not_finite;
  const auto solve = [&](const MatrixRef<const T>& lower, bool as_adjoint, const MatrixRef<T>& x) {
    apply_triangle_of<TriangularOp::solve>(lower, Uplo::lower, Diag::non_unit, as_adjoint, x);
  };
  mirror_lower(c);
  solve(factors.lower(), false, c);
  solve(factors.lower().conjugated(), false, c.transposed());
  const Verdict verdict = solve_hermitian<T>(c, values, vectors);
  if (verdict != Verdict::ok) return verdict == Verdict::not_finite ? Verdict::overflow : verdict;
  solve(factors.lower(), true, vectors);
  return is_finite(vectors) ? Verdict::ok : Verdict::overflow;
}

template <class T>
linalg::Eigensystem<ComplexOf<T>, ComplexOf<T>> solve_each_general(const char* operation,
                                                                   const Stack<T>& a,
                                                                   bool wants_vectors) {
  a.require_square(operation);
  const Index n = a.rows();
  auto result = empty_eigensystem<ComplexOf<T>, ComplexOf<T>>(a.batch(), n, wants_vectors);
  for_each_matrix(operation, a.batch(), 16 * a.work(), [&](Index i) {
    return solve_general<T>(a.at(i), result.values.data() + i * n, matrix_of(result.vectors, i));
  });
  return result;
}

}  // namespace detail

namespace linalg {

/// The eigenvalues, in ascending order, and the orthonormal eigenvectors of a symmetric or
/// Hermitian matrix. Only its lower triangle is read.
template <Element A, class T = detail::Working<A>>
Eigensystem<RealOf<T>, T> eigh(const Tensor<A>& a) {
  return detail::solve_each_hermitian<T>("eigh", {"eigh", a}, true);
}

/// The values of eigh() alone.
template <Element A, class T = detail::Working<A>>
Tensor<RealOf<T>> eigvalsh(const Tensor<A>& a) {
  return detail::solve_each_hermitian<T>("eigvalsh", {"eigvalsh", a}, false).values;
}

/// eigh() for a·v = λ·b·v, where b is positive definite. The vectors have Vᴴ·b·V = I.
template <Element A, Element B, class T = detail::Working<A, B>>
Eigensystem<RealOf<T>, T> eigh(const Tensor<A>& a, const Tensor<B>& b) {
  const detail::Stack<T> left("eigh", a);
  const detail::Stack<T> right("eigh", b);
  left.require_square("eigh");
  const Index n = left.rows();
  const std::optional<Shape> batch = detail::try_broadcast(left.batch(), right.batch());
  if (!batch || right.rows() != n || right.cols() != n)
    detail::fail("eigh: shapes ", a.shape(), " and ", b.shape(), " do not match");
  auto result = detail::empty_eigensystem<RealOf<T>, T>(*batch, n, true);
  detail::for_each_matrix("eigh with a second matrix", *batch, 4 * left.work(), [&](Index i) {
    return detail::solve_hermitian_pair<T>(left.at(*batch, i), right.at(*batch, i),
                                           result.values.data() + i * n,
                                           detail::matrix_of(result.vectors, i));
  });
  return result;
}

/// The eigenvalues, in no order, and the right eigenvectors, of length 1, of any square matrix.
/// They are complex even if all are real. Of a real matrix's conjugate pair, that above the axis is
/// first.
template <Element A, class T = detail::Working<A>>
Eigensystem<std::complex<RealOf<T>>, std::complex<RealOf<T>>> eig(const Tensor<A>& a) {
  return detail::solve_each_general<T>("eig", {"eig", a}, true);
}

/// The values of eig() alone.
template <Element A, class T = detail::Working<A>>
Tensor<std::complex<RealOf<T>>> eigvals(const Tensor<A>& a) {
  return detail::solve_each_general<T>("eigvals", {"eigvals", a}, false).values;
}

}  // namespace linalg
}  // namespace llas
