/// @file
/// The implicit QR iteration on a symmetric tridiagonal matrix, with Wilkinson's shift (1968), and
/// on a bidiagonal one, after Golub and Reinsch (1970). Both leave the values in no order, and
/// rotate the columns of bases that may have no rows.
#pragma once

#include "llas/factor/rotation.hpp"

namespace llas::detail {

/// The diagonal of a matrix, and the one above it.
template <Real R>
struct Diagonals {
  Index n;
  R* d;
  R* e;

  [[nodiscard]] Diagonals block(Range range) const {
    return {range.size(), d + range.begin, e + range.begin};
  }

  /// Far below the rounding errors, and yet large enough for products not to underflow.
  [[nodiscard]] R noise_floor() const {
    const R largest = amax(n, d, 1) + amax(at_least(n - 1, 0), e, 1);
    return largest * epsilon<R> * epsilon<R> + std::numeric_limits<R>::min();
  }

  /// The last block before `end` in which no e is negligible. The one above it is set to 0. An e
  /// as small as the rounding of a shift could not be made smaller, so it must count as that.
  [[nodiscard]] Range last_block(Index end, R floor) const {
    Index i = end - 1;
    for (; i > 0; --i) {
      const R size = magnitude(e[i - 1]);
      if (size <= floor || size <= 2 * epsilon<R> * (magnitude(d[i - 1]) + magnitude(d[i]))) break;
    }
    if (i > 0) e[i - 1] = 0;
    return {i, end};
  }
};

/// Calls `sweep` on the last unreduced block until none is left. Two or three sweeps find a value,
/// so it gives false only if something is badly wrong.
template <Real R, std::invocable<Range, R> Sweep>
bool sweep_until_diagonal(const Diagonals<R>& matrix, const Sweep& sweep) {
  const R floor = matrix.noise_floor();
  Index sweeps_left = 40 * matrix.n;
  for (Index end = matrix.n; end > 1;) {
    const Range block = matrix.last_block(end, floor);
    if (block.size() == 1) {
      --end;
    } else if (sweeps_left-- == 0) {
      return false;
    } else {
      sweep(block, floor);
    }
  }
  return true;
}

/// T = G·diag(d)·Gᵀ, and `basis` becomes basis·G.
template <Real R>
bool iterate_tridiagonal(const Diagonals<R>& t, const MatrixRef<R>& basis) {
  R* const d = t.d;
  R* const e = t.e;
  const Buffer<Rotation<R>> rotations(t.n);
  return sweep_until_diagonal(t, [&](Range block, R /*floor*/) {
    const Index last = block.end - 1;
    const R half_gap = (d[last - 1] - d[last]) / 2;
    const R radius = length_of(half_gap, e[last - 1]);
    const R shift =
        d[last] - e[last - 1] * (e[last - 1] / (half_gap + (half_gap < 0 ? -radius : radius)));
    R x = d[block.begin] - shift;
    R bulge = e[block.begin];
    for (Index k = block.begin; k < last; ++k) {
      const auto [c, s] = rotations[k] = make_rotation(x, bulge);
      if (k > block.begin) e[k - 1] = x;
      const R mixed = s * (d[k + 1] - d[k]) + 2 * c * e[k];
      d[k] += s * mixed;
      d[k + 1] -= s * mixed;
      x = c * mixed - e[k];
      if (k + 1 == last) break;
      bulge = s * e[k + 1];
      e[k + 1] *= c;
    }
    e[last - 1] = x;
    rotate_in_turn(basis, block, rotations.data());
  });
}

/// Clears the last column of a block, whose element on the diagonal is zero or missing.
template <Real R>
void clear_last_column(const Diagonals<R>& b, Range block, const MatrixRef<R>& right) {
  const Index last = block.end - 1;
  R bulge = std::exchange(b.e[last - 1], 0);
  for (Index k = last - 1; k >= block.begin; --k) {
    const Rotation<R> rotation = make_rotation(b.d[k], bulge);
    rotate_columns(right, k, last, rotation);
    if (k == block.begin) break;
    bulge = -rotation.s * b.e[k - 1];
    b.e[k - 1] *= rotation.c;
  }
}

/// Clears the first row of a block, whose element on the diagonal is zero.
template <Real R>
void clear_first_row(const Diagonals<R>& b, Range block, const MatrixRef<R>& left) {
  R bulge = std::exchange(b.e[block.begin], 0);
  for (Index k = block.begin + 1; k < block.end; ++k) {
    const Rotation<R> rotation = make_rotation(b.d[k], bulge);
    rotate_columns(left, k, block.begin, rotation);
    if (k + 1 == block.end) break;
    bulge = -rotation.s * b.e[k];
    b.e[k] *= rotation.c;
  }
}

/// B = F·diag(d)·Gᵀ with d ≥ 0; `left` becomes left·F, and `right` becomes right·G.
template <Real R>
bool iterate_bidiagonal(const Diagonals<R>& b, const MatrixRef<R>& left,
                        const MatrixRef<R>& right) {
  R* const d = b.d;
  R* const e = b.e;
  const Buffer<Rotation<R>> on_left(b.n);
  const Buffer<Rotation<R>> on_right(b.n);
  const bool converged = sweep_until_diagonal(b, [&](Range block, R floor) {
    const Index last = block.end - 1;
    for (Index k = last; k >= block.begin; --k) {
      if (magnitude(d[k]) > floor) continue;
      d[k] = 0;
      return k == last ? clear_last_column(b, block, right)
                       : clear_first_row(b, {k, block.end}, left);
    }
    // The shift is the smaller singular value of the last two rows and columns.
    const R upper = magnitude(d[last - 1]);
    const R lower = magnitude(d[last]);
    const R shift =
        upper * (2 * lower /
                 (length_of(upper + lower, e[last - 1]) + length_of(upper - lower, e[last - 1])));
    R x = (d[block.begin] - shift) * (1 + shift / d[block.begin]);
    R bulge = e[block.begin];
    for (Index k = block.begin; k < last; ++k) {
      const Rotation<R> g = on_right[k] = make_rotation(x, bulge);
      if (k > block.begin) e[k - 1] = x;
      const R above = g.c * e[k] - g.s * d[k];
      d[k] = g.c * d[k] + g.s * e[k];
      const Rotation<R> f = on_left[k] = make_rotation(d[k], g.s * d[k + 1]);
      const R next = g.c * d[k + 1];
      x = f.c * above + f.s * next;
      d[k + 1] = f.c * next - f.s * above;
      if (k + 1 == last) break;
      bulge = f.s * e[k + 1];
      e[k + 1] *= f.c;
    }
    e[last - 1] = x;
    rotate_in_turn(left, block, on_left.data());
    rotate_in_turn(right, block, on_right.data());
  });
  for (Index k = 0; k < b.n; ++k) {
    for (Index i = 0; d[k] < 0 && i < right.rows; ++i) right(i, k) = -right(i, k);
    d[k] = magnitude(d[k]);
  }
  return converged;
}

}  // namespace llas::detail
