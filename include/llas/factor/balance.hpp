/// @file
/// A similarity that makes eigenvalues less sensitive: Parlett and Reinsch, "Balancing a matrix for
/// calculation of eigenvalues and eigenvectors" (1969), with the norms of James, Langou and Lowery,
/// "On matrix balancing and eigenvector computation" (2014).
#pragma once

#include "llas/blas/level1_reductions.hpp"
#include "llas/factor/dense.hpp"

namespace llas::detail {

/// Replaces A by D⁻¹·Pᵀ·A·P·D, for a diagonal D of powers of two.
template <class T>
class Balance {
 public:
  using R = RealOf<T>;

  explicit Balance(const Dense<T>& a) : places_(a.rows), scales_(a.rows) {
    for (Index i = 0; i < a.rows; ++i) {
      places_[i] = i;
      scales_[i] = 1;
    }
    even_out(a, isolate(a));
  }

  /// The row of the given matrix that row i was.
  [[nodiscard]] Index place(Index i) const { return places_[i]; }
  [[nodiscard]] R scale(Index i) const { return scales_[i]; }

 private:
  /// A row or a column with nothing beside its diagonal shows an eigenvalue, and moves to a corner.
  /// Gives what is left between the corners.
  [[nodiscard]] Range isolate(const Dense<T>& a) const {
    struct Neighbours {
      Index in_row;
      Index in_column;
    };
    const Index n = a.rows;
    const Buffer<Neighbours> counts(n);
    fill_zeros(counts.data(), n);
    const auto count = [&](Index i, Index j, Index change) {
      if (i == j || a(i, j) == T{0}) return;
      counts[i].in_row += change;
      counts[j].in_column += change;
    };
    for (Index j = 0; j < n; ++j) {
      for (Index i = 0; i < n; ++i) count(i, j, 1);
    }
    Range rest{0, n};
    for (Index i = n - 1; i >= rest.begin; --i) {
      if (counts[i].in_row > 0 && counts[i].in_column > 0) continue;
      for (Index k = rest.begin; k < rest.end; ++k) {
        count(i, k, -1);
        count(k, i, -1);
      }
      bool is_row_empty = true;
      for (Index k = rest.begin; k < rest.end; ++k)
        is_row_empty = is_row_empty && (k == i || a(i, k) == T{0});
      const Index corner = is_row_empty ? --rest.end : rest.begin++;
      swap_rows(a, i, corner);
      swap_rows(a.transposed(), i, corner);
      std::swap(counts[i], counts[corner]);
      std::swap(places_[i], places_[corner]);
      i = rest.end;
    }
    return rest;
  }

  void even_out(const Dense<T>& a, Range rest) const {
    constexpr R most = safe_size<R> * safe_size<R> * safe_size<R>;
    for (bool changed = true; changed;) {
      changed = false;
      for (Index i = rest.begin; i < rest.end; ++i) {
        const R column = nrm2(rest.size(), &a(rest.begin, i), 1);
        const R row = nrm2(rest.size(), &a(i, rest.begin), a.col_stride);
        R factor = 1;
        while (2 * column * factor < row / factor && scales_[i] * factor < most) factor *= 2;
        while (column * factor > 2 * row / factor && scales_[i] * factor > 1 / most) factor /= 2;
        if (!(column * factor + row / factor < R{0.95F} * (column + row))) continue;
        const T diagonal = a(i, i);
        scale_run(a.column(i), a.rows, factor);
        for (Index j = 0; j < a.cols; ++j) a(i, j) /= factor;
        a(i, i) = diagonal;
        scales_[i] *= factor;
        changed = true;
      }
    }
  }

  Buffer<Index> places_;
  Buffer<R> scales_;
};

}  // namespace llas::detail
