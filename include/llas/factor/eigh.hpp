/// @file
/// Eigenvalues and eigenvectors of a Hermitian matrix.
#pragma once

#include "llas/factor/divide_and_conquer.hpp"
#include "llas/factor/ranking.hpp"
#include "llas/factor/reductions.hpp"

namespace llas::detail {

/// From the lower triangle of A. The values ascend. `vectors` has no rows if they are not wanted.
template <class T>
Verdict solve_hermitian(const ConstMatrix<T>& given, RealOf<T>* values,
                        const MatrixRef<T>& vectors) {
  using R = RealOf<T>;
  const Index n = given.rows;
  const Dense<T> a(n, n);
  load_lower(given, a);
  const R scale = scale_into_range(a);
  if (scale != scale) return Verdict::not_finite;
  const Buffer<R> diagonals(2 * n);
  const Diagonals<R> t{n, diagonals.data(), diagonals.data() + n};
  const Buffer<T> taus(n);
  const Reflectors<T> q = reduce_to_tridiagonal(a, t.d, t.e, taus.data());

  const Dense<R> basis(vectors.rows, vectors.rows);
  if (!diagonalize<Spectrum::eigenvalues>(t, Dense<R>(0, 0), basis)) return Verdict::no_convergence;
  const Ranking ranking(n, t.d, false);
  if (!ranking.write_values(t.d, scale, values)) return Verdict::overflow;
  if (vectors.rows == 0) return Verdict::ok;
  const Dense<T> result(n, n);
  ranking.write_vectors(basis, result);
  q.apply(result);
  copy_matrix<T>(result, vectors);
  return Verdict::ok;
}

}  // namespace llas::detail
