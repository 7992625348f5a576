/// @file
/// The singular value decomposition. A tall matrix goes through QR first: Chan, "An improved
/// algorithm for computing the singular value decomposition" (1982).
#pragma once

#include "llas/factor/divide_and_conquer.hpp"
#include "llas/factor/qr.hpp"
#include "llas/factor/ranking.hpp"
#include "llas/factor/reductions.hpp"

namespace llas::detail {

/// For an A that is not wide, and has been multiplied by `scale`. It is overwritten. Vectors go to
/// `use_u` and `use_v` if `u_cols` is not 0.
template <class T>
Verdict decompose_tall(const Dense<T>& a, RealOf<T> scale, RealOf<T>* values, Index u_cols,
                       FunctionRef<void(const Dense<T>&)> use_u,
                       FunctionRef<void(const Dense<T>&)> use_v) {
  using R = RealOf<T>;
  const Index n = a.cols;
  if (n >= 16 && a.rows >= 2 * n) {
    const Buffer<T> taus(n);
    const Reflectors<T> q = factor_qr(a, taus.data());
    const Dense<T> r(n, n);
    copy_upper<T>(a, r);
    const auto lengthen = [&](const Dense<T>& square) {
      const Dense<T> u(a.rows, u_cols);
      u.set_identity();
      copy_matrix<T>(square, u.block({0, n}, {0, n}));
      q.apply(u);
      use_u(u);
    };
    return decompose_tall<T>(r, scale, values, at_most(u_cols, n), lengthen, use_v);
  }
  const Buffer<R> diagonals(2 * n);
  const Diagonals<R> b{n, diagonals.data(), diagonals.data() + n};
  const Bidiagonalization<T> reduction(a, b.d, b.e);
  const Index wanted = at_most(u_cols, n);
  const Dense<R> left(wanted, wanted);
  const Dense<R> right(wanted, wanted);
  if (!diagonalize<Spectrum::singular_values>(b, left, right)) return Verdict::no_convergence;
  const Ranking ranking(n, b.d, true);
  if (!ranking.write_values(b.d, scale, values)) return Verdict::overflow;
  if (u_cols == 0) return Verdict::ok;
  for (const bool is_left : {true, false}) {
    const Dense<T> vectors(is_left ? a.rows : n, is_left ? u_cols : n);
    ranking.write_vectors(is_left ? left : right, vectors);
    (is_left ? reduction.q() : reduction.p()).apply(vectors);
    (is_left ? use_u : use_v)(vectors);
  }
  return Verdict::ok;
}

/// A = U·diag(values)·Vᴴ, and the values descend. U and Vᴴ are thin or square, or else both empty.
template <class T>
Verdict decompose_singular(const ConstMatrix<T>& given, const MatrixRef<T>& u, RealOf<T>* values,
                           const MatrixRef<T>& vh) {
  // Aᵀ = conj(V)·diag(values)·Uᵀ
  if (given.rows < given.cols)
    return decompose_singular<T>(given.transposed(), vh.transposed(), values, u.transposed());
  const Dense<T> a(given);
  const RealOf<T> scale = scale_into_range(a);
  if (scale != scale) return Verdict::not_finite;
  return decompose_tall<T>(
      a, scale, values, u.cols, [&](const Dense<T>& vectors) { copy_matrix<T>(vectors, u); },
      [&](const Dense<T>& vectors) { copy_matrix<T>(adjoint<T>(vectors), vh); });
}

}  // namespace llas::detail
