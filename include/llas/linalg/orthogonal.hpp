/// @file
/// QR and the singular value decomposition.
#pragma once

#include "llas/factor/svd.hpp"
#include "llas/linalg/detail/tiny_batch.hpp"

namespace llas {
namespace linalg {

/// How many columns an orthogonal factor of an m × n matrix has.
enum class Basis {
  thin,  ///< min(m, n), which is enough to give the matrix back.
  full,  ///< As many as it has rows.
};

/// a = q·r.
template <Element T>
struct QrFactors {
  Tensor<T> q;  ///< Orthonormal columns.
  Tensor<T> r;  ///< Upper triangular, with a real diagonal of either sign.
};

/// a = u·diag(s)·vh.
template <Element T>
struct Svd {
  Tensor<T> u;          ///< The left singular vectors, as columns.
  Tensor<RealOf<T>> s;  ///< The singular values, in descending order.
  Tensor<T> vh;         ///< The conjugates of the right singular vectors, as rows.
};

}  // namespace linalg

namespace detail {

/// Without a basis, u and vh are empty.
template <class T>
linalg::Svd<T> decompose_each(const char* operation, const Stack<T>& a,
                              std::optional<linalg::Basis> basis) {
  const Index m = a.rows();
  const Index n = a.cols();
  const Index k = at_most(m, n);
  const auto vectors = [&](Index size) {
    return !basis ? 0 : *basis == linalg::Basis::full ? size : k;
  };
  linalg::Svd<T> result{empty_stack<T>(a.batch(), m, vectors(m)),
                        empty_stack<RealOf<T>>(a.batch(), k),
                        empty_stack<T>(a.batch(), vectors(n), n)};
  const auto solve = [&](Index i) {
    return decompose_singular<T>(a.at(i), matrix_of(result.u, i), result.s.data() + i * k,
                                 matrix_of(result.vh, i));
  };
  if constexpr (Real<T>) {
    const TinyShape shape{at_least(m, n), k, vectors(k)};
    if (shape.suits(a.batch()) && vectors(m) == vectors(n)) {
      for_each_tiny_matrix<T>(
          operation, a.batch(), shape,
          [&](Lanes<T> lanes) {
            lanes.put(0, [&](Index i) { return m >= n ? a.at(i) : a.at(i).transposed(); });
          },
          [](Interleaved<T>& group) { LLAS_DISPATCH(orthogonalize_lanes<T>)(group); },
          [&](Lanes<T> lanes) {
            lanes.get(m >= n ? 0 : k, [&](Index i) { return matrix_of(result.u, i); });
            lanes.get(m >= n ? k : 0,
                      [&](Index i) { return matrix_of(result.vh, i).transposed(); });
            lanes.get_values(result.s.data());
          },
          solve);
      return result;
    }
  }
  for_each_matrix(operation, a.batch(), 8 * a.work(), solve);
  return result;
}

}  // namespace detail

namespace linalg {

/// QR without pivoting. For pivots and the rank, see the class QR.
template <Element A>
QrFactors<detail::Working<A>> qr(const Tensor<A>& a, Basis basis = Basis::thin) {
  using T = detail::Working<A>;
  const detail::Stack<T> matrices("qr", a);
  const Index m = matrices.rows();
  const Index n = matrices.cols();
  const Index k = basis == Basis::full ? m : detail::at_most(m, n);
  QrFactors<T> result{detail::empty_stack<T>(matrices.batch(), m, k),
                      detail::empty_stack<T>(matrices.batch(), k, n)};
  detail::for_each_matrix("qr", matrices.batch(), 2 * matrices.work(), [&](Index i) {
    const detail::Dense<T> factored(matrices.at(i));
    const RealOf<T> scale = detail::scale_into_range(factored);
    if (scale != scale) return detail::Verdict::not_finite;
    const detail::Buffer<T> taus(n);
    detail::factor_qr(factored, taus.data()).form_by_rows(detail::matrix_of(result.q, i));
    const detail::MatrixRef<T> r = detail::matrix_of(result.r, i);
    detail::copy_upper<T>(factored, r);
    if (scale == 1) return detail::Verdict::ok;
    detail::scale_run(r.data, k * n, 1 / scale);
    return detail::is_finite(r) ? detail::Verdict::ok : detail::Verdict::overflow;
  });
  return result;
}

/// The singular value decomposition. Unlike NumPy's, it is thin by default.
template <Element A>
Svd<detail::Working<A>> svd(const Tensor<A>& a, Basis basis = Basis::thin) {
  return detail::decompose_each<detail::Working<A>>("svd", {"svd", a}, basis);
}

/// The singular values alone, in descending order.
template <Element A>
Tensor<RealOf<detail::Working<A>>> svdvals(const Tensor<A>& a) {
  return detail::decompose_each<detail::Working<A>>("svdvals", {"svdvals", a}, {}).s;
}

}  // namespace linalg
}  // namespace llas
