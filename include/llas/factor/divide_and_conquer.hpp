/// @file
/// Eigenvectors of a tridiagonal matrix and singular vectors of a bidiagonal one, by halving it:
/// Cuppen, "A divide and conquer method for the symmetric tridiagonal eigenproblem" (1981).
#pragma once

#include "llas/factor/merge.hpp"
#include "llas/factor/qr_iteration.hpp"

namespace llas::detail {

/// Up to this order, the QR iteration is the faster.
inline constexpr Index largest_leaf = 16;

/// Says whether `solve(0)` and `solve(1)` both succeed. Above a middling order, the threads do more
/// good inside each half.
template <std::invocable<Index> Solve>
bool solve_halves(Index n, const Solve& solve) {
  bool solved[2];
  const int threads = threads_for(static_cast<double>(n), 32);
  parallel_for(2, threads == 2 || (threads > 2 && n < 256) ? 2 : 1,
               [&](Index half) { solved[half] = solve(half); });
  return solved[0] && solved[1];
}

/// `basis` comes as the identity.
template <Real R>
bool divide_tridiagonal(const Diagonals<R>& t, const MatrixRef<R>& basis) {
  if (t.n <= largest_leaf) return iterate_tridiagonal(t, basis);
  const Index split = round_up(t.n / 2, 4);
  const R coupling = t.e[split - 1];
  t.d[split - 1] -= magnitude(coupling);
  t.d[split] -= magnitude(coupling);
  const auto solve = [&](Index half) {
    const Range part = half == 0 ? Range{0, split} : Range{split, t.n};
    return divide_tridiagonal(t.block(part), basis.block(part, part));
  };
  if (!solve_halves(t.n, solve)) return false;
  const double root = __builtin_sqrt(magnitude(coupling));
  const Buffer<double> z(t.n);
  for (Index j = 0; j < t.n; ++j)
    z[j] = j < split ? root * basis(split - 1, j) : (coupling < 0 ? -root : root) * basis(split, j);
  return Merge<Spectrum::eigenvalues, R>(t.n, t.d, z.data(), split, basis.row_block({0, 0}), basis)
      .solve();
}

/// The bases come as identities. If `right` is the larger, the matrix has one more column than
/// rows, and the last column of `right` becomes its null vector.
template <Real R>
bool divide_bidiagonal(const Diagonals<R>& b, const MatrixRef<R>& left, const MatrixRef<R>& right) {
  const Index n = b.n;
  const bool is_wide = right.cols > n;
  if (n <= largest_leaf) {
    if (is_wide) clear_last_column(b, {0, n + 1}, right);
    return iterate_bidiagonal(b, left, right);
  }
  const Index split = round_up(n / 2, 4);
  const Index middle = split - 1;  // the row that belongs to neither half
  const auto solve = [&](Index half) {
    const Range rows = half == 0 ? Range{0, middle} : Range{split, n};
    const Range cols{rows.begin, half == 0 ? split : right.cols};
    return divide_bidiagonal(b.block(rows), left.block(rows, rows), right.block(cols, cols));
  };
  if (!solve_halves(n, solve)) return false;
  const Buffer<double> z(right.cols);
  for (Index j = 0; j < right.cols; ++j)
    z[j] =
        j < split ? double{b.d[middle]} * right(middle, j) : double{b.e[middle]} * right(split, j);
  b.d[middle] = 0;
  if (is_wide) {
    const auto [c, s] = make_rotation(z[middle], z[n]);
    rotate_columns<R>(right, middle, n, {static_cast<R>(c), static_cast<R>(s)});
  }
  return Merge<Spectrum::singular_values, R>(n, b.d, z.data(), split, left, right).solve();
}

/// Makes a matrix diagonal, one unreduced block at a time, with the QR iteration to fall back on.
/// The bases are overwritten, and those that are not wanted have no rows.
template <Spectrum Kind, Real R>
bool diagonalize(const Diagonals<R>& matrix, const Dense<R>& left, const Dense<R>& right) {
  constexpr bool singular = Kind == Spectrum::singular_values;
  const auto iterate = [&] {
    left.set_identity();
    right.set_identity();
    return singular ? iterate_bidiagonal<R>(matrix, left, right)
                    : iterate_tridiagonal<R>(matrix, right);
  };
  const Index n = matrix.n;
  if (right.rows == 0 || n <= largest_leaf) return iterate();
  const Buffer<R> original(2 * n);
  std::memcpy(original.data(), matrix.d, n * sizeof(R));
  std::memcpy(original.data() + n, matrix.e, (n - 1) * sizeof(R));
  left.set_identity();
  right.set_identity();
  const R floor = matrix.noise_floor();
  for (Index end = n; end > 0;) {
    const Range block = matrix.last_block(end, floor);
    bool solved = false;
    if constexpr (singular) {
      solved = divide_bidiagonal(matrix.block(block), left.block(block, block),
                                 right.block(block, block));
    } else {
      solved = divide_tridiagonal(matrix.block(block), right.block(block, block));
    }
    if (!solved) {
      std::memcpy(matrix.d, original.data(), n * sizeof(R));
      std::memcpy(matrix.e, original.data() + n, (n - 1) * sizeof(R));
      return iterate();
    }
    end = block.begin;
  }
  return true;
}

}  // namespace llas::detail
