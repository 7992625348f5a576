/// @file
/// The blocks on the diagonal of a Schur form. They have order 1, or 2 for a conjugate pair of a
/// real matrix. They change places as in Bai and Demmel, "On swapping diagonal blocks in real Schur
/// form" (1993).
#pragma once

#include <complex>

#include "llas/factor/rotation.hpp"

namespace llas::detail {

template <class T>
using ComplexOf = std::complex<RealOf<T>>;

/// The eigenvalues of the 2 × 2 block at k, as its last element plus `farther` and plus `nearer`.
template <class T>
struct PairOffsets {
  ComplexOf<T> farther;
  ComplexOf<T> nearer;

  PairOffsets(const MatrixRef<T>& h, Index k) {
    using R = RealOf<T>;
    const T half_gap = (h(k, k) - h(k + 1, k + 1)) / R{2};
    const T above = h(k, k + 1);
    const T below = h(k + 1, k);
    const R size = taxicab_size(half_gap) +
                   square_root(taxicab_size(above)) * square_root(taxicab_size(below));
    if (size == 0) return;
    const T product = above == T{0} ? above : times(above / size, below) / size;
    const T discriminant = times(half_gap / size, half_gap / size) + product;
    if (Real<T> && real_part(discriminant) < 0) {
      farther = {real_part(half_gap), size * square_root(-real_part(discriminant))};
      nearer = conj(farther);
      return;
    }
    using std::sqrt;
    const T radical = size * sqrt(discriminant);
    const T larger = real_part(times(conjugate(half_gap / size), radical)) < 0 ? half_gap - radical
                                                                               : half_gap + radical;
    farther = larger;
    if (larger != T{0}) nearer = -times(product, quotient(T{size}, larger)) * size;
  }
};

/// The real part for a real T, and all for a complex one.
template <class T>
T as_element(ComplexOf<T> value) {
  if constexpr (Complex<T>) {
    return value;
  } else {
    return value.real();
  }
}

/// Solves a system of order up to 4 by elimination with complete pivoting. No pivot counts as less
/// than `floor`. The last column holds the right side, and then the solution.
template <class T>
void solve_tiny(const MatrixRef<T>& a, RealOf<T> floor) {
  const Index n = a.rows;
  Index moved[4];
  for (Index k = 0; k < n; ++k) {
    Index row = moved[k] = k;
    for (Index i = k; i < n; ++i) {
      for (Index j = k; j < n; ++j) {
        if (taxicab_size(a(i, j)) <= taxicab_size(a(row, moved[k]))) continue;
        row = i;
        moved[k] = j;
      }
    }
    swap_rows(a, k, row);
    swap_rows(a.transposed(), k, moved[k]);
    if (taxicab_size(a(k, k)) < floor) a(k, k) = floor;
    for (Index i = k + 1; i < n; ++i) {
      const T factor = quotient(a(i, k), a(k, k));
      for (Index j = k + 1; j <= n; ++j) a(i, j) -= times(factor, a(k, j));
    }
  }
  for (Index k = n - 1; k >= 0; --k) {
    for (Index j = k + 1; j < n; ++j) a(k, n) -= times(a(k, j), a(j, n));
    a(k, n) = quotient(a(k, n), a(k, k));
  }
  exchange_rows(a.col_block({n, n + 1}), moved, n, true);
}

/// A = Z·H·Zᴴ, where H is Hessenberg on its way to Schur form. If Z has no rows, only the blocks on
/// H's diagonal are kept right.
template <class T>
struct SchurForm {
  using R = RealOf<T>;

  MatrixRef<T> h;
  MatrixRef<T> z;

  [[nodiscard]] Index block_from(Index k) const {
    return k + 1 < h.rows && h(k + 1, k) != T{0} ? 2 : 1;
  }
  [[nodiscard]] Index block_before(Index end) const {
    return end > 1 && h(end - 1, end - 2) != T{0} ? 2 : 1;
  }

  /// Of a conjugate pair, the one with the positive imaginary part comes first.
  void write_eigenvalues(Range range, ComplexOf<T>* values) const {
    for (Index k = range.begin; k < range.end; k += block_from(k)) {
      *values++ = h(k, k);
      if (block_from(k) == 1) continue;
      const PairOffsets<T> offsets(h, k);
      values[-1] = h(k + 1, k + 1) + offsets.farther;
      *values++ = h(k + 1, k + 1) + offsets.nearer;
    }
  }

  /// Makes the 2 × 2 block at k triangular, unless it is real and its eigenvalues are not.
  void settle_pair(Index k) const {
    const ComplexOf<T> offset = PairOffsets<T>(h, k).farther;
    if (Real<T> && offset.imag() != 0) return;
    T head = as_element<T>(offset);  // of an eigenvector
    rotate({k, k + 2}, k, make_rotation(head, h(k + 1, k)));
    h(k + 1, k) = 0;
  }

  /// Exchanges the blocks of order `first` and `second` from k on, or gives false if their
  /// eigenvalues are too close for that to be accurate.
  [[nodiscard]] bool exchange(Index k, Index first, Index second) const {
    const Range both{k, k + first + second};
    const Index size = both.size();
    T copy[16];
    const SchurForm trial{{copy, size, size, 1, size}, {}};
    R norm = std::numeric_limits<R>::min() / epsilon<T>;
    for (Index i = 0; i < size * size; ++i)
      norm += taxicab_size(copy[i] = h(k + i % size, k + i / size));

    // The columns of (-X, I) span the second block's invariant subspace, if H₁₁·X - X·H₂₂ = H₁₂.
    T system[20]{};
    const Index unknowns = first * second;
    const MatrixRef<T> sylvester{system, unknowns, unknowns + 1, 1, 4};
    for (Index at = 0; at < unknowns; ++at) {
      const Index i = at % first;
      const Index j = at / first;
      for (Index p = 0; p < first; ++p) sylvester(at, p + j * first) += trial.h(i, p);
      for (Index p = 0; p < second; ++p)
        sylvester(at, i + p * first) -= trial.h(first + p, first + j);
      sylvester(at, unknowns) = trial.h(i, first + j);
    }
    solve_tiny(sylvester, epsilon<T> * norm / 16);
    T spanning[2][4]{};
    for (Index at = 0; at < unknowns; ++at)
      spanning[at / first][at % first] = -sylvester(at, unknowns);
    spanning[0][first] = spanning[1][first + 1] = 1;

    Rotation<T> rotations[2][2];
    const auto for_each_rotation = [&](const auto& use) {
      for (Index j = 0; j < second; ++j) {
        for (Index i = first - 1; i >= 0; --i) use(j, i + j, rotations[j][i]);
      }
    };
    for_each_rotation([&](Index j, Index row, Rotation<T>& rotation) {
      rotation = make_rotation(spanning[j][row], spanning[j][row + 1]);
      if (j == 0) rotate_rows(as_column(spanning[1], 4), row, row + 1, rotation);
      trial.rotate({0, size}, row, rotation);
    });
    for (Index at = 0; at < unknowns; ++at) {
      if (!(taxicab_size(trial.h(second + at % first, at / first)) <= 4 * epsilon<T> * norm))
        return false;
    }
    for_each_rotation(
        [&](Index /*j*/, Index row, Rotation<T> rotation) { rotate(both, k + row, rotation); });
    for (Index at = 0; at < unknowns; ++at) h(k + second + at % first, k + at / first) = 0;
    return true;
  }

 private:
  /// A similarity on k and k + 1, which lie in the full block `within`.
  void rotate(Range within, Index k, Rotation<T> rotation) const {
    rotate_rows(h.col_block({within.begin, h.cols}), k, k + 1, rotation);
    rotate_columns(h.row_block({0, within.end}), k, k + 1, rotation);
    if (z.rows > 0) rotate_columns(z, k, k + 1, rotation);
  }
};

}  // namespace llas::detail
